import { execFileSync } from 'node:child_process'
import { readdirSync, readFileSync, statSync } from 'node:fs'
import { setTimeout as sleep } from 'node:timers/promises'

export interface ProcessInfo {
  pid: number
  command: string
  environment: string[]
}

/**
 * Lists the running processes whose environment contains `marker`. Apps inherit only PATH, so a test identifies
 * its run by a unique directory on PATH.
 */
export function listMarkedProcesses(marker: string): ProcessInfo[] {
  return readdirSync('/proc').flatMap((name) => {
    try {
      const environment = /^\d+$/.test(name) ? readFileSync(`/proc/${name}/environ`, 'utf8') : ''
      if (!environment.includes(marker)) return []
      const command = readFileSync(`/proc/${name}/cmdline`, 'utf8').replaceAll('\0', ' ')
      return [{ pid: Number(name), command, environment: environment.split('\0') }]
    } catch {
      return []
    }
  })
}

/** Returns one line for `rootPid` and each descendant, with its state, elapsed time, CPU time and wait channel. */
export function formatProcessTree(rootPid: number): string[] {
  const columns = 'pid,ppid,stat,etime,time,wchan:20,args'
  const treePids = new Set([String(rootPid)])
  return execFileSync('ps', ['-e', '--forest', '--cols=200', '-o', columns], { encoding: 'utf8' })
    .split('\n')
    .filter((line) => {
      const [pid = '', parent = ''] = line.trim().split(/ +/)
      return (treePids.has(pid) || treePids.has(parent)) && treePids.add(pid)
    })
}

export const createMarkedPath = (marker: string): string =>
  `${process.execPath.replace(/\/[^/]+$/, '')}:/usr/bin:/bin:${marker}`

/** A test's directory has the same path in every project, so only its birth time distinguishes two runs. */
const getBirthTime = (directory: string) =>
  statSync(directory, { bigint: true, throwIfNoEntry: false })?.birthtimeNs

const listDirectoriesInUse = (marker: string): Set<string> =>
  new Set(
    listMarkedProcesses(marker).flatMap(({ environment }) =>
      environment.flatMap((line) => /^HOME=(\/tmp\/vitest-cua-[^/]+)\/home$/.exec(line)?.[1] ?? []),
    ),
  )

/** Lists the directories of the marked run's open desktops, each as `<path> <birth time>`. */
export function listDesktopDirectories(marker: string): string[] {
  const entries = Array.from(listDirectoriesInUse(marker), (directory) => ({
    directory,
    birthTime: getBirthTime(directory),
  }))
  // Another run can reuse a released path, so keep only the paths that are still in use after `stat`.
  const stillInUse = listDirectoriesInUse(marker)
  return entries.flatMap(({ directory, birthTime }) =>
    birthTime !== undefined && stillInUse.has(directory) ? `${directory} ${birthTime}` : [],
  )
}

/** Waits up to 15 s for the marked processes and `directories` to disappear, and returns those that remain. */
export async function waitForCleanup(marker: string, directories: string[]): Promise<string[]> {
  const listLeaks = () => [
    ...listMarkedProcesses(marker).map(({ command }) => command),
    ...directories.filter((directory) => directory.endsWith(` ${getBirthTime(directory.split(' ')[0]!)}`)),
  ]
  for (const end = Date.now() + 15_000; Date.now() < end && listLeaks().length > 0;) await sleep(50)
  return listLeaks()
}
