import { cropFrame, getColours, isSameArea, type Frame } from '../../core/frame.ts'
import { getBottom, getRight, rectFromEdges, type Rect } from '../../core/geometry.ts'

/** A narrower remainder, in pixels, may be equal by chance. */
const MIN_VISIBLE_SIZE = 3

/**
 * Returns the parts of the text at `rect` of `frame` that remain visible in `laterFrame`, where a window or a menu
 * covers the rest. Each part is a strip along one edge of `rect`.
 */
export function findVisibleParts(frame: Frame, laterFrame: Frame, rect: Rect): Rect[] {
  if (isSameArea(frame, laterFrame, rect)) return []
  const [left, top, right, bottom] = [rect.x, rect.y, getRight(rect), getBottom(rect)]
  const stripBuilders = [
    (size: number) => rectFromEdges(left, top, Math.min(right, left + size), bottom),
    (size: number) => rectFromEdges(Math.max(left, right - size), top, right, bottom),
    (size: number) => rectFromEdges(left, top, right, Math.min(bottom, top + size)),
    (size: number) => rectFromEdges(left, Math.max(top, bottom - size), right, bottom),
  ]
  return stripBuilders.flatMap((buildStrip) => {
    let size = 0
    // This ends, because the largest strip is `rect`, which differs.
    while (isSameArea(frame, laterFrame, buildStrip(size + 1))) size++
    const hasInk =
      size >= MIN_VISIBLE_SIZE && new Set(getColours(cropFrame(frame, buildStrip(size)))).size > 1
    return hasInk ? [buildStrip(size)] : []
  })
}
