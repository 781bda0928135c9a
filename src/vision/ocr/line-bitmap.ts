import { rectFromEdges, getRight, type Rect, type Size } from '../../core/geometry.ts'
import { getColorDistance, type ColorImage } from './regions.ts'
import type { Segment } from './segment.ts'
import { createCoverageSolver } from './text-shadow.ts'

/** Values up to this are gradient or dithering. */
const NOISE_LEVEL = 14

/** A line's contrast against its background, from 0 to 255 per pixel, so that light and dark themes are alike. */
export interface LineBitmap extends Size {
  values: Uint8Array
}

export function extractBitmap(image: ColorImage, { rect, components }: Segment): LineBitmap {
  const { width, height } = rect
  const values = new Uint8Array(width * height)
  for (const { runs, backgroundColor } of components) {
    const offsets: number[] = []
    const colors: number[] = []
    for (let index = 0; index < runs.length; index += 3) {
      const row = runs[index]!
      for (let x = runs[index + 1]!; x < runs[index + 2]!; x++) {
        offsets.push((row - rect.y) * width + x - rect.x)
        colors.push(image.pixels[row * image.width + x]!)
      }
    }
    const getContrast = (color: number) => getColorDistance(color, backgroundColor)
    const textColor = colors.reduce((a, b) => (getContrast(b) > getContrast(a) ? b : a))
    const textContrast = getContrast(textColor)
    // A text shadow is further from the text's colour than the background is.
    const isShadow = (color: number, margin = 0) => getColorDistance(color, textColor) > textContrast + margin
    const hasShadow = colors.some((color) => isShadow(color, NOISE_LEVEL))
    const getCoverage = hasShadow ? createCoverageSolver(textColor, backgroundColor) : undefined
    for (const [index, color] of colors.entries()) {
      if (getCoverage) values[offsets[index]!] = Math.round(getCoverage(color) * textContrast)
      else values[offsets[index]!] = isShadow(color) ? 0 : getContrast(color)
    }
  }
  return { width, height, values }
}

/** Returns the bounds of the foreground between columns `start` and `end`, which must contain some. */
function findForegroundBounds({ width, height, values }: LineBitmap, start: number, end: number): Rect {
  const hasForeground = (y: number) =>
    values.subarray(y * width + start, y * width + end).some((value) => value > NOISE_LEVEL)
  let top = 0
  let bottom = height
  while (top < bottom - 1 && !hasForeground(top)) top++
  while (bottom > top + 1 && !hasForeground(bottom - 1)) bottom--
  return rectFromEdges(start, top, end, bottom)
}

/** Splits the foreground at every `minGap` or more empty columns, and at the edges of each of `separate`. */
export function findClusters(bitmap: LineBitmap, minGap: number, separate: Rect[] = []): Rect[] {
  const { width, height, values } = bitmap
  const ranges: [number, number][] = []
  for (let x = 0; x < width; x++) {
    let y = 0
    while (y < height && values[y * width + x]! <= NOISE_LEVEL) y++
    if (y === height) continue
    const last = ranges.at(-1)
    if (last && x - last[1] < minGap && !separate.some((rect) => rect.x === x || getRight(rect) === last[1]))
      last[1] = x + 1
    else ranges.push([x, x + 1])
  }
  return ranges.map(([start, end]) => findForegroundBounds(bitmap, start, end))
}

/** Returns `reduce` over the values of each row of `rect`. */
export function reduceRows(
  { width, values }: LineBitmap,
  rect: Rect,
  reduce: (accumulator: number, value: number) => number,
): number[] {
  return Array.from({ length: rect.height }, (_, row) => {
    const start = (rect.y + row) * width + rect.x
    return values.subarray(start, start + rect.width).reduce(reduce, 0)
  })
}

export const getRowMaxima = (bitmap: LineBitmap, rect: Rect): number[] =>
  reduceRows(bitmap, rect, (maximum, value) => Math.max(maximum, value))

/** Returns the rows that can be the first one below the baseline of `rect`, the most probable first. */
export function findBaselines(bitmap: LineBitmap, rect: Rect): number[] {
  const sums = reduceRows(bitmap, rect, (sum, value) => sum + value)
  const drops = sums
    .map((sum, row) => ({ row: row + 1, drop: sum - (sums[row + 1] ?? 0) }))
    .filter(({ row }) => row >= 0.6 * rect.height)
    .sort((a, b) => b.drop - a.drop)
  return drops
    .filter(({ drop }) => drop >= 0.3 * drops[0]!.drop)
    .slice(0, 3)
    .map(({ row }) => rect.y + row)
}
