import { Deadline } from '../../../core/deadline.ts'
import type { Screen } from '../../../core/driver.ts'
import { CuaError } from '../../../core/errors.ts'
import { waitUntilStable } from '../../../core/stability.ts'
import { formatSeconds } from '../../../core/text.ts'
import { waitForIdleThreads } from '../../process/idle-threads.ts'
import type { Connection } from './connection.ts'
import { findUnresponsiveWindow, listTopWindows, supportsPing } from './windows.ts'

const CLIENT_PID_MASK = 2

/**
 * Waits until the active app has translated every key event sent so far, after which a keycode may be rebound.
 * A ping reply proves that. An app without pings, such as Swing or xterm, must have idle threads and a stable screen.
 */
export async function waitForKeyEvents(
  connection: Connection,
  screen: Screen,
  timeoutMs: number,
): Promise<void> {
  using deadline = new Deadline('the active app to process its key events', timeoutMs)
  if (await isEventQueueDrained(connection, screen, deadline)) return
  throw new CuaError(
    `The text was typed only in part: the app did not process its pending key events in ${formatSeconds(timeoutMs)}, ` +
      'and the remaining characters need keycodes that those events use. ' +
      'Wait until the app is idle, or paste the text with desktop.clipboard.',
  )
}

async function isEventQueueDrained(
  connection: Connection,
  screen: Screen,
  deadline: Deadline,
): Promise<boolean> {
  const [activeWindow] = await connection.getPropertyIds(connection.root, '_NET_ACTIVE_WINDOW')
  const isOpen = (await listTopWindows(connection)).some(({ id }) => id === activeWindow)
  if (activeWindow && isOpen) {
    if (await supportsPing(connection, activeWindow))
      return (await findUnresponsiveWindow(connection, 'active', deadline.remainingMs)) === undefined
    const pid = await findClientPid(connection, activeWindow)
    if (pid && !(await waitForIdleThreads(pid, deadline))) return false
  }
  await waitUntilStable(screen, { stableMs: 150, timeoutMs: 2000 })
  return true
}

/** The process that owns `window`. `_NET_WM_PID` would give its id in the sandbox's PID namespace instead. */
async function findClientPid(connection: Connection, window: number): Promise<number | undefined> {
  try {
    const resources = await connection.loadExtension('res')
    const ids = await connection.request<{ value: number[] }[]>((done) =>
      resources.QueryClientIds([{ client: window, mask: CLIENT_PID_MASK }], done),
    )
    return ids[0]?.value[0]
  } catch {
    // The server lacks the X-Resource extension.
    return connection.assertOpen()
  }
}
