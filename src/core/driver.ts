import type { Action } from './action.ts'
import type { Frame } from './frame.ts'
import type { Point, Size } from './geometry.ts'

/** X's numbers: left, middle, right, then the wheel's up, down, left and right. */
export type Button = 1 | 2 | 3 | 4 | 5 | 6 | 7

/** Which tooltips are unmapped as they appear: all of them, or those that a resting pointer causes. */
export type HiddenTooltips = 'all' | 'hover'

/** A source of frames. */
export interface Screen {
  readonly size: Size
  /** Captures the screen. Returns the same object while no pixel has changed. */
  capture(): Promise<Frame>
  /** Resolves to the first frame that differs from `seen`, or to `seen` after `ms`. */
  waitForChange(seen: Frame, ms: number): Promise<Frame>
}

/** Screen capture and input for one desktop. Points are in frame pixels. After `close`, every call rejects. */
export interface Driver extends Screen {
  /** Sets the frame that the caller will wait for, so that captures can share its rows. It is only an optimization. */
  setExpectedFrame?(frame: Frame): void
  getPointer(): Promise<Point>
  movePointer(to: Point): Promise<void>
  setButton(button: Button, down: boolean): Promise<void>
  /** Double-clicks with the left button, on desktops where two presses don't form a double click. */
  doubleClick?: (() => Promise<void>) | undefined
  /** Throws a `ToolError` if this desktop cannot perform `action`. It sends no input. */
  assertSupported?(action: Action): void
  /** Presses or releases the key that gives an X keysym. */
  setKey(keysym: number, down: boolean): Promise<void>
  /** Types printable text exactly. */
  type(text: string): Promise<void>
  /** Resolves once all previous input has been delivered to the app, which preserves the order of input. */
  flush(): Promise<void>
  /** Resolves once the window manager and the active app have processed that input, if they support pings. */
  waitUntilHandled?(): Promise<void>
  /** Whether tooltips may show, on desktops that hide them otherwise. */
  allowTooltips?(allowed: boolean): void
  /** Default `hover`. */
  hideTooltips?(hidden: HiddenTooltips): void
  /** Returns the title of a window in `scope` that supports pings and answers none within `timeout` ms. */
  findUnresponsiveWindow?(scope: 'all' | 'active', timeout: number): Promise<string | undefined>
  /** Whether an app has started a drag-and-drop operation. It may stay true after the drop. */
  hasDragSource?(): Promise<boolean>
  readonly clipboard?: { read(): Promise<string>; write(text: string): Promise<void> }
  close(): Promise<void>
}
