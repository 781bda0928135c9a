import { Deadline } from '../core/deadline.ts'
import type { Driver } from '../core/driver.ts'
import type { Frame } from '../core/frame.ts'
import { isBlankWindow } from '../vision/stability/blank-window.ts'

/** How long a responsive app may leave its window blank. Some windows are intentionally blank. */
const BLANK_TIMEOUT_MS = 5000
/** How long an app may be busy before it paints. GTK 4 compiles its shaders after it has mapped its window. */
const BUSY_TIMEOUT_MS = 60_000
const PING_TIMEOUT_MS = 250

/** Waits until the window that was launched after the frame `before` has content. */
export async function waitForFirstPaint(driver: Driver, before: Frame, signal: AbortSignal): Promise<void> {
  using busyDeadline = new Deadline('the launched app to become responsive', BUSY_TIMEOUT_MS)
  using blankDeadline = new Deadline('the first paint of the window', BLANK_TIMEOUT_MS)
  let frame = await driver.capture()
  while (isBlankWindow(before, frame) && !blankDeadline.expired && !busyDeadline.expired) {
    signal.throwIfAborted()
    const previousFrame = frame
    frame = await driver.waitForChange(frame, Math.min(PING_TIMEOUT_MS, blankDeadline.remainingMs))
    const isBusy =
      frame === previousFrame &&
      (await driver.findUnresponsiveWindow?.('active', PING_TIMEOUT_MS)) !== undefined
    if (isBusy) blankDeadline.reset(BLANK_TIMEOUT_MS)
  }
}
