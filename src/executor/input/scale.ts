import { mapPoints, type Action } from '../../core/action.ts'
import { ToolError } from '../../core/errors.ts'
import { rectFromEdges, type Point, type Rect, type Size } from '../../core/geometry.ts'

// Claude sees a large screen scaled down to a view, and gives its coordinates in that.

const MAX_ZOOM = 4

/** Maps the first and the last pixel onto each other, so that every corner can be reached. */
export function scalePoint({ x, y }: Point, from: Size, to: Size): Point {
  const scaleAxis = (value: number, fromLength: number, toLength: number) =>
    Math.min(toLength - 1, Math.round((value * (toLength - 1)) / Math.max(1, fromLength - 1)))
  return { x: scaleAxis(x, from.width, to.width), y: scaleAxis(y, from.height, to.height) }
}

/** An action in the view's pixels, in the screen's. */
export function scaleToScreen(action: Action, view: Size, screen: Size): Action {
  const scaled = mapPoints(action, (x, y) => {
    if (x > view.width || y > view.height)
      throw new ToolError(`(${x}, ${y}) is outside the screen, which is ${view.width}x${view.height}.`)
    // A region's numbers are edges between pixels.
    if (action.action === 'zoom')
      return [Math.round((x * screen.width) / view.width), Math.round((y * screen.height) / view.height)]
    const point = scalePoint({ x, y }, view, screen)
    return [point.x, point.y]
  })
  if (
    scaled.action === 'zoom' &&
    (scaled.region[2] <= scaled.region[0] || scaled.region[3] <= scaled.region[1])
  ) {
    throw new ToolError(
      'The region is empty. Give [x0, y0, x1, y1], from the top left corner to the bottom right one.',
    )
  }
  return scaled
}

/** The area that a zoom shows, and the size of its image. */
export function getZoomGeometry(region: [number, number, number, number], view: Size): [Rect, Size] {
  const rect = rectFromEdges(...region)
  const factor = Math.min(view.width / rect.width, view.height / rect.height, MAX_ZOOM)
  return [
    rect,
    {
      width: Math.max(1, Math.floor(rect.width * factor)),
      height: Math.max(1, Math.floor(rect.height * factor)),
    },
  ]
}
