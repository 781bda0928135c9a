export interface Point {
  x: number
  y: number
}

export interface Size {
  width: number
  height: number
}

export interface Rect extends Point, Size {}

export const getRight = (rect: Rect): number => rect.x + rect.width
export const getBottom = (rect: Rect): number => rect.y + rect.height
export const getArea = (size: Size): number => size.width * size.height

/** Copies only the `Rect` fields of an object. */
export const toRect = ({ x, y, width, height }: Rect): Rect => ({ x, y, width, height })

export const getBounds = ({ width, height }: Size): Rect => ({ x: 0, y: 0, width, height })

export function rectFromEdges(x: number, y: number, xEnd: number, yEnd: number): Rect {
  return { x, y, width: xEnd - x, height: yEnd - y }
}

export function getUnion(a: Rect, b: Rect): Rect {
  return rectFromEdges(
    Math.min(a.x, b.x),
    Math.min(a.y, b.y),
    Math.max(getRight(a), getRight(b)),
    Math.max(getBottom(a), getBottom(b)),
  )
}

export function getIntersection(a: Rect, b: Rect): Rect | undefined {
  const intersection = rectFromEdges(
    Math.max(a.x, b.x),
    Math.max(a.y, b.y),
    Math.min(getRight(a), getRight(b)),
    Math.min(getBottom(a), getBottom(b)),
  )
  return intersection.width > 0 && intersection.height > 0 ? intersection : undefined
}

export function overlaps(a: Rect, b: Rect): boolean {
  return a.x < getRight(b) && b.x < getRight(a) && a.y < getBottom(b) && b.y < getBottom(a)
}

export function encloses(outer: Rect, inner: Rect): boolean {
  return (
    outer.x <= inner.x &&
    outer.y <= inner.y &&
    getRight(outer) >= getRight(inner) &&
    getBottom(outer) >= getBottom(inner)
  )
}

export function contains(rect: Rect, { x, y }: Point): boolean {
  return encloses(rect, { x, y, width: 1, height: 1 })
}

export function growRect(rect: Rect, margin: number): Rect {
  return rectFromEdges(rect.x - margin, rect.y - margin, getRight(rect) + margin, getBottom(rect) + margin)
}

export function isSameSize(a: Size, b: Size): boolean {
  return a.width === b.width && a.height === b.height
}

export function isSameRect(a: Rect, b: Rect): boolean {
  return a.x === b.x && a.y === b.y && isSameSize(a, b)
}

/** Adds a rectangle to a list, joining it with all that lie within `gap` pixels of it. */
export function mergeRectInto(clusters: Rect[], rect: Rect, gap: number): void {
  for (let index = clusters.length - 1; index >= 0; index--) {
    const other = clusters[index]!
    if (!overlaps(growRect(rect, gap), other)) continue
    rect = getUnion(rect, other)
    clusters.splice(index, 1)
    index = clusters.length
  }
  clusters.push(rect)
}

/** Joins rectangles until no two lie within `gap` pixels of each other. */
export function clusterRects(rects: Iterable<Rect>, gap: number): Rect[] {
  const clusters: Rect[] = []
  for (const rect of rects) mergeRectInto(clusters, toRect(rect), gap)
  return clusters
}
