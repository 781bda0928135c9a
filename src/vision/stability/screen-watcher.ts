import { Deadline } from '../../core/deadline.ts'
import type { Screen } from '../../core/driver.ts'
import { applyPatch, isSameArea, type Frame } from '../../core/frame.ts'
import { contains, type Point, type Rect } from '../../core/geometry.ts'
import { LIMITS } from '../../core/limits.ts'
import type { Mask } from '../../core/mask.ts'
import type { Alternate, ReferenceFrame } from '../../core/reference-frame.ts'
import { waitUntilStable } from '../../core/stability.ts'
import { inBackground, now, sleep } from '../../core/time.ts'
import { ActivityTracker, type Noise } from './activity-tracker.ts'
import { findSpontaneousChanges, STABLE_MS, type Interval, type TimedFrame } from './interval.ts'

/** The maximum wait for a stable screen before a screenshot, in ms. */
const SCREENSHOT_TIMEOUT_MS = 2000
const INTERACTIVE_SETTLE_MS = 150
const SETTLE_TIMEOUT_MS = 20_000
/** Leaves the app most of the processor while it animates. */
const CAPTURE_PAUSE_MS = 8
const EARLY_FRAME_COUNT = 6
/** How much history is searched for the appearance of a message that has disappeared. */
const HISTORY_LIMITS = { intervals: 8, ms: 20_000 }

export interface WatcherOptions {
  ignored(): readonly Rect[]
  /** Called with each new frame. */
  onFrame?(frame: Frame): void
  /** Called when an alternate is found for a reference frame that was returned earlier. */
  amend(reference: ReferenceFrame, alternate: Alternate): void
  signal: AbortSignal
}

/** Monitors the screen throughout a recording, including during model requests, to derive reference frames. */
export class ScreenWatcher {
  readonly #screen: Screen
  readonly #options: WatcherOptions
  #activity: ActivityTracker
  #before: Frame
  #earlyFrames: TimedFrame[] = []
  #targets: Point[] = []
  #history: { start: number; before: Frame; targets: Point[]; references: ReferenceFrame[] }[] = []
  #knownNoise: { moving: Mask[]; blinking: Rect[] } = { moving: [], blinking: [] }
  #closed = false

  static async start(screen: Screen, options: WatcherOptions): Promise<ScreenWatcher> {
    return new ScreenWatcher(screen, await screen.capture(), options)
  }

