import { Deadline, waitOrTimeout } from '../../core/deadline.ts'
import type { Driver, Screen } from '../../core/driver.ts'
import type { Frame } from '../../core/frame.ts'
import { clusterRects, getUnion, type Rect } from '../../core/geometry.ts'
import { LIMITS } from '../../core/limits.ts'
import { now, sleep } from '../../core/time.ts'
import type { ScreenWaitResult } from '../../vision/wait.ts'

/** Upper bound of one wait for a new frame, and so of the latency of an abort. */
const POLL_INTERVAL_MS = 50
/** A mismatch shorter than this is a repaint, such as the one after a hidden tooltip. */
const MISMATCH_TIMEOUT_MS = 1000
/** Minimum interval between two captures of an animated screen while recording. */
const CAPTURE_INTERVAL_MS = 8

export interface MismatchQuery {
  isMatch: (frame: Frame) => Promise<boolean>
  /** The `now()` value at which monitoring ends. */
  endTime: number
  /** Milliseconds after `endTime` in which the app may finish drawing what it has started. */
  drawTimeout: number
  signal: AbortSignal
}

/**
 * Monitors a screen that matches until `endTime`, and returns the first mismatch that persists. A mismatch first
 * seen after `endTime + drawTimeout` is discarded: on a stalled machine it may postdate what the recording saw.
 */
export async function findLateMismatch(
  driver: Screen & Pick<Driver, 'waitUntilHandled'>,
  { isMatch, endTime, drawTimeout, signal }: MismatchQuery,
): Promise<ScreenWaitResult | undefined> {
  const startTime = now()
  const cutoffTime = endTime + drawTimeout
  let frame = await driver.capture()
  let captureCount = 1
  let changeTime = startTime
  const waitForFrame = async (timeout: number) => {
    signal.throwIfAborted()
    const next = await driver.waitForChange(frame, Math.max(0, Math.min(timeout, POLL_INTERVAL_MS)))
    if (next === frame) return false
    ;[frame, changeTime] = [next, now()]
    captureCount++
    return true
  }
  const waitForMatch = async () => {
    using mismatchDeadline = new Deadline('the last screen to match again', MISMATCH_TIMEOUT_MS)
    while (!mismatchDeadline.expired)
      if ((await waitForFrame(mismatchDeadline.remainingMs)) && (await isMatch(frame))) return true
    // Under load, the repaint may still be in the app's event queue.
    await driver.waitUntilHandled?.()
    frame = await driver.capture()
    return isMatch(frame)
  }

  let isDrained = false
  for (let hasChanged = true; now() <= cutoffTime;) {
    if (hasChanged && !(await isMatch(frame)) && !(await waitForMatch())) {
      const [waited, stillAfter] = [now() - startTime, changeTime - startTime]
      return { outcome: 'did-not-hold', frame, captures: captureCount, waited, stillAfter }
    }
    if (isDrained) break
    if (now() < endTime) hasChanged = await waitForFrame(endTime - now())
    else {
      // The second round trip lets the window manager map a window that the app created during the first.
      const roundTrips = Promise.resolve(driver.waitUntilHandled?.().then(() => driver.waitUntilHandled?.()))
      await waitOrTimeout('the app to finish drawing', cutoffTime - now(), roundTrips)
      frame = await driver.capture()
      hasChanged = isDrained = true
    }
  }
  return undefined
}

/** Accumulates the areas that `getChangedAreas` reports for each frame of `screen`, until `isDone()` is true. */
export async function collectChangedAreas(
  screen: Screen,
  getChangedAreas: (frame: Frame) => Rect[],
  isDone: () => boolean,
  signal: AbortSignal,
): Promise<Rect[]> {
  let areas: Rect[] = []
  for (let frame = await screen.capture(), previous: Frame | undefined; ;) {
    if (frame !== previous) {
      areas = clusterRects([...areas, ...getChangedAreas(frame)], 0)
      if (areas.length > LIMITS.areas) areas = [areas.reduce(getUnion)]
      await sleep(CAPTURE_INTERVAL_MS, signal)
    }
    if (isDone()) return areas
    signal.throwIfAborted()
    previous = frame
    frame = await screen.waitForChange(frame, POLL_INTERVAL_MS)
  }
}
