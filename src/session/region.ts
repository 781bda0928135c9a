import * as v from 'valibot'
import { CuaError } from '../core/errors.ts'
import {
  getBottom,
  getBounds,
  getIntersection,
  getRight,
  rectFromEdges,
  type Rect,
  type Size,
} from '../core/geometry.ts'

const coordinate = v.pipe(v.number(), v.integer())
const length = v.pipe(coordinate, v.minValue(1))
const RegionSchema = v.object({ x: coordinate, y: coordinate, width: length, height: length })

/** Validates the `region` of `method`, and clips it to the screen. */
export function parseRegion(method: string, region: unknown, screen: Size): Rect | undefined {
  if (region === undefined) return undefined
  const result = v.safeParse(RegionSchema, region)
  if (!result.success)
    throw new CuaError(
      `The region of ${method} must be { x, y, width, height } in whole pixels, with a positive width and height.`,
    )
  const clipped = getIntersection(result.output, getBounds(screen))
  if (clipped) return clipped
  throw new CuaError(
    `The region of ${method}, ${JSON.stringify(result.output)}, is outside the ${screen.width}x${screen.height} screen.`,
  )
}

/** Returns up to four rectangles that cover all of `screen` except `region`. */
export function getOutsideRects(region: Rect, screen: Size): Rect[] {
  return [
    rectFromEdges(0, 0, screen.width, region.y),
    rectFromEdges(0, region.y, region.x, getBottom(region)),
    rectFromEdges(getRight(region), region.y, screen.width, getBottom(region)),
    rectFromEdges(0, getBottom(region), screen.width, screen.height),
  ].filter(({ width, height }) => width > 0 && height > 0)
}
