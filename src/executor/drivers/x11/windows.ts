import { Deadline } from '../../../core/deadline.ts'
import { resolveOrTimeout } from '../../../core/time.ts'
import type { Connection } from './connection.ts'
import { EVENT_MASK, type XEvent } from './protocol.ts'

const VIEWABLE = 2
const PING_TIMEOUT_MS = 5000
/** How often a pending ping checks whether its reply can still arrive. */
const PING_POLL_INTERVAL_MS = 10

export interface TopWindow {
  id: number
  title: string
}

/** The windows that apps show, splash screens aside. */
export async function listTopWindows(connection: Connection): Promise<TopWindow[]> {
  const { client, root } = connection
  const managed = (await connection.getPropertyIds(root, '_NET_SUPPORTING_WM_CHECK')).length > 0
  // i3 can be late to list a window that it has made the active one.
  const ids = managed
    ? new Set([
        ...(await connection.getPropertyIds(root, '_NET_CLIENT_LIST')),
        ...(await connection.getPropertyIds(root, '_NET_ACTIVE_WINDOW')),
      ])
    : (await connection.request<{ children: number[] }>((done) => client.QueryTree(root, done))).children
  const described = Array.from(ids, async (id) => {
    const [attributes, splash, name, legacyName] = await Promise.all([
      connection
        .request<{ mapState: number; overrideRedirect: number }>((done) =>
          client.GetWindowAttributes(id, done),
        )
        .catch(() => connection.assertOpen()),
      connection.propertyIncludes(id, '_NET_WM_WINDOW_TYPE', '_NET_WM_WINDOW_TYPE_SPLASH'),
      connection.getProperty(id, '_NET_WM_NAME'),
      connection.getProperty(id, 'WM_NAME'),
    ])
    if (splash || attributes?.mapState !== VIEWABLE || attributes.overrideRedirect) return []
    return [{ id, title: name.toString('utf8') || legacyName.toString('latin1') }]
  })
  return (await Promise.all(described)).flat()
}

/** Sends openbox an event, because it can leave a map request from its start-up queued until the next event. */
export async function nudgeWindowManager(connection: Connection): Promise<void> {
  const { client, root } = connection
  client.SendClientMessage(
    root,
    root,
    await connection.internAtom('_VITEST_CUA'),
    32,
    [],
    EVENT_MASK.substructureRedirect,
  )
}

/** The active window, if it takes pings. openbox goes on naming the last window after that has closed. */
async function findPingableWindow(connection: Connection): Promise<number | undefined> {
  const [window] = await connection.getPropertyIds(connection.root, '_NET_ACTIVE_WINDOW')
  return window && (await connection.propertyIncludes(window, 'WM_PROTOCOLS', '_NET_WM_PING'))
    ? window
    : undefined
}

let pingCount = 0

/** Waits until the active app has processed all earlier events. Returns false if it does not support pings. */
export async function pingActiveApp(connection: Connection, timeoutMs = PING_TIMEOUT_MS): Promise<boolean> {
  using deadline = new Deadline('the active app to reply to a ping', timeoutMs)
  return await sendPing(connection, deadline)
}

async function sendPing(connection: Connection, deadline: Deadline): Promise<boolean> {
  const window = await findPingableWindow(connection)
  if (!window) return false
  // A window that the last input closed never replies, so the next active window is pinged.
  const answered = await pingWindow(
    connection,
    window,
    async () => !deadline.expired && (await findPingableWindow(connection)) === window,
  )
  return answered || (!deadline.expired && sendPing(connection, deadline))
}

async function pingWindow(
  connection: Connection,
  window: number,
  shouldKeepWaiting: () => Promise<boolean>,
): Promise<boolean> {
  const [protocols, ping] = [
    await connection.internAtom('WM_PROTOCOLS'),
    await connection.internAtom('_NET_WM_PING'),
  ]
  const serial = ++pingCount
  connection.client.SendClientMessage(window, window, protocols, 32, [ping, serial, window], 0)
  return waitForEvent(
    connection,
    (event) => event.name === 'ClientMessage' && event.data[0] === ping && event.data[1] === serial,
    shouldKeepWaiting,
  )
}

