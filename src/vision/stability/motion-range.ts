import { PIXEL_BYTES, type Frame } from '../../core/frame.ts'
import {
  getArea,
  getBottom,
  rectFromEdges,
  growRect,
  getIntersection,
  getRight,
  getBounds,
  type Rect,
} from '../../core/geometry.ts'
import { Bitmap } from '../masks/bitmap.ts'
import { dilateBitmap } from '../masks/morphology.ts'

// Motion that does not repeat reaches pixels in a replay that it did not reach in the recording. These functions
// predict that range for three kinds of motion, and return undefined for any other kind.

const GLYPH_HEIGHT = { min: 6, max: 72 }
/** How far a word may extend from its changing glyphs, in glyph heights. `00:00:00.000` fits. */
const MAX_WORD_REACH = 10
/** The least gap between two words, in glyph heights. A narrow glyph, such as a colon, has wider side bearings. */
const WORD_GAP = { default: 0.36, narrowGlyph: 0.55 }
const NARROW_GLYPH_WIDTH = 0.4
/** The background within this distance of still content stays compared, so that an added glyph is detected. */
const CONTENT_MARGIN = { x: 12, y: 4 }

/** Outside the frame, this is -1. */
function getColour(frame: Frame, x: number, y: number): number {
  return x >= 0 && x < frame.width ? (frame.rows[y]?.readUInt32LE(x * PIXEL_BYTES) ?? -1) : -1
}

/** The most frequent colour of `rect`, outside `excluded`. */
function getDominantColour(frame: Frame, rect: Rect, excluded?: Bitmap): number {
  const counts = new Map<number, number>()
  let [dominant, maxCount] = [-1, 0]
  for (let y = rect.y; y < getBottom(rect); y++) {
    for (let x = rect.x; x < getRight(rect); x++) {
      if (excluded?.has(x, y)) continue
      const colour = getColour(frame, x, y)
      const count = (counts.get(colour) ?? 0) + 1
      counts.set(colour, count)
      if (count > maxCount) [dominant, maxCount] = [colour, count]
    }
  }
  return dominant
}

/** The most frequent colour just outside `bounds`. */
const getSurroundingColour = (frame: Frame, bounds: Rect) =>
  getDominantColour(frame, growRect(bounds, 2), Bitmap.fromMask(bounds))

const fillRect = (rect: Rect, frame: Frame) => Bitmap.fromMask(getIntersection(rect, getBounds(frame))!)

/** The share of columns that have a moved pixel in the middle third of the rows. It is near 0 for an outline. */
function getInteriorShare(moved: Bitmap): number {
  const { x, y, width, height } = moved.bounds
  const inset = Math.floor(height / 3)
  let columnCount = 0
  for (let column = x; column < x + width; column++) {
    let row = y + inset
    while (row < y + height - inset && !moved.has(column, row)) row++
    if (row < y + height - inset) columnCount++
  }
  return columnCount / width
}

/** `moved` and the background pixels next to it, which anti-aliasing at another phase may touch. */
export function addEdgePixels(moved: Bitmap, frame: Frame): Bitmap {
  const background = getSurroundingColour(frame, moved.bounds)
  return dilateBitmap(moved, 1, 1, getBounds(frame)).filterPixels(
    (x, y) => moved.has(x, y) || getColour(frame, x, y) === background,
  )
}

