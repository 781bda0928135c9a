import { execFile } from 'node:child_process'
import { existsSync, lstatSync, readlinkSync } from 'node:fs'
import { promisify } from 'node:util'
import { getErrorMessage } from '../../core/errors.ts'
import { findProgram } from './managed-process.ts'

/** Apps show these, so they are the same on every machine. */
export const CONFINED = { user: 'user', id: 1000, home: '/home/user', host: 'vitest-cua' } as const

/** What a confined process may read. */
export const SYSTEM_DIRECTORIES = [
  '/usr',
  '/bin',
  '/sbin',
  '/lib',
  '/lib32',
  '/lib64',
  '/etc',
  '/opt',
  '/nix',
]

/** Whether `file` is `directory` or a descendant of it. Both paths must be absolute and normalized. */
export const isWithin = (directory: string, file: string): boolean =>
  file === directory || file.startsWith(directory === '/' ? directory : `${directory}/`)

/**
 * bubblewrap's arguments for a process that sees the system, read-only, and nothing else, as the pinned user.
 * Callers add their mounts, and `--unshare-net` if they want it.
 *
 * The IPC namespace stays shared, since X clients hand the server their shared memory by its id.
 */
export function buildConfinementArgs(): string[] {
  const id = String(CONFINED.id)
  const system = SYSTEM_DIRECTORIES.filter((directory) => existsSync(directory)).flatMap((directory) =>
    lstatSync(directory).isSymbolicLink()
      ? ['--symlink', readlinkSync(directory), directory]
      : ['--ro-bind', directory, directory],
  )
  return [
    ['--unshare-user', '--uid', id, '--gid', id, '--cap-drop', 'ALL'],
    ['--unshare-uts', '--hostname', CONFINED.host],
    ['--unshare-pid', '--die-with-parent'],
    system,
    ['--proc', '/proc', '--dev', '/dev'],
  ].flat()
}

let probe: Promise<string | undefined> | undefined

/** Why bubblewrap can't run here, or undefined if it can. */
export function findConfinementProblem(): Promise<string | undefined> {
  return (probe ??= tryConfinement())
}

async function tryConfinement(): Promise<string | undefined> {
  const program = process.platform === 'linux' && findProgram('bwrap')
  if (!program) return 'bubblewrap is not installed'
  try {
    await promisify(execFile)(program, [...buildConfinementArgs(), '/bin/true'], { env: {}, timeout: 30_000 })
    return undefined
  } catch (error) {
    return /^bwrap: .*/m.exec(getErrorMessage(error))?.[0] ?? 'bubblewrap failed to start'
  }
}
