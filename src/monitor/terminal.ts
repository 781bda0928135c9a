import { emitKeypressEvents, type Key } from 'node:readline'
import { setTimeout } from 'node:timers/promises'
import type { UserPrompt } from '../reporters/report-data.ts'
import { writeStderr } from '../session/output.ts'

/** Keys received within this time were typed before the prompt appeared, and are discarded. */
const TYPE_AHEAD_MS = 150

const KEY_BINDINGS: Record<UserPrompt['kind'], { hint: string; keys: Record<string, boolean> }> = {
  approval: { hint: 'Press y to allow it, or n to deny it.', keys: { y: true, n: false } },
  pause: { hint: 'Press Enter to go on, or Ctrl-C to stop.', keys: { return: true, enter: true } },
}

let queue: Promise<unknown> = Promise.resolve()

export function formatPrompt({ kind, test, title, reason }: UserPrompt): string {
  const lines = [kind === 'approval' ? `Allow ${title}?` : title, `Test: ${test}`, ...reason.split('\n')]
  return `\nvitest-cua: ${lines.filter(Boolean).join('\n  ')}`
}

/** Prompts after all earlier prompts have been answered. */
export function askInTerminal(
  prompt: UserPrompt,
  signal: AbortSignal,
  screenshotPath?: string,
): Promise<boolean | undefined> {
  const answer = queue.then(() => (signal.aborted ? undefined : showPrompt(prompt, signal, screenshotPath)))
  queue = answer.catch(() => {})
  return answer
}

async function showPrompt(
  prompt: UserPrompt,
  signal: AbortSignal,
  screenshotPath?: string,
): Promise<boolean | undefined> {
  const { hint, keys } = KEY_BINDINGS[prompt.kind]
  const { promise, resolve } = Promise.withResolvers<boolean | undefined>()
  let isVisible = false
  signal.addEventListener('abort', () => resolve(undefined))
  const releaseKeyboard = captureKeyboard(({ name = '', ctrl }) => {
    if (ctrl && name === 'c') {
      resolve(false)
      // A terminal in raw mode sends no signal by itself.
      process.kill(process.pid, 'SIGINT')
    } else if (isVisible && !ctrl && name in keys) resolve(keys[name])
  })
  try {
    await setTimeout(TYPE_AHEAD_MS)
    writeStderr(
      [formatPrompt(prompt), ...(screenshotPath ? [`Screen: ${screenshotPath}`] : []), hint].join('\n  '),
    )
    isVisible = true
    const answer = await promise
    if (prompt.kind === 'approval')
      writeStderr(`  ${answer ? 'Allowed' : answer === false ? 'Denied' : 'Withdrawn'}.`)
    return answer
  } finally {
    releaseKeyboard()
  }
}

/**
 * Suspends the key listeners of Vitest's watch mode, in which most keys cancel the run. Returns the restore
 * function.
 */
function captureKeyboard(onKey: (key: Key) => void): () => void {
  const { stdin } = process
  const originalListeners = stdin.listeners('keypress') as (() => void)[]
  const [wasRaw, wasFlowing] = [stdin.isRaw, stdin.readableFlowing]
  const listener = (_text: string, key: Key): void => onKey(key)
  stdin.removeAllListeners('keypress')
  emitKeypressEvents(stdin)
  if (stdin.isTTY) stdin.setRawMode(true)
  stdin.on('keypress', listener).resume()
  return () => {
    stdin.off('keypress', listener)
    for (const originalListener of originalListeners) stdin.on('keypress', originalListener)
    if (stdin.isTTY) stdin.setRawMode(wasRaw)
    if (!wasFlowing) stdin.pause()
  }
}
