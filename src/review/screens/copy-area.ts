import { applyPatch, cropFrame, type Frame } from '../../core/frame.ts'
import { getBounds, getIntersection, type Rect } from '../../core/geometry.ts'

/** Returns `target` with the pixels of `source` in `area`. Both frames have one size. */
export function copyArea(source: Frame, target: Frame, area: Rect): Frame {
  const clipped = getIntersection(area, getBounds(target))
  return clipped ? applyPatch(target, clipped, cropFrame(source, clipped)) : target
}
