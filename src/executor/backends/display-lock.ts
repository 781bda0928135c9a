import { once } from 'node:events'
import { closeSync, constants, openSync } from 'node:fs'
import { createServer } from 'node:net'
import { tmpdir } from 'node:os'
import path from 'node:path'
import { Deadline } from '../../core/deadline.ts'
import { getErrorCode } from '../../core/errors.ts'
import { sleep } from '../../core/time.ts'

/** macOS takes a lock as it opens a file with this flag, which Node does not name. */
const O_EXLOCK = 0x20

/**
 * Acquires an exclusive cross-process lock on `screen`, and returns the function that releases it. The operating
 * system releases the lock if its holder is killed.
 */
export async function acquireDisplayLock(screen: string, signal: AbortSignal): Promise<() => void> {
  // `:1` and `:1.0` have one pointer and one keyboard.
  const name = `vitest-cua-turn-${screen
    .replace(/\.\d+$/, '')
    .replaceAll(/\W/g, '-')
    .slice(-60)}`
  // The test's own timeout bounds this wait, through `signal`.
  using deadline = new Deadline('another test to release the screen lock', Infinity, signal)
  for (; ; await sleep(50, deadline.signal)) {
    try {
      return process.platform === 'darwin' ? lockFile(name) : await lockAddress(name)
    } catch (error) {
      if (getErrorCode(error) !== 'EADDRINUSE' && getErrorCode(error) !== 'EAGAIN') throw error
    }
  }
}

function lockFile(name: string): () => void {
  const descriptor = openSync(
    path.join(tmpdir(), name),
    constants.O_CREAT | constants.O_NONBLOCK | O_EXLOCK,
    0o600,
  )
  return () => closeSync(descriptor)
}

/** A named pipe on Windows, and an abstract socket on Linux. Neither leaves a file behind. */
async function lockAddress(name: string): Promise<() => void> {
  const server = createServer((socket) => socket.destroy()).unref()
  await once(server.listen(process.platform === 'win32' ? `\\\\.\\pipe\\${name}` : `\0${name}`), 'listening')
  return () => void server.close()
}
