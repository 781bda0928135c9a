import { findChanges } from '../../core/changes.ts'
import type { Frame } from '../../core/frame.ts'
import {
  getBottom,
  getIntersection,
  getRight,
  overlaps,
  rectFromEdges,
  type Rect,
} from '../../core/geometry.ts'
import type { Mask } from '../../core/mask.ts'
import { Bitmap } from '../masks/bitmap.ts'
import { getColourAt } from '../masks/widen.ts'
import { getEdgeError, type EquivalentLines } from './equivalent-lines.ts'

/** Differing pixels within this distance belong to one object. */
const AREA_GAP = 8
/** The maximum height of an object that shifts with a line, and the maximum padding of its box, in line heights. */
const MAX_SIZE_RATIO = 6
/** The rounding error of resampling, per colour channel. */
const CHANNEL_TOLERANCE = 6

export interface ShiftQuery {
  /** Both frames, with the text of `pairs` erased. */
  oldFrame: Frame
  newFrame: Frame
  masks: readonly Mask[]
  pairs: readonly EquivalentLines[]
  /** The rectangles of other changed text, which no shift may explain. */
  rejectedRects: readonly Rect[]
}

/** Finds the differing pixels that moved with an edge of one of `pairs`, such as an icon or the end of a button. */
export function findShiftedPixels({ oldFrame, newFrame, masks, pairs, rejectedRects }: ShiftQuery): Bitmap[] {
  const { areas } = findChanges(oldFrame, newFrame, AREA_GAP, masks)
  return pairs.flatMap((pair) => {
    const { rect } = pair.oldLine
    const maxSize = MAX_SIZE_RATIO * rect.height
    const centre = rect.x + (rect.width >> 1)
    const sides = [
      { shift: pair.leftShift, start: 0, end: centre },
      { shift: pair.rightShift, start: centre, end: oldFrame.width },
    ]
    return sides.flatMap(({ shift, start, end }) => {
      // An edge that did not move can only change the antialiasing of its own box.
      const [left, right] =
        shift === 0
          ? [Math.max(start, rect.x - maxSize), Math.min(end, getRight(rect) + maxSize)]
          : [start, end]
      const band = rectFromEdges(left, rect.y - maxSize / 2, right, getBottom(rect) + maxSize / 2)
      const error = shift === 0 ? 0 : getEdgeError(pair.oldLine)
      const shifts = Array.from({ length: 2 * error + 1 }, (_, index) => shift - error + index)
      return areas.flatMap((area) => {
        const part = area.y >= band.y && getBottom(area) <= getBottom(band) && getIntersection(area, band)
        if (!part || rejectedRects.some((rejected) => overlaps(rejected, part))) return []
        const pixels = Bitmap.fromDifference(oldFrame, newFrame, part, masks)
        return shifts.some((offset) => isShiftedBy(oldFrame, newFrame, pixels, offset)) ? [pixels] : []
      })
    })
  })
}

function isShiftedBy(oldFrame: Frame, newFrame: Frame, pixels: Bitmap, shift: number): boolean {
  const mismatches = pixels.filterPixels(
    (x, y) =>
      !isInterpolated(getColourAt(newFrame, x, y), oldFrame, x - shift, y) ||
      !isInterpolated(getColourAt(oldFrame, x, y), newFrame, x + shift, y),
  )
  return mismatches.countPixels() === 0
}

/** Returns whether `colour` can result from sampling `frame` less than one pixel to the left or right of `x`. */
function isInterpolated(colour: number, frame: Frame, x: number, y: number): boolean {
  if (x < 1 || x >= frame.width - 1) return false
  const neighbours = [x - 1, x, x + 1].map((column) => getColourAt(frame, column, y))
  return [0, 8, 16].every((bitOffset) => {
    const value = (colour >> bitOffset) & 0xff
    const values = neighbours.map((neighbour) => (neighbour >> bitOffset) & 0xff)
    return (
      value >= Math.min(...values) - CHANNEL_TOLERANCE && value <= Math.max(...values) + CHANNEL_TOLERANCE
    )
  })
}
