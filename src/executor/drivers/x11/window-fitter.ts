import { getBottom, getBounds, getRight, overlaps, type Rect, type Size } from '../../../core/geometry.ts'
import { inBackground } from '../../../core/time.ts'
import type { Connection } from './connection.ts'
import { EVENT_MASK } from './protocol.ts'

/** A frame may extend this far beyond the screen, in pixels, since that hides only its border. */
const MAX_OVERHANG = 8
/** Bounds the requests for a window whose app or minimum size reverts each of them. */
const MAX_REQUEST_COUNT = 3
/** `_NET_MOVERESIZE_WINDOW` flags: north-west gravity, all of x, y, width and height, and a pager as the source. */
const MOVE_RESIZE_FLAGS = 1 | (0xf << 8) | (2 << 12)

/** The bounds that put all of `frame` on the screen. Undefined if it fits, or is hidden entirely off the screen. */
export function fitToScreen(frame: Rect, screen: Size): Rect | undefined {
  const overhang = Math.max(
    -frame.x,
    -frame.y,
    getRight(frame) - screen.width,
    getBottom(frame) - screen.height,
  )
  if (overhang <= MAX_OVERHANG || !overlaps(frame, getBounds(screen))) return undefined
  const width = Math.min(frame.width, screen.width)
  const height = Math.min(frame.height, screen.height)
  const x = Math.max(0, Math.min(frame.x, screen.width - width))
  const y = Math.max(0, Math.min(frame.y, screen.height - height))
  return { x, y, width, height }
}

/**
 * Moves and shrinks each new window that extends beyond the screen, where its pixels could not be checked.
 * It leaves a window alone after the next button press, which may move it on purpose.
 */
export class WindowFitter {
  readonly #connection: Connection
  /** The number of requests sent for each frame that was mapped since the last button press. */
  readonly #requestCounts = new Map<number, number>()

  constructor(connection: Connection) {
    this.#connection = connection
    connection.listen((event) => {
      if (event.name === 'MapNotify') this.#requestCounts.set(event.wid, 0)
      const frame = event.name === 'MapNotify' ? event.wid : event.name === 'ConfigureNotify' ? event.wid1 : 0
      if (this.#requestCounts.has(frame)) void inBackground(this.#fitFrame(frame))
    })
  }

  noteButtonPress(): void {
    this.#requestCounts.clear()
  }

  async #fitFrame(frame: number): Promise<void> {
    const connection = this.#connection
    const { client, root, size } = connection
    const bounds = fitToScreen(await connection.getWindowBounds(frame), size)
    if (!bounds) return
    const { children } = await connection.request<{ children: number[] }>((done) =>
      client.QueryTree(frame, done),
    )
    // Only a managed window has frame extents, so menus and tooltips are skipped.
    const extents = await Promise.all(
      children.map((id) => connection.getPropertyIds(id, '_NET_FRAME_EXTENTS')),
    )
    const index = extents.findIndex(({ length }) => length === 4)
    const messageType = await connection.internAtom('_NET_MOVERESIZE_WINDOW')
    const requestCount = this.#requestCounts.get(frame) ?? MAX_REQUEST_COUNT
    if (index < 0 || requestCount >= MAX_REQUEST_COUNT) return
    this.#requestCounts.set(frame, requestCount + 1)
    const [left = 0, right = 0, top = 0, bottom = 0] = extents[index]!
    const data = [
      MOVE_RESIZE_FLAGS,
      bounds.x,
      bounds.y,
      bounds.width - left - right,
      bounds.height - top - bottom,
    ]
    client.SendClientMessage(root, children[index]!, messageType, 32, data, EVENT_MASK.substructureRedirect)
  }
}
