import type { HiddenTooltips } from '../../../core/driver.ts'
import { contains, growRect, type Point, type Rect } from '../../../core/geometry.ts'
import { inBackground, now } from '../../../core/time.ts'
import type { Connection } from './connection.ts'

/** Toolkits place a hover tooltip beside the pointer, or beside a small widget under it. */
const MAX_HOVER_DISTANCE = 64
/** Toolkits show a hover tooltip 500 ms or more after the pointer arrives. */
const MIN_HOVER_DELAY_MS = 400
/** A shorter pointer motion probably stays on one widget, whose hover timer is already running. */
const MIN_ARRIVAL_DISTANCE = 8

/**
 * Whether a resting pointer can have caused the tooltip at `bounds`. `msSinceArrival` is the time since a click
 * moved the pointer to its position. Any other tooltip is a message of the app, such as an error balloon.
 */
export function isHoverTooltip(bounds: Rect, pointer: Point, msSinceArrival: number): boolean {
  return msSinceArrival >= MIN_HOVER_DELAY_MS && contains(growRect(bounds, MAX_HOVER_DISTANCE), pointer)
}

/** Unmaps tooltips as they appear, because whether a hover tooltip is visible at a check depends on timing. */
export class TooltipFilter {
  hidden: HiddenTooltips = 'hover'
  /** True after a deliberate hover, until the next input. */
  isSuspended = false
  readonly #connection: Connection
  readonly #getPointer: () => Promise<Point>
  #position: Point | undefined
  #arrivalTime = -Infinity
  #clickArrivalTime = -Infinity

  constructor(connection: Connection, getPointer: () => Promise<Point>) {
    this.#connection = connection
    this.#getPointer = getPointer
    connection.listen((event) => {
      if (event.name === 'MapNotify' && event.overrideRedirect && !this.isSuspended)
        void inBackground(this.#filterWindow(event.wid))
    })
  }

  noteMove(to: Point): void {
    const from = this.#position
    if (!from || Math.hypot(to.x - from.x, to.y - from.y) > MIN_ARRIVAL_DISTANCE) this.#arrivalTime = now()
    this.#position = to
  }

  /** A button press cancels the short delay with which toolkits go from one tooltip to the next. */
  noteClick(): void {
    this.#clickArrivalTime = this.#arrivalTime
  }

  async #filterWindow(window: number): Promise<void> {
    const connection = this.#connection
    const msSinceArrival = this.#clickArrivalTime === this.#arrivalTime ? now() - this.#arrivalTime : Infinity
    const [isTooltip, bounds, pointer] = await Promise.all([
      connection.propertyIncludes(window, '_NET_WM_WINDOW_TYPE', '_NET_WM_WINDOW_TYPE_TOOLTIP'),
      connection.getWindowBounds(window),
      this.#getPointer(),
    ])
    if (isTooltip && (this.hidden === 'all' || isHoverTooltip(bounds, pointer, msSinceArrival)))
      connection.client.UnmapWindow(window)
  }
}