/** An X resource id holds its client's index above the low 21 bits, at the server's default limit of clients. */
export const getClientId = (resourceId: number): number => resourceId >>> 21

/**
 * Tk answers pings without listing them in `WM_PROTOCOLS`. Other apps that do not list them must not be pinged: some
 * take any `WM_PROTOCOLS` message for a request to close.
 */
async function listTkClients(connection: Connection): Promise<Set<number>> {
  // Each entry is a hexadecimal window id and a name. The entry of a killed app stays behind.
  const entries = (await connection.getProperty(connection.root, 'InterpRegistry'))
    .toString('latin1')
    .split('\0')
  const clients = new Set<number>()
  for (const window of entries
    .map((entry) => Number.parseInt(entry, 16))
    .filter((id) => id > 0 && id < 2 ** 29))
    if ((await connection.getProperty(window, 'TK_APPLICATION')).length > 0) clients.add(getClientId(window))
  return clients
}

export async function supportsPing(connection: Connection, window: number): Promise<boolean> {
  return (
    (await connection.propertyIncludes(window, 'WM_PROTOCOLS', '_NET_WM_PING')) ||
    (await listTkClients(connection)).has(getClientId(window))
  )
}

/** Whether a Java AWT or Swing window has the keyboard focus, which AWT keeps on a proxy window. */
export async function isAwtFocused(connection: Connection): Promise<boolean> {
  const { focus } = await connection.request<{ focus: number }>((done) =>
    connection.client.GetInputFocus(done),
  )
  return (await connection.getProperty(focus, 'WM_CLASS')).includes('Focus-Proxy-Window')
}

/** Returns the title of a window in `scope` that supports `_NET_WM_PING` and does not answer within `timeout` ms. */
export async function findUnresponsiveWindow(
  connection: Connection,
  scope: 'all' | 'active',
  timeout: number,
): Promise<string | undefined> {
  const [activeWindow] = await connection.getPropertyIds(connection.root, '_NET_ACTIVE_WINDOW')
  for (const { id, title } of await listTopWindows(connection)) {
    const isPingable = async () =>
      (await supportsPing(connection, id)) &&
      (await listTopWindows(connection)).some((window) => window.id === id)
    if ((scope === 'active' && id !== activeWindow) || !(await isPingable())) continue
    using deadline = new Deadline('a window to reply to a ping', timeout)
    const isAnswered = await pingWindow(connection, id, async () => (await isPingable()) && !deadline.expired)
    if (!isAnswered && deadline.expired) return title
  }
  return undefined
}

/**
 * Waits until the window manager has handled every event so far. It has no ping, but a change to the size of a
 * window, even one that is never shown, goes through its queue.
 */
export async function pingWindowManager(connection: Connection): Promise<void> {
  const { client, root } = connection
  const window = client.AllocID()
  client.CreateWindow(window, root, 0, 0, 1, 1, 0, 0, 0, 0, { eventMask: EVENT_MASK.structureNotify })
  client.ResizeWindow(window, 2, 2)
  using deadline = new Deadline('the window manager to process its event queue', PING_TIMEOUT_MS)
  await waitForEvent(
    connection,
    (event) => event.name === 'ConfigureNotify' && event.wid === window,
    () => !deadline.expired,
  )
  client.DestroyWindow(window)
}

/** Resolves to true on an event for which `isExpected` holds, or to false once `shouldKeepWaiting` returns false. */
async function waitForEvent(
  connection: Connection,
  isExpected: (event: XEvent) => boolean,
  shouldKeepWaiting: () => boolean | Promise<boolean>,
): Promise<boolean> {
  const received = Promise.withResolvers<true>()
  const stop = connection.listen((event) => isExpected(event) && received.resolve(true))
  try {
    while (!(await resolveOrTimeout(PING_POLL_INTERVAL_MS, received.promise)))
      if (!(await shouldKeepWaiting())) return false
    return true
  } finally {
    stop()
  }
}
