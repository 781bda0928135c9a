import { Deadline } from '../../core/deadline.ts'
import { CuaError } from '../../core/errors.ts'
import type { App, Exit, LaunchOptions } from '../../core/machine.ts'
import { escapeControls, quoteText, formatSeconds } from '../../core/text.ts'
import { describeExit } from '../process/managed-process.ts'

const WINDOW_TIMEOUT_MS = 60_000
const QUOTED_OUTPUT_LINE_COUNT = 20

export interface WindowWaitOptions {
  command: string
  waitFor: LaunchOptions['waitFor']
  timeoutMs?: number
  /** Lists the windows that have appeared since the launch. */
  listNewWindows: () => Promise<{ title: string }[]>
  /** Resolves when the windows should be listed again. */
  waitForNextPoll: () => Promise<unknown>
  /** How long to keep waiting after exit code 0, since a launcher script may have left the app starting. */
  getExitGracePeriodMs: () => number
  /** A sentence to append to the error. */
  hint?: string
}

export function matchesTitle(title: string, waitFor: LaunchOptions['waitFor']): boolean {
  return !waitFor || (typeof waitFor === 'string' ? title.includes(waitFor) : title.search(waitFor) >= 0)
}

/** Waits for a new window whose title matches `waitFor`. If none appears, closes `app` and throws with its output. */
export async function waitForWindow(app: App, options: WindowWaitOptions): Promise<void> {
  const { command, waitFor, hint, timeoutMs = WINDOW_TIMEOUT_MS } = options
  using deadline = new Deadline('the launched app to show a window', timeoutMs)
  let exit: Exit | undefined
  void app.exited.then((result) => {
    exit = result
    deadline.reset(result.code === 0 ? options.getExitGracePeriodMs() : 0)
  })
  let titles: string[]
  for (;;) {
    titles = (await options.listNewWindows()).map(({ title }) => title)
    if (titles.some((title) => matchesTitle(title, waitFor))) return
    if (deadline.expired) break
    await options.waitForNextPoll()
  }
  const expectedWindow = waitFor ? `a window titled ${quoteText(String(waitFor))}` : 'a window'
  const sentences = [
    exit
      ? `${describeExit(exit)} before it showed ${expectedWindow}.`
      : `did not show ${expectedWindow} in ${formatSeconds(timeoutMs)}.`,
    titles.length > 0 && `It showed ${titles.map((title) => quoteText(title)).join(', ')}.`,
    hint,
  ]
  await app.close()
  const output = escapeControls(app.output.trim().split('\n').slice(-QUOTED_OUTPUT_LINE_COUNT).join('\n'))
  throw new CuaError(
    `${escapeControls(command)} ${sentences.filter(Boolean).join(' ')}\n${output ? `It printed:\n${output}` : 'It printed nothing.'}`,
  )
}
