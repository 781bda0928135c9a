import { findChanges } from '../../core/changes.ts'
import { getColours, cropFrame, type Frame } from '../../core/frame.ts'
import { getArea, getBottom, rectFromEdges, getRight } from '../../core/geometry.ts'

/** The maximum size of a window's title bar and borders, in pixels. */
const DECORATION_SIZE = { top: 40, other: 8 }

/** Whether nothing has changed since `before`, or the largest change is a window whose client area has a single colour. */
export function isBlankWindow(before: Frame, frame: Frame): boolean {
  const [window] = findChanges(before, frame, 8).areas.toSorted((a, b) => getArea(b) - getArea(a))
  // An undecorated window without a background is invisible until its first paint.
  if (!window) return true
  const clientArea = rectFromEdges(
    window.x + DECORATION_SIZE.other,
    window.y + DECORATION_SIZE.top,
    getRight(window) - DECORATION_SIZE.other,
    getBottom(window) - DECORATION_SIZE.other,
  )
  if (clientArea.width <= 0 || clientArea.height < DECORATION_SIZE.top) return false
  const pixels = getColours(cropFrame(frame, clientArea))
  return pixels.every((colour) => colour === pixels[0])
}
