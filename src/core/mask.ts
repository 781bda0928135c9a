import type { Rect } from './geometry.ts'

/** A set of pixels that is excluded from comparison, with its bounding box. */
export interface Mask extends Rect {
  /**
   * The masked pixels of the bounding box, run-length encoded. If absent, the whole box is masked.
   *
   * Bands of identical rows are separated by spaces, from the top. A band is `rowCount:` followed by alternating
   * counts of compared and masked pixels, from the left. A 10x5 outline is `1:0,10 3:0,1,8,1 1:0,10`.
   */
  pixels?: string
}

/** The columns `[start, end)` of one row, in screen coordinates. */
export type Span = [start: number, end: number]

/** Consecutive rows that have the same spans. */
interface Band {
  y: number
  height: number
  spans: Span[]
}

const decodedRows = new WeakMap<Mask, Span[][]>()

/** Encodes the sorted, disjoint spans of each row of `bounds`. */
export function encodeMask({ x, y, width, height }: Rect, getSpans: (y: number) => Span[]): Mask {
  const bands: { rowCount: number; runs: string }[] = []
  for (let row = y; row < y + height; row++) {
    const runs = getSpans(row)
      .flat()
      .map((edge, index, edges) => edge - (edges[index - 1] ?? x))
      .join(',')
    const lastBand = bands.at(-1)
    if (lastBand?.runs === runs) lastBand.rowCount++
    else bands.push({ rowCount: 1, runs })
  }
  return { x, y, width, height, pixels: bands.map(({ rowCount, runs }) => `${rowCount}:${runs}`).join(' ') }
}

export function encodeSolidMask(rect: Rect): Mask {
  return encodeMask(rect, () => [[rect.x, rect.x + rect.width]])
}

function decodeBands(mask: Mask): Band[] {
  let y = mask.y
  return (mask.pixels ?? `${mask.height}:0,${mask.width}`).split(' ').map((text) => {
    const [rowCount, runs] = text.split(':')
    const lengths = runs ? runs.split(',').map(Number) : []
    const band: Band = { y, height: Number(rowCount), spans: [] }
    for (let index = 0, x = mask.x; index < lengths.length; index += 2) {
      const start = x + lengths[index]!
      x = start + lengths[index + 1]!
      band.spans.push([start, x])
    }
    y += band.height
    return band
  })
}

/** Whether `mask.pixels` is well formed, has `mask.height` rows and stays within `mask.width`. */
export function isValidMask(mask: Mask): boolean {
  if (mask.pixels === undefined) return true
  const isWellFormed = (band: string) => /^[1-9]\d*:[\d,]*$/.test(band) && !/[:,],|,$/.test(band)
  if (!mask.pixels.split(' ').every(isWellFormed)) return false
  const bands = decodeBands(mask)
  return (
    bands.reduce((sum, { height }) => sum + height, 0) === mask.height &&
    // An odd number of runs decodes to an end of NaN, which fails this comparison.
    bands.every(({ spans }) => spans.every(([, end]) => end <= mask.x + mask.width))
  )
}

/** The masked spans of screen row `y`. A mask is decoded once, at its first use. */
export function getMaskSpans(mask: Mask, y: number): readonly Span[] {
  if (y < mask.y || y >= mask.y + mask.height) return []
  if (mask.pixels === undefined) return [[mask.x, mask.x + mask.width]]
  let rows = decodedRows.get(mask)
  if (!rows) {
    rows = decodeBands(mask).flatMap(({ height, spans }) => Array.from({ length: height }, () => spans))
    decodedRows.set(mask, rows)
  }
  return rows[y - mask.y]!
}

/** Disjoint rectangles whose union is the mask. */
export function getMaskRects(mask: Mask): Rect[] {
  return decodeBands(mask).flatMap(({ y, height, spans }) =>
    spans.map(([start, end]) => ({ x: start, y, width: end - start, height })),
  )
}

export function countMaskPixels(mask: Mask): number {
  return getMaskRects(mask).reduce((sum, { width, height }) => sum + width * height, 0)
}

/** Whether a stored motion mask is a format 1 bounding box, which also hides any still content inside it. */
export function isBoundingBoxMask(mask: Mask): boolean {
  return mask.pixels === undefined
}
