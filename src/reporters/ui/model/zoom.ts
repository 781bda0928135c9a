import { getArea, getUnion, getBounds, type Rect, type Size } from '../../../core/geometry.ts'

/** In screen pixels. It enlarges a character about four times and includes the adjacent words. */
const MIN_VIEWPORT_SIZE = { width: 168, height: 56 }
const MARGIN = 20

/** A padded viewport around `target`, clamped to `screen`. A `factor` above 1 zooms in. */
export function getCloseUpViewport(target: Rect, screen: Size, factor = 1): Rect {
  const paddedHeight = Math.max(target.height + 2 * MARGIN, MIN_VIEWPORT_SIZE.height)
  const minWidth = Math.max(target.width + 2 * MARGIN, MIN_VIEWPORT_SIZE.width, paddedHeight * 1.6)
  const minHeight = Math.max(paddedHeight, minWidth / 3)
  const width = clamp(Math.round(Math.min(minWidth, screen.width) / factor), 1, screen.width)
  const height = clamp(Math.round(Math.min(minHeight, screen.height) / factor), 1, screen.height)
  return {
    x: clamp(Math.round(target.x + (target.width - width) / 2), 0, screen.width - width),
    y: clamp(Math.round(target.y + (target.height - height) / 2), 0, screen.height - height),
    width,
    height,
  }
}

/** The union of `areas` if its viewport is at most a third of the screen width, else `areas`, largest first. */
export function getCloseUpTargets(areas: Rect[], screen: Size): Rect[] {
  if (areas.length < 2) return areas
  const union = areas.reduce(getUnion)
  const largestFirst = areas.toSorted((a, b) => getArea(b) - getArea(a))
  return getCloseUpViewport(union, screen).width <= getBounds(screen).width / 3 ? [union] : largestFirst
}

export function clamp(value: number, min: number, max: number): number {
  return Math.max(min, Math.min(max, value))
}
