import { getBottom, getIntersection, getBounds, type Rect, type Size } from './geometry.ts'

/**
 * An image of the screen, in the X server's own format: blue, green, red and a zero byte a pixel.
 *
 * A frame never changes, and shares its unchanged rows with the frame that it was made from. So keeping one
 * costs only the rows that differ, and comparing two skips the rows that they share.
 */
export interface Frame extends Size {
  readonly rows: Buffer[]
}

export const PIXEL_BYTES = 4

/** A row prevents garbage collection of its whole slab, so slabs are small. */
const ROWS_PER_SLAB = 8

export function createBlankFrame({ width, height }: Size): Frame {
  const black = Buffer.alloc(width * PIXEL_BYTES)
  return { width, height, rows: Array.from({ length: height }, () => black) }
}

/**
 * Returns `frame` with `pixels` drawn at `rect`, or `frame` itself if no pixel changes. A resulting row that equals
 * the row of `expectedFrame` is shared with it, which avoids a copy and a later comparison.
 */
export function applyPatch(frame: Frame, rect: Rect, pixels: Buffer, expectedFrame?: Frame): Frame {
  const rowBytes = frame.width * PIXEL_BYTES
  const start = rect.x * PIXEL_BYTES
  const length = rect.width * PIXEL_BYTES
  const end = start + length
  let rows: Buffer[] | undefined
  let slab: Buffer | undefined
  for (let y = rect.y, from = 0; y < getBottom(rect); y++, from += length) {
    const oldRow = frame.rows[y]!
    if (oldRow.compare(pixels, from, from + length, start, end) === 0) continue
    rows ??= frame.rows.slice()
    const expectedRow = expectedFrame?.rows[y]
    if (
      expectedRow?.compare(pixels, from, from + length, start, end) === 0 &&
      expectedRow.compare(oldRow, 0, start, 0, start) === 0 &&
      expectedRow.compare(oldRow, end, rowBytes, end, rowBytes) === 0
    ) {
      rows[y] = expectedRow
      continue
    }
    if (!slab?.length) slab = Buffer.allocUnsafeSlow(rowBytes * Math.min(ROWS_PER_SLAB, getBottom(rect) - y))
    const row = slab.subarray(0, rowBytes)
    slab = slab.subarray(rowBytes)
    if (length < rowBytes) row.set(oldRow)
    pixels.copy(row, start, from, from + length)
    rows[y] = row
  }
  return rows ? { width: frame.width, height: frame.height, rows } : frame
}

/** The pixels of an area, row after row. */
export function cropFrame(frame: Frame, rect: Rect = getBounds(frame)): Buffer {
  const start = rect.x * PIXEL_BYTES
  const length = rect.width * PIXEL_BYTES
  const pixels = Buffer.allocUnsafeSlow(length * rect.height)
  for (let y = 0; y < rect.height; y++)
    frame.rows[rect.y + y]!.copy(pixels, y * length, start, start + length)
  return pixels
}

/** The frame with an area painted in one colour, given as 0xRRGGBB. */
export function fillRect(frame: Frame, rect: Rect, colour: number): Frame {
  const clipped = getIntersection(rect, getBounds(frame))
  if (!clipped) return frame
  return applyPatch(
    frame,
    clipped,
    Buffer.from(new Uint32Array(clipped.width * clipped.height).fill(colour).buffer),
  )
}

/** A row or a crop as one 0xRRGGBB number a pixel. */
export function getColours(pixels: Buffer): Uint32Array {
  return new Uint32Array(pixels.buffer, pixels.byteOffset, pixels.length / PIXEL_BYTES)
}

export function isSameArea(a: Frame, b: Frame, rect: Rect): boolean {
  const start = rect.x * PIXEL_BYTES
  const end = start + rect.width * PIXEL_BYTES
  for (let y = rect.y; y < getBottom(rect); y++) {
    const row = a.rows[y]!
    if (row !== b.rows[y] && row.compare(b.rows[y]!, start, end, start, end) !== 0) return false
  }
  return true
}

/** Whether row `y` is equal in two frames of one size. If so, `a` shares `b`'s buffer, so the next call is O(1). */
export function isSameRow(a: Frame, b: Frame, y: number): boolean {
  const row = b.rows[y]!
  if (a.rows[y] !== row && !a.rows[y]!.equals(row)) return false
  a.rows[y] = row
  return true
}
