import type { EntryOf } from '../cassette/schema.ts'
import type { CassetteWriter } from '../cassette/writer.ts'
import type { Frame } from '../core/frame.ts'
import type { Point } from '../core/geometry.ts'
import { LIMITS } from '../core/limits.ts'
import type { Alternate, ReferenceFrame } from '../core/reference-frame.ts'
import { areFramesEqual } from '../vision/compare.ts'
import {
  classifyScreenshot,
  hasEarlyMatch,
  type Interval,
  type TimedFrame,
} from '../vision/stability/interval.ts'
import { ScreenWatcher } from '../vision/stability/screen-watcher.ts'
import type { LiveDesktop } from '../executor/live-desktop.ts'
import { PatternTracker } from '../vision/text/pattern-tracker.ts'
import { restoreMessage, type ExpiredMessage } from '../vision/text/restore-message.ts'

/** Added to a recorded minimum delay. */
const MARGIN_MS = 100

interface PendingScreenshot extends TimedFrame {
  entry: EntryOf<'step'>
  /** Whether replay checks it. False if Claude followed it with a wait or another screenshot instead of an input. */
  isChecked: boolean
  isZoom: boolean
  /** The masked frame that is stored if no input follows. */
  skippedReference: ReferenceFrame
}

/** An alternate that the watcher found for an earlier frame. */
type Amendment = [reference: ReferenceFrame, alternate: Alternate]

/**
 * Stores the frames of a recording. A screenshot's frame is stored at the next input, which determines whether
 * replay must check it.
 */
export class FrameRecorder {
  readonly #desktop: LiveDesktop
  readonly #writer: CassetteWriter
  readonly #watcher: ScreenWatcher
  readonly #amendments: Amendment[]
  /** The masked copy of each of the watcher's frames. Only the copies are stored. */
  readonly #maskedReferences = new WeakMap<ReferenceFrame, ReferenceFrame>()
  #pendingScreenshots: PendingScreenshot[] = []
  /** The total duration of the `wait` actions since the last input, in ms. */
  #requestedWaitMs = 0
  #expiredMessage: ExpiredMessage | undefined

  static async start(
    desktop: LiveDesktop,
    writer: CassetteWriter,
    signal: AbortSignal,
  ): Promise<FrameRecorder> {
    const amendments: Amendment[] = []
    const patternTracker = new PatternTracker(() => desktop.ignoredPatterns, desktop.options.languages)
    const watcher = await ScreenWatcher.start(desktop.screen, {
      ignored: () => [...desktop.ignored, ...patternTracker.rects],
      onFrame: (frame) => patternTracker.addFrame(frame),
      amend: (...amendment) => void amendments.push(amendment),
      signal,
    })
    return new FrameRecorder(desktop, writer, watcher, amendments)
  }

  private constructor(
    desktop: LiveDesktop,
    writer: CassetteWriter,
    watcher: ScreenWatcher,
    amendments: Amendment[],
  ) {
    this.#desktop = desktop
    this.#writer = writer
    this.#watcher = watcher
    this.#amendments = amendments
  }