  private constructor(screen: Screen, frame: Frame, options: WatcherOptions) {
    this.#screen = screen
    this.#options = options
    this.#before = frame
    this.#activity = new ActivityTracker(frame, now())
    // If the screen is lost, the next call here fails with the same error.
    void inBackground(this.#watchScreen())
  }

  /** Starts a new interval, just before an input that aims at `targets`. */
  restart(targets: Point[] = []): void {
    this.#before = this.#activity.frame
    this.#activity = new ActivityTracker(this.#before, now())
    this.#earlyFrames = []
    this.#targets = targets
  }

  /** Notes that the input has been sent in full: settling is counted from here. */
  markInputSent(): void {
    this.#activity.start = now()
  }

  /** The screen for a screenshot. */
  async takeScreenshot(): Promise<TimedFrame> {
    const ignored = [...this.#knownNoise.moving, ...this.#knownNoise.blinking, ...this.#options.ignored()]
    const lastChange = this.#activity.getEvents().at(-1)?.time ?? 0
    const isStable = now() - Math.max(lastChange, this.#activity.start) >= STABLE_MS
    const stableMs = isStable ? 0 : STABLE_MS
    const frame = await waitUntilStable(this.#screen, {
      stableMs,
      timeoutMs: SCREENSHOT_TIMEOUT_MS,
      ignored,
    })
    this.#trackFrame(frame)
    return { frame, time: now() }
  }

  /**
   * Waits until the screen has settled, and returns the activity since the last input. With `isInteractive`, a short
   * pause is sufficient once a full wait has found no motion. Calibration then finds the missing delays.
   */
  async waitUntilSettled(isInteractive = false): Promise<Interval> {
    using deadline = new Deadline(
      'the screen to settle after an input',
      SETTLE_TIMEOUT_MS,
      this.#options.signal,
    )
    for (; ; await sleep(25, deadline.signal)) {
      this.#trackFrame(await this.#screen.capture())
      const [activity, time, { moving }] = [this.#activity, now(), this.#knownNoise]
      const noise =
        activity.findSettledNoise(time, moving) ??
        (isInteractive ? this.#findBriefPause(time) : undefined) ??
        (deadline.expired ? activity.estimateNoise(time, moving) : undefined)
      if (noise) return this.#createInterval(noise)
    }
  }

  close(): void {
    this.#closed = true
  }

  #findBriefPause(time: number): Noise | undefined {
    const { moving } = this.#knownNoise
    if (this.#history.length === 0 || moving.length > 0) return undefined
    const activity = this.#activity
    const lastChange = activity.getEvents().at(-1)
    const pauseMs = time - Math.max(activity.start, lastChange?.time ?? 0)
    return pauseMs >= INTERACTIVE_SETTLE_MS ? { blinks: [], moving: [] } : undefined
  }

  async #watchScreen(): Promise<void> {
    while (!this.#closed) {
      const frame = await this.#screen.waitForChange(this.#activity.frame, 250)
      if (frame === this.#activity.frame) continue
      this.#trackFrame(frame)
      await sleep(CAPTURE_PAUSE_MS)
    }
  }

  #trackFrame(frame: Frame): void {
    if (frame === this.#activity.frame) return
    this.#activity.add(frame, now(), this.#options.ignored())
    this.#options.onFrame?.(frame)
    if (this.#earlyFrames.length < EARLY_FRAME_COUNT) this.#earlyFrames.push({ frame, time: now() })
  }

  #createInterval(detectedNoise: Noise): Interval {
    const { frame, start } = this.#activity
    const events = this.#activity.getEvents(detectedNoise)
    const { moving } = detectedNoise
    const blinks = detectedNoise.blinks.slice(0, LIMITS.areas / 4)
    const alternates = blinks.map(({ rect, other }) => ({ rect, frame: applyPatch(frame, rect, other) }))
    const took = Math.max(0, Math.round((events.at(-1)?.time ?? start) - start))
    const blinking = blinks.map(({ rect }) => rect)
    this.#knownNoise = { moving, blinking }
    const interval: Interval = {
      start,
      before: this.#before,
      early: this.#earlyFrames,
      settled: {
        frame,
        alternates,
        moving,
        took: Math.min(took, LIMITS.waitMs),
      },
      events,
      noise: [...moving, ...blinking, ...this.#options.ignored()],
    }
    for (const rect of findSpontaneousChanges(interval)) this.#amendTransientArea(rect, interval)
    this.#appendToHistory(interval)
    return interval
  }

  /**
   * Handles a message that persists across inputs and disappears on a timer. A slower replay loses it at an earlier
   * step, so the intermediate frames accept both appearances. A faster replay must wait for its full duration.
   */
  #amendTransientArea(rect: Rect, { before, settled, start }: Interval): void {
    const between: ReferenceFrame[] = []
    let targets = this.#targets
    for (const past of this.#history.toReversed()) {
      if (past.start === start) continue
      if (targets.some((point) => contains(rect, point))) return
      if (!past.references.every(({ frame }) => isSameArea(frame, before, rect))) return
      if (isSameArea(past.before, settled.frame, rect)) {
        for (const reference of between) this.#options.amend(reference, { rect, frame: settled.frame })
        settled.took = Math.min(LIMITS.waitMs, Math.round(start - past.start) + (settled.took ?? 0))
        return
      }
      between.push(...past.references)
      targets = past.targets
    }
  }

  #appendToHistory({ start, before, settled }: Interval): void {
    const last = this.#history.at(-1)
    if (last?.start === start) last.references.push(settled)
    else this.#history.push({ start, before, targets: this.#targets, references: [settled] })
    this.#history = this.#history
      .filter((past) => start - past.start < HISTORY_LIMITS.ms)
      .slice(-HISTORY_LIMITS.intervals)
  }
}
