import type { Frame } from '../../core/frame.ts'
import { contains, isSameRect, getBounds, type Point } from '../../core/geometry.ts'
import { Scene } from './scene.ts'

/** Points within this distance are on the same control, unless an edge separates them. */
const MAX_POINT_DISTANCE = 4
/** A box this narrow is a check box or a radio button, and its label is part of it. */
const MAX_CHECKBOX_WIDTH = 32

/** Whether two clicks on one screen would reach the same control. */
export function isSameControl(frame: Frame, a: Point, b: Point): boolean {
  if (!contains(getBounds(frame), a) || !contains(getBounds(frame), b)) return false
  const scene = new Scene(frame, [])
  const [first, second] = [scene.getTargetAt(a), scene.getTargetAt(b)]
  const [firstLabel, secondLabel] = [first, second].map(
    ({ own, surface, right }) => (surface.width <= MAX_CHECKBOX_WIDTH ? right : undefined) ?? own,
  )
  const sharesSurface = contains(first.surface, b) || contains(second.surface, a)
  if (sharesSurface && Math.hypot(a.x - b.x, a.y - b.y) <= MAX_POINT_DISTANCE) return true
  if (firstLabel || secondLabel)
    return firstLabel === secondLabel && (first.isControl === second.isControl || !first.own !== !second.own)
  // Rounded corners make a control's extent depend on where it is measured from.
  return first.isControl && second.isControl ? sharesSurface : isSameRect(first.surface, second.surface)
}
