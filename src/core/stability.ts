import { findChanges } from './changes.ts'
import { Deadline } from './deadline.ts'
import type { Screen } from './driver.ts'
import type { Frame } from './frame.ts'
import type { Rect } from './geometry.ts'
import { now } from './time.ts'

export interface StabilityOptions {
  /** The required time without a change, in ms. */
  stableMs: number
  /** The maximum wait, in ms. */
  timeoutMs: number
  /** Areas whose changes are ignored. */
  ignored?: readonly Rect[]
}

/** Resolves to the frame once it is unchanged for `stableMs`, or to the latest frame after `timeoutMs`. */
export async function waitUntilStable(
  screen: Screen,
  { stableMs, timeoutMs, ignored }: StabilityOptions,
): Promise<Frame> {
  using deadline = new Deadline('the screen to become stable', timeoutMs)
  let frame = await screen.capture()
  for (let stableAt = now() + stableMs; now() < stableAt && !deadline.expired;) {
    const next = await screen.waitForChange(frame, Math.min(stableAt - now(), deadline.remainingMs))
    if (next !== frame && (!ignored?.length || findChanges(next, frame, 64, ignored).pixels > 0))
      stableAt = now() + stableMs
    frame = next
  }
  return frame
}
