import { crc32 } from 'node:zlib'
import { findChanges } from '../../core/changes.ts'
import { cropFrame, type Frame } from '../../core/frame.ts'
import { getArea, encloses, type Rect } from '../../core/geometry.ts'
import type { Mask } from '../../core/mask.ts'
import { Bitmap } from '../masks/bitmap.ts'
import { areFramesEqual } from '../compare.ts'
import {
  encodeMotionMasks,
  findMotionRange,
  findMotions,
  isSteadyMotion,
  type MotionWindow,
} from './motion.ts'

/** The screen has settled after this long without a new change. It exceeds caret periods and late repaints. */
export const SETTLE_MS = 1300
/** A change that is reverted within this time, such as a hidden tooltip or a pressed button, is discarded. */
const GLITCH_MS = 100
/** Changed pixels within this distance form one area. */
const GAP = 4
/** Limits on the change history, which bound memory use while a video plays. */
const HISTORY_LIMITS = { ms: 20 * SETTLE_MS, changes: 20_000, bitmapBytes: 64 * 2 ** 20 }
/** For how many periods of `SETTLE_MS` motion must go on to be masked. New motion, such as a spinner, may yet end. */
const PERIOD_COUNT = { known: 2, new: 5 }
/** Changes this soon after an input are its effect, and are never taken for motion. */
const REACTION_MS = 300
/** The least time between two analyses of motion, which visit every moving pixel and block capturing. */
const ANALYSIS_INTERVAL = { minMs: 200, msPerPixel: 0.0015 }

export interface Change {
  time: number
  rect: Rect
  /** The changed pixels of `rect`. Dropped, oldest first, past `HISTORY_LIMITS.bitmapBytes`. */
  pixels?: Bitmap
  checksum: number
  /** The sequence of alternations between two states that this change belongs to. */
  toggle: Toggle
}

interface Toggle {
  rect: Rect
  times: number[]
  /** Checksums of the area before and after the last change. */
  from: number
  to: number
  /** The pixels before the last change. Set once the area has returned to an earlier state. */
  other?: Buffer
}

/** Spontaneous activity on an otherwise stable screen. */
export interface Noise {
  blinks: { rect: Rect; other: Buffer }[]
  moving: Mask[]
}

/** Everything that has changed on the screen since one input. It takes frames with their times, and has no clock. */
export class ActivityTracker {
  start: number
  frame: Frame
  #changes: Change[] = []
  #nextAnalysisAt = -Infinity
  #bitmapBytes = 0
  readonly #toggles = new Map<string, Toggle>()
  /** The frames of the last `GLITCH_MS`, each with the time at which it was replaced. */
  #recentFrames: { frame: Frame; until: number }[] = []

  constructor(frame: Frame, start: number) {
    this.frame = frame
    this.start = start
  }

