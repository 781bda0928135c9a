import type { Frame } from '../../core/frame.ts'
import { getArea, clusterRects, encloses, type Rect } from '../../core/geometry.ts'
import { LIMITS } from '../../core/limits.ts'
import { encodeMask, type Mask } from '../../core/mask.ts'
import { Bitmap } from '../masks/bitmap.ts'
import { findComponents, trimBitmap } from '../masks/morphology.ts'
import { addEdgePixels, findOpenAreaRange, findTrackRange, findWordRange } from './motion-range.ts'

/** Steady motion varies by at most this factor between periods. A full repaint varies by more. */
const MAX_VARIATION = 4
/** Motion with at most this many changes in a period ticks, as a clock does. A spinner is faster. */
const MAX_TICKS_PER_PERIOD = 3
/** Ranges this close are stored and listed as one mask. The pixels between them stay compared. */
const MERGE_GAP = 8
/** Past this encoded length, the shortest gaps in a mask's rows are closed. Only dense speckle reaches it. */
const MAX_ENCODED_LENGTH = 2 ** 17

export interface PixelChange {
  time: number
  pixels: Bitmap
  /** Of the changed area's position and content after the change. */
  checksum: number
}

/** The changes of the `periodCount` periods of `periodMs` that end at `endTime`, when the screen showed `frame`. */
export interface MotionWindow {
  changes: PixelChange[]
  endTime: number
  periodMs: number
  periodCount: number
  frame: Frame
  /** The masks of the previous settled screen. */
  knownMasks: Bitmap[]
  /** Whether a whole window has passed before this one, so that waiting for another is not worthwhile. */
  isFinal: boolean
}

/** One connected set of pixels that changed within a window. */
export interface Motion {
  moved: Bitmap
  changes: PixelChange[]
  /** The pixels that changed in each period, the latest period first. */
  periods: Bitmap[]
}

export function findMotions({ changes, endTime, periodMs, periodCount }: MotionWindow): Motion[] {
  if (changes.length === 0) return []
  const byPeriod = Map.groupBy(changes, ({ time }) => Math.floor((endTime - time) / periodMs))
  const unions = Array.from({ length: periodCount }, (_, period) => {
    const bitmaps = byPeriod.get(period)?.map(({ pixels }) => pixels)
    return bitmaps && Bitmap.fromUnion(bitmaps)
  })
  return findComponents(Bitmap.fromUnion(unions.filter((pixels) => pixels !== undefined))).map((moved) => ({
    moved,
    changes: changes.filter(({ pixels }) => pixels.intersects(moved)),
    periods: unions.map((pixels) => moved.filterPixels((x, y) => pixels?.has(x, y) ?? false)),
  }))
}

const isUniform = (values: number[]) =>
  Math.min(...values) > 0 && Math.min(...values) * MAX_VARIATION >= Math.max(...values)

/** Whether a motion had about the same extent in every period. One large repaint must not become a mask. */
export function isSteadyMotion({ periods }: Motion): boolean {
  return isUniform(periods.map((pixels) => getArea(pixels.getExtent() ?? { width: 0, height: 0 })))
}

/** If the second half of the changes showed only content that had been shown before, the pixels that it changed. */
function findCyclePixels({ changes, moved }: Motion): Bitmap | undefined {
  const half = Math.floor(changes.length / 2)
  const seen = new Set(changes.slice(0, half).map(({ checksum }) => checksum))
  const repeats = changes.slice(half)
  if (!repeats.every(({ checksum }) => seen.has(checksum))) return undefined
  const changed = Bitmap.fromUnion(repeats.map(({ pixels }) => pixels))
  return moved.filterPixels((x, y) => changed.has(x, y))
}

/**
 * The pixels to mask for one motion: those that keep moving, and those that it is predicted to reach. Undefined if a
 * later window can tell them apart better.
 */
export function findMotionRange(motion: Motion, window: MotionWindow): Bitmap | undefined {
  const cyclePixels = findCyclePixels(motion)
  if (cyclePixels) return cyclePixels

  const { moved, periods, changes } = motion
  const { frame } = window
  const recurrent = moved.filterPixels(
    (x, y) => periods.reduce((count, pixels) => count + Number(pixels.has(x, y)), 0) > periods.length / 2,
  )
  // The other pixels are a one-off repaint next to the motion, unless every period has a similar number of them.
  const transientCounts = periods.map((pixels) =>
    pixels.filterPixels((x, y) => !recurrent.has(x, y)).countPixels(),
  )
  const isTravelling = isUniform(transientCounts)
  const extents = periods.flatMap((pixels) => pixels.getExtent() ?? [])
  const mayBeText =
    changes.length <= MAX_TICKS_PER_PERIOD * periods.length || moved.bounds.width >= 1.5 * moved.bounds.height
  const predicted =
    (isTravelling ? findTrackRange(moved, extents, frame) : undefined) ??
    (mayBeText ? findWordRange(moved, frame) : undefined)
  if (predicted) return addKnownMasks(predicted, window)
  if (moved.isSubsetOf(periods[0]!) && moved.isSubsetOf(recurrent)) return moved
  if (isTravelling)
    return addKnownMasks(addEdgePixels(findOpenAreaRange(moved, frame) ?? moved, frame), window)
  // Pixels of a moving surface that have stopped are text drawn over it, or parts of a video that change at a cut.
  // Text drops out of a later window, and cuts recur.
  const isSurface = recurrent.countPixels() >= getArea(moved.bounds) / 2
  if (isSurface && !window.isFinal) return undefined
  return addKnownMasks(addEdgePixels(isSurface ? moved : (trimBitmap(recurrent) ?? moved), frame), window)
}

/** A replay runs ahead of the recording, so it may show a motion where the previous screen had it. */
function addKnownMasks(range: Bitmap, { knownMasks }: MotionWindow): Bitmap {
  const maxCount = MAX_VARIATION * range.countPixels()
  return Bitmap.fromUnion([
    range,
    ...knownMasks.filter((known) => known.intersects(range) && known.countPixels() <= maxCount),
  ])
}

/** Encodes ranges as at most `LIMITS.areas` masks. */
export function encodeMotionMasks(ranges: Bitmap[]): Mask[] {
  let groups: Rect[] = ranges.map(({ bounds }) => bounds)
  let gap = MERGE_GAP
  do {
    groups = clusterRects(groups, gap)
    gap *= 2
  } while (groups.length > LIMITS.areas)
  return groups.map((group) => {
    const bitmap = Bitmap.fromUnion(ranges.filter(({ bounds }) => encloses(group, bounds)))
    for (let maxGap = 0; ; maxGap = maxGap * 2 + 1) {
      const mask = encodeMask(bitmap.getExtent()!, (y) => bitmap.getSpans(y, maxGap))
      if (mask.pixels!.length <= MAX_ENCODED_LENGTH) return mask
    }
  })
}