  /** Takes a screenshot for `entry`. Its `frame` is set when the interval ends. */
  async takeScreenshot(entry: EntryOf<'step'>, isZoom: boolean): Promise<Frame> {
    await this.#desktop.waitForFirstPaint()
    const timedFrame = await this.#watcher.takeScreenshot()
    const skippedReference = await this.#maskReference({
      frame: timedFrame.frame,
      alternates: [],
      skipped: 'passing',
    })
    this.#skipPendingScreenshots()
    this.#pendingScreenshots.push({ ...timedFrame, entry, isZoom, isChecked: true, skippedReference })
    return skippedReference.frame
  }

  /** Draws `message` on the next frame that replay checks, unless an input comes first. */
  restoreMessage(message: ExpiredMessage): void {
    this.#expiredMessage = message
  }

  addRequestedWait(durationMs: number): void {
    this.#skipPendingScreenshots()
    this.#requestedWaitMs += durationMs
  }

  /**
   * Waits for the screen to settle and stores the pending screenshots. Returns the settled frame, not yet stored.
   */
  async waitUntilSettled(isInteractive = false): Promise<ReferenceFrame> {
    await this.#desktop.waitForFirstPaint()
    const interval = await this.#watcher.waitUntilSettled(isInteractive)
    let lastChecked: TimedFrame = { frame: interval.before, time: interval.start }
    const references = this.#pendingScreenshots.map((screenshot) => {
      const reference: ReferenceFrame = screenshot.isChecked
        ? classifyScreenshot(screenshot, interval)
        : { frame: screenshot.frame, alternates: [], skipped: 'passing' }
      if (!reference.skipped && reference !== interval.settled) lastChecked = screenshot
      return reference
    })
    interval.settled.wait = this.#computeMinDelay(interval, lastChecked)
    for (const [index, { entry }] of this.#pendingScreenshots.splice(0).entries())
      entry.frame = this.#writer.storeFrame(
        await this.#maskReference(this.#applyExpiredMessage(references[index]!)),
      )
    await this.#storeAmendments()
    return this.#maskReference(this.#applyExpiredMessage(interval.settled))
  }

  /** Starts a new interval, and runs the input that begins it, if there is one. */
  async startInterval<Result>(targets: Point[], input: () => Promise<Result>): Promise<Result> {
    this.flush()
    this.#watcher.restart(targets)
    try {
      return await input()
    } finally {
      this.#watcher.markInputSent()
    }
  }

  /** Stores the pending screenshots as frames that replay skips. */
  flush(): void {
    this.#expiredMessage = undefined
    this.#requestedWaitMs = 0
    for (const { entry, skippedReference } of this.#pendingScreenshots.splice(0))
      entry.frame = this.#writer.storeFrame(skippedReference)
  }

  close(): void {
    this.#watcher.close()
    this.flush()
  }

  #skipPendingScreenshots(): void {
    for (const screenshot of this.#pendingScreenshots) screenshot.isChecked &&= screenshot.isZoom
  }

  #applyExpiredMessage(reference: ReferenceFrame): ReferenceFrame {
    const message = this.#expiredMessage
    if (!message || reference.skipped) return reference
    this.#expiredMessage = undefined
    const fields = this.#desktop.masker.fieldsIn(reference.frame)
    return { ...reference, fields, frame: restoreMessage(reference.frame, message) }
  }

  async #maskReference(reference: ReferenceFrame): Promise<ReferenceFrame> {
    const { masker, drawnSecrets } = this.#desktop
    const masked =
      this.#maskedReferences.get(reference) ??
      (await drawnSecrets.maskReference({
        ...reference,
        fields: reference.fields ?? masker.fieldsIn(reference.frame),
      }))
    this.#maskedReferences.set(reference, masked)
    return masked
  }

  async #storeAmendments(): Promise<void> {
    for (const [reference, { rect, frame }] of this.#amendments.splice(0)) {
      const stored = this.#maskedReferences.get(reference)
      if (stored)
        this.#writer.addAlternate(stored, { rect, frame: await this.#desktop.maskDrawnSecrets(frame) })
    }
  }

  /**
   * Returns the minimum delay in ms before replay may accept a match. It is needed when the input changed no
   * pixels, or when the screen showed the settled frame earlier too.
   */
  #computeMinDelay(interval: Interval, lastChecked: TimedFrame): number | undefined {
    const { start, before, settled, noise } = interval
    const waitedWithoutChange =
      this.#requestedWaitMs > 0 &&
      lastChecked.frame === before &&
      areFramesEqual(before, settled.frame, noise)
    const unchangedDelayMs = waitedWithoutChange ? this.#requestedWaitMs : 0
    const earlyMatchDelayMs = hasEarlyMatch(interval, lastChecked)
      ? (interval.events.at(-1)?.time ?? start) - start + MARGIN_MS
      : 0
    return (
      Math.min(LIMITS.waitMs, Math.max(0, Math.round(unchangedDelayMs), Math.round(earlyMatchDelayMs))) ||
      undefined
    )
  }
}
