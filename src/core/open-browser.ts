import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { writeFileSync } from 'node:fs'
import { pathToFileURL } from 'node:url'
import { isCI } from './env-flags.ts'

function findOpenerProgram({ BROWSER, DISPLAY, WAYLAND_DISPLAY } = process.env): string | undefined {
  if (BROWSER) return BROWSER === 'none' ? undefined : BROWSER
  if (isCI()) return undefined
  if (process.platform === 'darwin') return 'open'
  if (process.platform === 'win32') return 'explorer'
  return DISPLAY || WAYLAND_DISPLAY ? 'xdg-open' : undefined
}

/** Opens `url` if a browser is available. With `redirectFile`, the browser gets a page there that redirects to it. */
export async function openInBrowser(url: string, redirectFile?: string): Promise<void> {
  const program = findOpenerProgram()
  if (!program) return
  const child = spawn(program, [redirectFile ? writeRedirectPage(url, redirectFile) : url], {
    detached: true,
    stdio: 'ignore',
  })
  child.unref()
  await once(child, 'spawn').catch(() =>
    console.error(`Can't start ${program}. Open that address in a browser.`),
  )
}

function writeRedirectPage(url: string, file: string): string {
  writeFileSync(
    file,
    `<!doctype html><meta http-equiv="refresh" content="0; url=${url.replaceAll('&', '&amp;')}">`,
  )
  return pathToFileURL(file).href
}
