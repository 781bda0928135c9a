import type { Call } from '../core/call.ts'
import type { Frame } from '../core/frame.ts'
import { toPng } from '../core/image.ts'
import { mapStrings } from '../core/json.ts'
import { redact } from '../core/secret.ts'
import type { UserPrompt } from '../reporters/report-data.ts'
import { onLine, openChannel, sendMessage } from './channel.ts'

export interface Approval {
  /** The test's name. */
  test: string
  /** The action, in one line. */
  title: string
  /** The reason that approval is required. */
  reason: string
  /** The screen with secrets masked, as a frame or PNG bytes. */
  screen?: Frame | Uint8Array
  /** Drawn on the screen, on the live page. */
  call?: Call
  /** Cancels the prompt. */
  signal?: AbortSignal
}

/**
 * Prompts on the live page if it is enabled, and otherwise in the terminal, one prompt at a time across workers.
 * Resolves to `undefined` in a non-interactive run.
 */
export function requestApproval(approval: Approval): Promise<boolean | undefined> {
  return promptUser('approval', approval)
}

/** Sends a prompt to the main process, which owns the terminal and the live page. */
export async function promptUser(
  kind: UserPrompt['kind'],
  { screen, signal, ...fields }: Approval,
): Promise<boolean | undefined> {
  const png = screen && (screen instanceof Uint8Array ? Buffer.from(screen) : await toPng(screen))
  const question = { kind, ...mapStrings(fields, redact), screen: png?.toString('base64') }
  const socket = openChannel(signal)
  if (!socket) return undefined
  return new Promise((resolve) => {
    socket.on('close', () => resolve(undefined))
    onLine(socket, (line) => resolve(line === 'true'))
    void sendMessage(socket, { type: 'question', question })
  })
}
