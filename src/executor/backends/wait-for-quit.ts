import type { Exit } from '../../core/machine.ts'
import { now, sleep } from '../../core/time.ts'

const POLL_INTERVAL_MS = 50
/** An app that a launcher script started may have no window for this long, between one window and the next. */
const WINDOWLESS_TIMEOUT_MS = 1000

export interface QuitSignals {
  /** Resolves when the launched process and all of its descendants have exited. */
  treeExited: Promise<Exit>
  /** Resolves when the launched process itself has exited with code 0. */
  mainExited: Promise<unknown>
  hasWindow: () => Promise<boolean>
}

/**
 * Waits until an app has quit. A process that remains after the launched one is the app itself while it has a
 * window, and a background helper otherwise.
 */
export async function waitForQuit({ treeExited, mainExited, hasWindow }: QuitSignals): Promise<Exit> {
  let exit: Exit | undefined
  await Promise.race([mainExited, treeExited.then((result) => (exit = result))])
  for (let windowTime = now(); now() - windowTime < WINDOWLESS_TIMEOUT_MS; await sleep(POLL_INTERVAL_MS)) {
    if (exit) break
    // The query rejects once the desktop has closed, which also ends the process tree.
    if (await hasWindow().catch(() => true)) windowTime = now()
  }
  return exit ?? { code: 0, signal: null }
}