  add(frame: Frame, time: number, ignored: readonly Rect[]): void {
    const old = this.frame
    if (frame === old) return
    this.frame = frame
    this.#recentFrames = this.#recentFrames.filter(({ until }) => time - until < GLITCH_MS).slice(-6)
    const reverted = this.#recentFrames.find((earlier) => areFramesEqual(frame, earlier.frame, ignored))
    if (reverted) {
      this.#changes = this.#changes.filter((change) => change.time < reverted.until)
      for (const [key, toggle] of this.#toggles)
        if (toggle.times.at(-1)! >= reverted.until) this.#toggles.delete(key)
      this.#recentFrames = []
      return
    }
    this.#recentFrames.push({ frame: old, until: time })
    for (const rect of findChanges(frame, old, GAP, ignored).areas) {
      const toggle = this.#recordToggle(rect, cropFrame(old, rect), cropFrame(frame, rect), time)
      const pixels = Bitmap.fromDifference(frame, old, rect, ignored)
      this.#changes.push({ time, rect, pixels, checksum: crc32(`${rect.x} ${rect.y}`, toggle.to), toggle })
      this.#bitmapBytes += pixels.byteLength
    }
    if (this.#changes.length > HISTORY_LIMITS.changes || this.#bitmapBytes > HISTORY_LIMITS.bitmapBytes)
      this.#pruneHistory(time)
  }

  /** The changes that are not part of `noise`. */
  getEvents(noise: Noise = { blinks: [], moving: [] }): Change[] {
    const nonBlinkChanges = this.#changes.filter((change) => !isBlinkChange(change, noise.blinks))
    if (noise.moving.length === 0) return nonBlinkChanges
    // A blink within the bounding box of a motion can be captured in the same change.
    const noisePixels = Bitmap.fromUnion([
      ...noise.moving.map((mask) => Bitmap.fromMask(mask)),
      ...noise.blinks.flatMap((blink) => this.#getBlinkPixels(blink) ?? []),
    ])
    return nonBlinkChanges.filter(({ rect, pixels }) =>
      pixels ? !pixels.isSubsetOf(noisePixels) : !noise.moving.some((mask) => encloses(mask, rect)),
    )
  }

  /**
   * The noise on a screen that has settled, or undefined if it has not. Motion counts as noise once it has gone on
   * steadily for `PERIOD_COUNT` periods.
   */
  findSettledNoise(time: number, knownMoving: readonly Mask[]): Noise | undefined {
    if (time - this.start < SETTLE_MS) return undefined
    const isQuiet = (noise: Noise) => time - (this.getEvents(noise).at(-1)?.time ?? -Infinity) >= SETTLE_MS
    const blinks = this.#findBlinks(time)
    if (isQuiet({ blinks, moving: [] })) return { blinks, moving: [] }
    if (time < this.#nextAnalysisAt) return undefined
    const largestArea = Math.max(...this.#changes.slice(-100).map(({ rect }) => getArea(rect)))
    this.#nextAnalysisAt =
      time + Math.max(ANALYSIS_INTERVAL.minMs, largestArea * ANALYSIS_INTERVAL.msPerPixel)
    for (const periodCount of [PERIOD_COUNT.new, PERIOD_COUNT.known]) {
      if (time - this.start < periodCount * SETTLE_MS + REACTION_MS) continue
      if (periodCount === PERIOD_COUNT.known && knownMoving.length === 0) continue
      const window = this.#getWindow(time, periodCount, blinks, knownMoving)
      const ranges = findMotions(window)
        .filter(
          (motion) =>
            (periodCount === PERIOD_COUNT.new ||
              window.knownMasks.some((known) => known.intersects(motion.moved))) &&
            isSteadyMotion(motion) &&
            isOngoing(
              motion.changes.map((change) => change.time),
              time,
            ),
        )
        .flatMap((motion) => findMotionRange(motion, window) ?? [])
      const noise = this.#createNoise(blinks, ranges)
      if (isQuiet(noise)) return noise
    }
    return undefined
  }

  /** For a screen that never settles: whatever is changing now is taken to be in motion. */
  estimateNoise(time: number, knownMoving: readonly Mask[]): Noise {
    const blinks = this.#findBlinks(time)
    const window = this.#getWindow(time, PERIOD_COUNT.known, blinks, knownMoving)
    const ranges = findMotions(window).flatMap((motion) => [
      motion.moved,
      findMotionRange(motion, window) ?? motion.moved,
    ])
    return this.#createNoise(blinks, ranges)
  }

  #getWindow(
    time: number,
    periodCount: number,
    blinks: Noise['blinks'],
    knownMoving: readonly Mask[],
  ): MotionWindow {
    const recent = this.#changes.flatMap(({ pixels, ...change }) =>
      pixels && time - change.time < periodCount * SETTLE_MS ? [{ ...change, pixels }] : [],
    )
    const active = recent.filter((change) => time - change.time < SETTLE_MS && !isBlinkChange(change, blinks))
    // Pixels that both blink and change otherwise are in motion.
    const pureBlinks = blinks.filter((blink) => {
      const blinkPixels = this.#getBlinkPixels(blink)
      return !blinkPixels || !active.some(({ pixels }) => pixels.intersects(blinkPixels))
    })
    return {
      changes: recent.filter((change) => !isBlinkChange(change, pureBlinks)),
      endTime: time,
      periodMs: SETTLE_MS,
      periodCount,
      frame: this.frame,
      isFinal: time - this.start >= 2 * periodCount * SETTLE_MS,
      knownMasks: knownMoving.map((mask) => Bitmap.fromMask(mask)),
    }
  }

  /** A blink that is masked needs no alternate. */
  #createNoise(blinks: Noise['blinks'], ranges: Bitmap[]): Noise {
    return {
      blinks: blinks.filter(
        (blink) => !ranges.some((range) => this.#getBlinkPixels(blink)?.isSubsetOf(range)),
      ),
      moving: encodeMotionMasks(ranges),
    }
  }

  #getBlinkPixels(blink: Noise['blinks'][number]): Bitmap | undefined {
    return this.#changes.findLast(({ toggle }) => toggle.rect === blink.rect)?.pixels
  }

  #findBlinks(time: number): Noise['blinks'] {
    return [...this.#toggles.values()].flatMap(({ rect, times, other }) =>
      other && times.length >= 3 && isOngoing(times, time) ? [{ rect, other }] : [],
    )
  }

  #recordToggle(rect: Rect, before: Buffer, after: Buffer, time: number): Toggle {
    const key = `${rect.x} ${rect.y} ${rect.width} ${rect.height}`
    const [from, to] = [crc32(before), crc32(after)]
    const last = this.#toggles.get(key)
    if (last?.from === to && last.to === from) {
      return Object.assign(last, { from, to, other: before, times: [...last.times.slice(-7), time] })
    }
    const toggle = { rect, times: [time], from, to }
    this.#toggles.set(key, toggle)
    return toggle
  }

  #pruneHistory(time: number): void {
    this.#changes = this.#changes
      .filter((change) => time - change.time < HISTORY_LIMITS.ms)
      .slice(-HISTORY_LIMITS.changes / 2)
    this.#bitmapBytes = 0
    for (const change of this.#changes.toReversed()) {
      if (this.#bitmapBytes > HISTORY_LIMITS.bitmapBytes / 2) change.pixels = undefined
      this.#bitmapBytes += change.pixels?.byteLength ?? 0
    }
    for (const [key, toggle] of this.#toggles)
      if (time - toggle.times.at(-1)! > 2 * SETTLE_MS) this.#toggles.delete(key)
  }
}

const isBlinkChange = ({ toggle }: Change, blinks: Noise['blinks']) =>
  blinks.some(({ rect }) => rect === toggle.rect)

/** Whether changes at `times` are likely to continue at `time`, given the longest pause between them. */
function isOngoing(times: number[], time: number): boolean {
  const longestPause = times.reduce((max, at, index) => Math.max(max, at - (times[index - 1] ?? at)), 0)
  return time - times.at(-1)! < Math.min(SETTLE_MS, 2 * longestPause + GLITCH_MS)
}
