import { readdirSync, readFileSync } from 'node:fs'
import type { Deadline } from '../../core/deadline.ts'
import { sleep } from '../../core/time.ts'

const POLL_INTERVAL_MS = 5

/**
 * Waits until every thread of process `pid` has been seen blocked at least once, so that a thread that was woken
 * earlier has run out of work. Returns false if `deadline` expires first.
 */
export async function waitForIdleThreads(pid: number, deadline: Deadline): Promise<boolean> {
  let busyThreadIds = listThreadIds(pid)
  for (;;) {
    busyThreadIds = busyThreadIds.filter((threadId) => isThreadBusy(pid, threadId))
    if (busyThreadIds.length === 0) return true
    if (deadline.expired) return false
    await sleep(POLL_INTERVAL_MS)
  }
}

function listThreadIds(pid: number): number[] {
  try {
    return readdirSync(`/proc/${pid}/task`).map(Number)
  } catch {
    // The process has exited, or runs on another machine.
    return []
  }
}

function isThreadBusy(pid: number, threadId: number): boolean {
  const readTaskFile = (name: string) => readFileSync(`/proc/${pid}/task/${threadId}/${name}`, 'latin1')
  try {
    // The state is runnable, in disk I/O, or stopped.
    if (/^State:\s+[RDTt]/m.test(readTaskFile('status'))) return true
    // A main thread in sleep(3) or wait(2) is blocked outside of its event loop.
    return threadId === pid && /nanosleep|^do_wait$/.test(readTaskFile('wchan'))
  } catch {
    // The thread has exited.
    return false
  }
}