/** For the changing digits of a clock or a counter: the word that they belong to, since its other digits follow. */
export function findWordRange(moved: Bitmap, frame: Frame): Bitmap | undefined {
  const { bounds } = moved
  const { height } = bounds
  if (height < GLYPH_HEIGHT.min || height > GLYPH_HEIGHT.max || getInteriorShare(moved) < 0.4)
    return undefined
  const background = getSurroundingColour(frame, bounds)
  const isInk = (x: number, y: number) => getColour(frame, x, y) !== background
  const getColourShare = (colour: number) =>
    Bitmap.fromPredicate(bounds, (x, y) => getColour(frame, x, y) === colour).countPixels() / getArea(bounds)
  // Glyphs leave the background visible between their strokes. A video does not, and a pulsing button has its own.
  const dominant = getDominantColour(frame, bounds)
  const isButton = bounds.width > height && dominant !== background && getColourShare(dominant) > 0.65
  if (isButton || getColourShare(background) < 0.05) return undefined
  const margin = Math.ceil(height / 10)
  const [top, end] = [bounds.y - margin, getBottom(bounds) + margin]
  const hasInk = (x: number) =>
    Array.from({ length: end - top }, (_, row) => isInk(x, top + row)).includes(true)
  // Ink that crosses the line's top or bottom is a border or an icon.
  const isBorder = (x: number) => (isInk(x, top - 1) && isInk(x, top)) || (isInk(x, end - 1) && isInk(x, end))
  const findEdge = (start: number, step: number) => {
    const countColumns = (from: number, isIncluded: (x: number) => boolean) => {
      let count = 0
      while (count < MAX_WORD_REACH * height && isIncluded(from + count * step)) count++
      return count
    }
    const countGlyphColumns = (from: number) => countColumns(from, (x) => hasInk(x) && !isBorder(x))
    let edge = start + step * countGlyphColumns(start + step)
    let lastWidth = height
    while (Math.abs(edge - start) < MAX_WORD_REACH * height) {
      const gap = countColumns(edge + step, (x) => !hasInk(x))
      const width = countGlyphColumns(edge + step * (gap + 1))
      const isNarrow = Math.min(width, lastWidth) <= NARROW_GLYPH_WIDTH * height
      if (width === 0 || gap >= height * (isNarrow ? WORD_GAP.narrowGlyph : WORD_GAP.default))
        return edge + step * Math.min(gap, Math.ceil(height / 2))
      edge += step * (gap + width)
      lastWidth = width
    }
    return edge
  }
  return fillRect(
    rectFromEdges(findEdge(bounds.x, -1), top, findEdge(getRight(bounds) - 1, 1) + 1, end),
    frame,
  )
}

/**
 * For the strip that a progress bar swept: its track, which is the run of identical cross-sections on either side.
 * `periodExtents` are the extents of the motion in consecutive periods, and give its axis.
 */
export function findTrackRange(moved: Bitmap, periodExtents: Rect[], frame: Frame): Bitmap | undefined {
  const { bounds } = moved
  const isHorizontal = periodExtents.every(({ height }) => height >= bounds.height - 2)
  const isVertical = periodExtents.every(({ width }) => width >= bounds.width - 2)
  if (isHorizontal === isVertical || moved.countPixels() < 0.85 * getArea(bounds)) return undefined
  const transpose = (rect: Rect): Rect =>
    isHorizontal ? rect : { x: rect.y, y: rect.x, width: rect.height, height: rect.width }
  const strip = transpose(bounds)
  const screenLength = transpose(getBounds(frame)).width
  const getCrossSection = (position: number) =>
    Array.from({ length: strip.height + 4 }, (_, index) =>
      isHorizontal
        ? getColour(frame, position, strip.y - 2 + index)
        : getColour(frame, strip.y - 2 + index, position),
    )
  const countTrackLength = (start: number, step: number) => {
    const section = getCrossSection(start)
    // A track that has the colour of its surroundings has no visible end.
    const maxLength = new Set(section).size > 1 ? screenLength : strip.width
    const isTrack = (position: number) =>
      position >= 0 &&
      position < screenLength &&
      getCrossSection(position).every((colour, index) => colour === section[index])
    let length = 0
    while (length < maxLength && isTrack(start + length * step)) length++
    return length
  }
  const start = strip.x - countTrackLength(strip.x - 1, -1)
  const end = getRight(strip) + countTrackLength(getRight(strip), 1)
  return fillRect(transpose(rectFromEdges(start, strip.y, end, getBottom(strip))), frame)
}

/** For an object that crosses an area: the empty background between its paths. Still content stays compared. */
export function findOpenAreaRange(moved: Bitmap, frame: Frame): Bitmap | undefined {
  const shortSide = Math.min(moved.bounds.width, moved.bounds.height)
  if (!moved.intersects(Bitmap.fromMask(growRect(moved.bounds, -Math.floor(shortSide / 4))))) return undefined
  // Sparse paths may not have reached the limits of the object's area yet. A video has.
  const isSparse = moved.countPixels() < getArea(moved.bounds) / 2
  const bounds = getIntersection(
    growRect(moved.bounds, isSparse ? Math.floor(shortSide / 3) : 0),
    getBounds(frame),
  )!
  const background = getDominantColour(frame, bounds, moved)
  const content = Bitmap.fromPredicate(
    bounds,
    (x, y) => !moved.has(x, y) && getColour(frame, x, y) !== background,
  )
  const compared = dilateBitmap(content, CONTENT_MARGIN.x, CONTENT_MARGIN.y, bounds)
  return Bitmap.fromPredicate(bounds, (x, y) => moved.has(x, y) || !compared.has(x, y))
}
