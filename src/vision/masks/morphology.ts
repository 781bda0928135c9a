import {
  getBottom,
  rectFromEdges,
  getIntersection,
  getRight,
  getUnion,
  type Rect,
} from '../../core/geometry.ts'
import { Bitmap } from './bitmap.ts'

/** Pixels in adjacent cells of this size are connected, so a component bridges gaps of 3 to 6 px. */
const CELL_SIZE = 4

/** Splits a bitmap into connected components, each with tight bounds. An outline and its interior stay separate. */
export function findComponents(bitmap: Bitmap): Bitmap[] {
  const { bounds } = bitmap
  // One empty column on the right keeps the neighbours of a cell from wrapping to another row.
  const columnCount = Math.ceil(bounds.width / CELL_SIZE) + 1
  const getCell = (x: number, y: number) =>
    Math.floor((y - bounds.y) / CELL_SIZE) * columnCount + Math.floor((x - bounds.x) / CELL_SIZE)
  const UNLABELLED = -1
  const labels = new Int32Array(columnCount * Math.ceil(bounds.height / CELL_SIZE))
  for (let y = bounds.y; y < getBottom(bounds); y++)
    for (let x = bounds.x; x < getRight(bounds); x++) if (bitmap.has(x, y)) labels[getCell(x, y)] = UNLABELLED
  const offsets = [-columnCount, 0, columnCount].flatMap((offset) => [offset - 1, offset, offset + 1])
  const components: Bitmap[] = []
  for (let seed = labels.indexOf(UNLABELLED); seed >= 0; seed = labels.indexOf(UNLABELLED, seed)) {
    const label = (labels[seed] = components.length + 1)
    let extent: Rect | undefined
    for (let stack = [seed], cell = stack.pop(); cell !== undefined; cell = stack.pop()) {
      const x = bounds.x + (cell % columnCount) * CELL_SIZE
      const y = bounds.y + Math.floor(cell / columnCount) * CELL_SIZE
      const cellRect = { x, y, width: CELL_SIZE, height: CELL_SIZE }
      extent = getUnion(extent ?? cellRect, cellRect)
      for (const offset of offsets) {
        if (labels[cell + offset] !== UNLABELLED) continue
        labels[cell + offset] = label
        stack.push(cell + offset)
      }
    }
    components.push(
      trimBitmap(
        Bitmap.fromPredicate(extent!, (x, y) => bitmap.has(x, y) && labels[getCell(x, y)] === label),
      )!,
    )
  }
  return components
}

/** The same pixels with tight bounds, or undefined if there are none. */
export function trimBitmap(bitmap: Bitmap): Bitmap | undefined {
  const extent = bitmap.getExtent()
  return extent && Bitmap.fromPredicate(extent, (x, y) => bitmap.has(x, y))
}

/** Adds every pixel of `clip` that is within `radiusX` columns and `radiusY` rows of a set pixel. */
export function dilateBitmap(bitmap: Bitmap, radiusX: number, radiusY: number, clip: Rect): Bitmap {
  const { x, y } = bitmap.bounds
  const grown = rectFromEdges(
    x - radiusX,
    y - radiusY,
    getRight(bitmap.bounds) + radiusX,
    getBottom(bitmap.bounds) + radiusY,
  )
  const bounds = getIntersection(grown, clip)!
  const dilateAxis = (source: Bitmap, radius: number, stepX: number, stepY: number) =>
    Bitmap.fromPredicate(bounds, (column, row) => {
      for (let offset = -radius; offset <= radius; offset++)
        if (source.has(column + offset * stepX, row + offset * stepY)) return true
      return false
    })
  return dilateAxis(dilateAxis(bitmap, radiusX, 1, 0), radiusY, 0, 1)
}
