import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import type { Frame } from '../../src/core/frame.ts'
import { computeHash } from '../../src/core/hash.ts'
import { decodeFrame, toPng } from '../../src/core/image.ts'
import { openPrivateDesktop } from '../../src/executor/backends/private.ts'
import { APP_DIRECTORY, type ScreenSpec } from './screens.ts'

const CACHE_DIRECTORY = join(import.meta.dirname, '../.cache/screens')
/** An app has finished drawing once its screen is unchanged for this long, or after this many changes. */
const SETTLE_MS = 2500
const MAX_CHANGE_COUNT = 30

/** Returns the screen of `spec`, which is captured on the first call and then stored in bench/.cache. */
export async function loadScreen(spec: ScreenSpec): Promise<Frame> {
  const filePath = join(CACHE_DIRECTORY, `${spec.name.replaceAll(' ', '-')}.png`)
  if (!existsSync(filePath)) {
    mkdirSync(dirname(filePath), { recursive: true })
    writeFileSync(filePath, await toPng(await captureScreen(spec)))
  }
  return decodeFrame(readFileSync(filePath))
}

async function captureScreen({ name, scale, command, env, files = {} }: ScreenSpec): Promise<Frame> {
  const machine = await openPrivateDesktop({
    root: APP_DIRECTORY,
    key: computeHash(name),
    screen: { width: 1280 * scale, height: 800 * scale },
    signal: AbortSignal.timeout(120_000),
  })
  try {
    for (const [fileName, content] of Object.entries(files))
      writeFileSync(join(machine.home, fileName), content)
    const scaleEnv = { SCALE: `${scale}`, GDK_SCALE: `${scale}`, QT_SCALE_FACTOR: `${scale}` }
    await machine.launch(command[0]!, command.slice(1), { env: { ...env, ...scaleEnv } })
    let frame = await machine.driver.capture()
    for (let changeCount = 0; changeCount < MAX_CHANGE_COUNT; changeCount++) {
      const next = await machine.driver.waitForChange(frame, SETTLE_MS)
      if (next === frame) break
      frame = next
    }
    return frame
  } finally {
    await machine.close()
  }
}
