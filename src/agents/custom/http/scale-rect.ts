import { getBottom, getRight, rectFromEdges, type Rect, type Size } from '../../../core/geometry.ts'

/** How far scaling and JPEG's blocks spread a change, in pixels. */
const RESAMPLING_MARGIN_PX = 16

/** Maps `rect` from an image of size `from` to a resampled copy of size `to`. */
export function scaleRect(rect: Rect, from: Size, to: Size): Rect {
  const x = (value: number, margin: number) =>
    Math.max(0, Math.round((value * to.width) / from.width) + margin)
  const y = (value: number, margin: number) =>
    Math.max(0, Math.round((value * to.height) / from.height) + margin)
  return rectFromEdges(
    x(rect.x, -RESAMPLING_MARGIN_PX),
    y(rect.y, -RESAMPLING_MARGIN_PX),
    x(getRight(rect), RESAMPLING_MARGIN_PX),
    y(getBottom(rect), RESAMPLING_MARGIN_PX),
  )
}
