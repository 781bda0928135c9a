import { getColours, type Frame } from '../../core/frame.ts'
import { getBottom, growRect, mergeRectInto, getRight, type Rect, type Size } from '../../core/geometry.ts'

// Finds and compares text segments by shape, without OCR. An icon is treated as a text segment.

/** Neighbouring pixels that differ this much in brightness have an edge between them. */
const EDGE_CONTRAST = 36
/** A straight edge of this length is a border or a rule, and no part of a letter. */
const MIN_BORDER_LENGTH = 22
/** Words this close form one phrase. */
const WORD_GAP = 12
/** Rows of edges are widened by this, so that they join further sideways than up and down. */
const HORIZONTAL_PADDING = 5
const TEXT = { minWidth: 4, minHeight: 6, maxHeight: 48, minEdges: 24 }
/** Phrases are compared in strips about as wide as a letter, so that one other letter tells them apart. */
const STRIP_WIDTH = 6
/** The share of a strip's ink that may differ. Redrawing a letter stays below it, and another letter does not. */
const MAX_ERROR = 0.045
const SHIFTS = [0, ...[0.25, 0.5, 0.75, 1, 1.25, 1.5].flatMap((shift) => [shift, -shift])]
const MARGIN = 2

/** The brightness of each pixel of a frame. */
export interface GreyImage extends Size {
  data: Uint8Array
}

export function toGreyImage({ width, height, rows }: Frame): GreyImage {
  const data = new Uint8Array(width * height)
  for (const [y, row] of rows.entries()) {
    const pixels = getColours(row)
    for (let x = 0; x < width; x++) {
      const pixel = pixels[x]!
      data[y * width + x] =
        (77 * ((pixel >> 16) & 0xff) + 150 * ((pixel >> 8) & 0xff) + 29 * (pixel & 0xff)) >> 8
    }
  }
  return { width, height, data }
}

/** The phrases on a screen: clusters of edges that are not straight lines. */
export function findTexts(grey: GreyImage): Rect[] {
  const { width, height } = grey
  const edges = new Uint8Array(width * height)
  for (let y = 1; y < height; y++)
    markEdges(grey, edges, { from: y * width, count: width, along: 1, across: width })
  for (let x = 1; x < width; x++) markEdges(grey, edges, { from: x, count: height, along: width, across: 1 })
  const closed: Rect[] = []
  let open: Rect[] = []
  for (let y = 0; y < height; y++) {
    const row = edges.subarray(y * width, (y + 1) * width)
    for (let x = row.indexOf(1); x >= 0;) {
      const start = x
      let last = x
      for (; x >= 0 && x - last <= WORD_GAP; x = row.indexOf(1, x + 1)) last = x
      mergeRectInto(
        open,
        { x: start - HORIZONTAL_PADDING, y, width: last - start + 1 + 2 * HORIZONTAL_PADDING, height: 1 },
        2,
      )
    }
    closed.push(...open.filter((rect) => getBottom(rect) < y - 1))
    open = open.filter((rect) => getBottom(rect) >= y - 1)
  }
  return [...closed, ...open]
    .map((rect) => ({ ...rect, x: rect.x + HORIZONTAL_PADDING, width: rect.width - 2 * HORIZONTAL_PADDING }))
    .filter((rect) => isText(rect, edges, width))
}

/** Marks the short edges along one row or column. */
function markEdges(
  { data }: GreyImage,
  edges: Uint8Array,
  { from, count, along, across }: Record<'from' | 'count' | 'along' | 'across', number>,
): void {
  let run = 0
  for (let index = 0, at = from; index <= count; index++, at += along) {
    if (index < count && Math.abs(data[at]! - data[at - across]!) >= EDGE_CONTRAST) run++
    else if (run >= MIN_BORDER_LENGTH) run = 0
    else for (; run > 0; run--) edges[at - run * along] = 1
  }
}

function isText(rect: Rect, edges: Uint8Array, stride: number): boolean {
  if (rect.width < TEXT.minWidth || rect.height < TEXT.minHeight || rect.height > TEXT.maxHeight) return false
  let count = 0
  for (let y = rect.y; y < getBottom(rect); y++)
    for (let x = rect.x; x < getRight(rect); x++) count += edges[y * stride + x]!
  return count >= TEXT.minEdges
}

/** Whether two phrases have the same shape, regardless of colour and subpixel position. */
export function isSameText(a: GreyImage, rectA: Rect, b: GreyImage, rectB: Rect): boolean {
  if (Math.abs(rectA.width - rectB.width) > 2 || Math.abs(rectA.height - rectB.height) > 1) return false
  const size = { width: Math.max(rectA.width, rectB.width), height: Math.max(rectA.height, rectB.height) }
  const first = extractInk(a, growRect({ ...rectA, ...size }, MARGIN))
  return [0, -1, 1].some((offsetY) => {
    const second = extractInk(b, growRect({ x: rectB.x, y: rectB.y + offsetY, ...size }, MARGIN))
    for (let x = 0; x < first.width - STRIP_WIDTH / 2; x += STRIP_WIDTH / 2)
      if (!SHIFTS.some((shift) => measureStripError(first, second, x, shift) <= MAX_ERROR)) return false
    return true
  })
}

interface Ink extends Size {
  data: Float32Array
}

/** How far each pixel is from the background, slightly blurred sideways, and scaled to a mean square of 1. */
function extractInk(grey: GreyImage, { x, y, width, height }: Rect): Ink {
  const clamp = (value: number, end: number) => Math.max(0, Math.min(end - 1, value))
  const at = (dx: number, dy: number) =>
    grey.data[clamp(y + dy, grey.height) * grey.width + clamp(x + dx, grey.width)]!
  const borderPixels = Array.from({ length: width }, (_, dx) => [at(dx, 0), at(dx, height - 1)]).flat()
  const background = borderPixels.toSorted((one, other) => one - other)[width]!
  const data = new Float32Array(width * height).map((_, index) => {
    const [dx, dy] = [index % width, Math.floor(index / width)]
    return Math.abs(at(dx - 1, dy) + 2 * at(dx, dy) + at(dx + 1, dy) - 4 * background)
  })
  const scale = Math.sqrt(data.reduce((sum, value) => sum + value * value, 0) / data.length) || 1
  return { width, height, data: data.map((value) => value / scale) }
}

function measureStripError(first: Ink, second: Ink, from: number, shift: number): number {
  const { width, height } = first
  const integerShift = Math.floor(shift)
  const fraction = shift - integerShift
  let error = 0
  // A strip that is nearly blank has too little ink to measure against.
  let ink = (STRIP_WIDTH * height) / 2
  for (let y = 0; y < height; y++) {
    const sample = (x: number) => (x >= 0 && x < width ? second.data[y * width + x]! : 0)
    for (let x = from; x < Math.min(width, from + STRIP_WIDTH); x++) {
      const one = first.data[y * width + x]!
      const other = (1 - fraction) * sample(x + integerShift) + fraction * sample(x + integerShift + 1)
      error += (one - other) ** 2
      ink += one * one + other * other
    }
  }
  return error / ink
}
