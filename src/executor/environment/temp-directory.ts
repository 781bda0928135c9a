import { spawn } from 'node:child_process'
import { randomUUID } from 'node:crypto'
import { once } from 'node:events'
import { Deadline } from '../../core/deadline.ts'
import { CuaError } from '../../core/errors.ts'
import { findConfinementProblem } from '../process/confinement.ts'

/**
 * Creates and locks a directory, then blocks on stdin. It removes the directory when it reads a line. On EOF, as
 * after SIGKILL of this process, it first waits for the desktop's processes to exit.
 */
const CLEANUP_SCRIPT = `trap '' PIPE TERM
until [ /dev/fd/4 -ef "$1" ]; do
  mkdir -p -m 700 "$1" && [ -O "$1" ] && [ ! -L "$1" ] && exec 4<"$1" && flock $2 4 || exit 1
done
for stale in "$1"/*; do [ ! -e "$stale" ] || rm -rf "$stale"; done
echo
read _ || sleep 1.2
rm -rf "$1" || { sleep 0.2; chmod -R u+rwx "$1"; rm -rf "$1"; }`

/** A temporary directory that can't outlive this process. */
export interface TempDirectory {
  path: string
  remove: () => Promise<void>
}

/**
 * Unconfined apps display the directory's real path, so the path is derived from `key`. If another run of the same
 * test has locked it, confined apps use a random path. Without confinement, this waits for the lock.
 */
export async function createTempDirectory(key: string, signal: AbortSignal): Promise<TempDirectory> {
  const fixedPath = `/tmp/vitest-cua-${key}`
  const tempDirectory =
    (await acquireDirectory(fixedPath, '-n', signal)) ??
    ((await findConfinementProblem()) ? await acquireDirectory(fixedPath, '-x', signal) : undefined) ??
    (await acquireDirectory(`/tmp/vitest-cua-${randomUUID()}`, '-n', signal))
  if (!tempDirectory)
    throw new CuaError(
      "Can't create the desktop's temporary directory in /tmp. Check that /tmp is writable and has free space.",
    )
  return tempDirectory
}

async function acquireDirectory(
  path: string,
  flockFlag: '-n' | '-x',
  signal: AbortSignal,
): Promise<TempDirectory | undefined> {
  const cleanupProcess = spawn('/bin/sh', ['-c', CLEANUP_SCRIPT, 'sh', path, flockFlag], {
    detached: true,
    env: { PATH: '/usr/bin:/bin' },
    stdio: ['pipe', 'pipe', 'ignore'],
  })
  cleanupProcess.stdin.on('error', () => {})
  const exited = once(cleanupProcess, 'close')
  const remove = async () => {
    cleanupProcess.stdin.end('\n')
    await exited
  }
  try {
    // The test's own timeout bounds this wait, through `signal`.
    using deadline = new Deadline(`the lock on ${path}`, Infinity, signal)
    const ready = once(cleanupProcess.stdout, 'data').then(() => true)
    return (await deadline.wait(Promise.race([ready, exited.then(() => false)])))
      ? { path, remove }
      : undefined
  } catch (error) {
    cleanupProcess.stdin.end('\n')
    throw error
  }
}
