import { existsSync } from 'node:fs'
import { getErrorMessage } from '../../core/errors.ts'
import { findConfinementProblem } from '../../executor/process/confinement.ts'
import { diagnoseConfinement, isInContainer } from '../../executor/process/confinement-remedy.ts'
import { openPrivateDesktop } from '../../executor/backends/private.ts'
import { SERVICES } from '../../executor/backends/x-machine.ts'
import { findLibfaketime } from '../../executor/environment/clock.ts'
import { findProgram } from '../../executor/process/managed-process.ts'
import type { Finding } from './finding.ts'

/** Debian packages that affect rendering, each with a path that exists if it is installed. */
const RENDERING_PACKAGES = {
  'adwaita-icon-theme': '/usr/share/icons/Adwaita/index.theme',
  'librsvg2-common': '/usr/share/doc/librsvg2-common',
  'fonts-noto-color-emoji': '/usr/share/fonts/truetype/noto/NotoColorEmoji.ttf',
  'fonts-wqy-microhei': '/usr/share/fonts/truetype/wqy/wqy-microhei.ttc',
}

const formatInstallCommand = (packages: string[]) => `sudo apt-get install ${packages.join(' ')}`

export async function* checkSystem(): AsyncGenerator<Finding> {
  if (process.platform !== 'linux') {
    const remedy =
      "Run the tests in a container (npx vitest-cua setup --container), or use cua({ desktop: 'host' })"
    yield { subject: 'Desktop', state: 'warning', detail: 'The private desktop needs Linux.', remedy }
    return
  }
  const programs = checkPrograms()
  yield programs
  yield checkRenderingPackages()
  yield checkLibfaketime()
  yield explainConfinement(await findConfinementProblem())
  if (programs.state === 'ok') yield await checkDesktop()
}

function checkPrograms(): Finding {
  const missing = Object.entries(SERVICES).filter(([program]) => !findProgram(program))
  if (missing.length === 0)
    return { subject: 'Programs', state: 'ok', detail: Object.keys(SERVICES).join(', ') }
  const detail = `Not on PATH: ${missing.map(([program]) => program).join(', ')}`
  return {
    subject: 'Programs',
    state: 'problem',
    detail,
    remedy: formatInstallCommand(missing.map(([, name]) => name)),
  }
}

function checkRenderingPackages(): Finding {
  const subject = 'Fonts, icons'
  const missing = Object.entries(RENDERING_PACKAGES).flatMap(([name, file]) =>
    existsSync(file) ? [] : [name],
  )
  if (missing.length === 0) return { subject, state: 'ok', detail: 'All installed' }
  const detail = 'Some are missing, so icons, emoji or CJK text will look different than on other machines.'
  return { subject, state: 'warning', detail, remedy: formatInstallCommand(missing) }
}

function checkLibfaketime(): Finding {
  const subject = 'Clock'
  if (findLibfaketime()) return { subject, state: 'ok', detail: 'libfaketime is installed' }
  const detail = 'libfaketime is missing, so the clock option and cassettes with a pinned date fail.'
  return { subject, state: 'warning', detail, remedy: formatInstallCommand(['libfaketime']) }
}

export function explainConfinement(
  problem: string | undefined,
  readSetting?: (name: string) => string,
): Finding {
  const subject = 'Confinement'
  if (!problem) return { subject, state: 'ok', detail: 'Apps run under bubblewrap' }
  if (isInContainer())
    return { subject, state: 'ok', detail: 'Apps run in the container, without bubblewrap' }
  const { cause, remedy } = diagnoseConfinement(problem, readSetting)
  const detail = `${cause}. desktop.launch fails unless you set cua({ unconfined: true }).`
  return { subject, state: 'problem', detail, remedy }
}

async function checkDesktop(): Promise<Finding> {
  const start = performance.now()
  try {
    const screen = { width: 1280, height: 800 }
    const signal = AbortSignal.timeout(60_000)
    const machine = await openPrivateDesktop({
      root: process.cwd(),
      key: `doctor-${process.pid}`,
      screen,
      signal,
    })
    try {
      const { width, height } = await machine.driver.capture()
      const detail = `Started at ${width}x${height} and captured in ${Math.round(performance.now() - start)} ms`
      return { subject: 'Desktop', state: 'ok', detail }
    } finally {
      await machine.close()
    }
  } catch (error) {
    const detail = getErrorMessage(error).replace(' Run: npx vitest-cua doctor', '')
    const remedy = formatInstallCommand(['--reinstall', ...Object.values(SERVICES), 'xkb-data'])
    return { subject: 'Desktop', state: 'problem', detail, remedy }
  }
}
