import { getUnmaskedSpans } from '../core/changes.ts'
import type { ScreenDivergence } from '../core/divergence.ts'
import { getColours, type Frame } from '../core/frame.ts'
import { getBottom, getRight, isSameSize, type Rect } from '../core/geometry.ts'
import type { Mask } from '../core/mask.ts'
import { areFramesEqual, findDifference, getExcludedAreas, type Expectation } from './compare.ts'
import { measureContrast } from './masks/widen.ts'

/** The largest difference of a colour channel, of 255, that rounding in a renderer explains. */
const MAX_ROUNDING_LEVELS = 2

/** Classifies the difference of `actual` from `expected`. `previousFrame` is the screen before the last input. */
export function diagnosePixels(
  actual: Frame,
  expected: Expectation,
  previousFrame: Frame | undefined,
): ScreenDivergence['diagnosis'] {
  const { areas } = findDifference(actual, expected)
  const masks = getExcludedAreas(actual, expected)
  if (areas.length === 0) return undefined
  if (areas.every((area) => differsByRounding(actual, expected.frame, masks, area))) return 'rounding'
  const isUnchanged = (area: Rect) =>
    previousFrame && isSameSize(actual, previousFrame) && areFramesEqual(actual, previousFrame, masks, area)
  return areas.every(isUnchanged) ? 'no-reaction' : undefined
}

function differsByRounding(a: Frame, b: Frame, masks: readonly Mask[], area: Rect): boolean {
  for (let y = area.y; y < getBottom(area); y++) {
    const [rowA, rowB] = [getColours(a.rows[y]!), getColours(b.rows[y]!)]
    for (const [start, end] of getUnmaskedSpans(masks, y, getRight(area)))
      for (let x = Math.max(start, area.x); x < end; x++)
        if (measureContrast(rowA[x]!, rowB[x]!) > MAX_ROUNDING_LEVELS) return false
  }
  return true
}
