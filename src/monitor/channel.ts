import { connect, type Socket } from 'node:net'
import { createInterface } from 'node:readline'
import type { UserPrompt, ReportTest } from '../reporters/report-data.ts'

/** The environment variable with the path of the main process's socket. It is unset if monitoring is off. */
export const CHANNEL_VARIABLE = 'CUA_WATCH_SOCKET'

/** The name prefix of a live screenshot, which is discarded when its test sends the next one. */
export const LIVE_IMAGE_PREFIX = 'live-'

/** From a worker to the main process, as a line of JSON. */
export type ChannelMessage =
  | { type: 'test'; test: ReportTest; images: Record<string, string> }
  | { type: 'question'; question: UserPrompt }

export function openChannel(signal?: AbortSignal): Socket | undefined {
  const path = process.env[CHANNEL_VARIABLE]
  // Monitoring must not affect a test's result, so a socket error only closes the channel.
  return path ? connect({ path, signal }).on('error', () => {}) : undefined
}

export function sendMessage(socket: Socket, message: ChannelMessage): Promise<void> {
  return new Promise((resolve) => socket.write(`${JSON.stringify(message)}\n`, () => resolve()))
}

export function onLine(socket: Socket, listener: (line: string) => void): void {
  createInterface({ input: socket })
    .on('line', listener)
    .on('error', () => socket.destroy())
}
