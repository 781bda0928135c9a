import { getColours, type Frame } from '../../core/frame.ts'
import { getBottom, rectFromEdges, getRight, type Rect } from '../../core/geometry.ts'

/** Colours whose channels differ by no more than this count as one background. */
const MAX_BACKGROUND_CONTRAST = 20
/** The vertical padding of a text line, in pixels. */
const LEADING = 8
/** A wider gap than this ends a run of words. */
const WORD_GAP = 12

export function getColourAt(frame: Frame, x: number, y: number): number {
  return frame.rows[y]!.readUInt32LE(x * 4)
}

export function measureContrast(a: number, b: number): number {
  const getChannelDelta = (shift: number) => Math.abs(((a >> shift) & 0xff) - ((b >> shift) & 0xff))
  return Math.max(getChannelDelta(0), getChannelDelta(8), getChannelDelta(16))
}

export function getDominantColour(frame: Frame, rect: Rect): number {
  const counts = new Map<number, number>()
  for (let y = rect.y; y < getBottom(rect); y++) {
    for (const colour of getColours(frame.rows[y]!).subarray(rect.x, getRight(rect)))
      counts.set(colour, (counts.get(colour) ?? 0) + 1)
  }
  return [...counts].reduce((best, next) => (next[1] > best[1] ? next : best))[0]
}

/** A line of text with its leading, and what each column of it holds. */
function analyzeLine(frame: Frame, rect: Rect) {
  const background = getDominantColour(
    frame,
    rectFromEdges(
      Math.max(0, rect.x - 2),
      Math.max(0, rect.y - 2),
      Math.min(frame.width, getRight(rect) + 2),
      Math.min(frame.height, getBottom(rect) + 2),
    ),
  )
  const isInk = (x: number, y: number) =>
    measureContrast(getColourAt(frame, x, y), background) > MAX_BACKGROUND_CONTRAST
  const countRowInk = (y: number) => {
    let ink = 0
    for (let x = rect.x; x < getRight(rect); x++) if (isInk(x, y)) ink++
    return ink
  }
  /** The last row of the line in one direction, and whether a border stopped it. */
  const findEdgeRow = (from: number, step: number): [number, boolean] => {
    let y = from
    let blankRows = 0
    for (; Math.abs(y - from) < 2 * LEADING && blankRows < LEADING; y += step) {
      if (y + step < 0 || y + step >= frame.height) break
      const ink = countRowInk(y + step)
      if (ink >= rect.width * 0.9 && (blankRows > 0 || rect.width > LEADING)) return [y, true]
      if (ink > 0 && blankRows > 0) break
      if (ink === 0) blankRows++
    }
    return [y, false]
  }
  const [[top, hasTopBorder], [last, hasBottomBorder]] = [
    findEdgeRow(rect.y, -1),
    findEdgeRow(getBottom(rect) - 1, 1),
  ]
  const classifyColumn = (x: number) => {
    if (x < 0 || x >= frame.width) return 'border'
    let ink = 0
    for (let y = top; y <= last; y++) if (isInk(x, y)) ink++
    return ink === 0 ? 'blank' : ink > last - top ? 'border' : 'ink'
  }
  return { top, end: last + 1, boxed: hasTopBorder && hasBottomBorder, background, column: classifyColumn }
}

/** The background color of the text in `rect`, and whether it has a border above and below, as in an input field. */
export function describeLine(frame: Frame, rect: Rect): { background: number; isBoxed: boolean } {
  const { background, boxed } = analyzeLine(frame, rect)
  return { background, isBoxed: boxed }
}

/** Expands `rect` to the text run that contains it, plus a margin. */
export function widenToText(frame: Frame, rect: Rect): Rect {
  const { top, end, column: classifyColumn } = analyzeLine(frame, rect)
  const findEdgeColumn = (from: number, step: number) => {
    let x = from
    for (let gap = 0; gap < WORD_GAP && classifyColumn(x + step) !== 'border'; x += step)
      gap = classifyColumn(x + step) === 'blank' ? gap + 1 : 0
    return x
  }
  return rectFromEdges(findEdgeColumn(rect.x, -1), top, findEdgeColumn(getRight(rect) - 1, 1) + 1, end)
}

/**
 * Expands `rect` to the area that another value could occupy: its input box, or the rest of its line. Outside a box,
 * preceding text such as a prompt is excluded.
 */
export function widenToField(frame: Frame, rect: Rect): Rect {
  const { top, end, boxed, column: classifyColumn } = analyzeLine(frame, rect)
  let [x, last] = [rect.x, getRight(rect) - 1]
  while (classifyColumn(x - 1) === 'blank' || (boxed && classifyColumn(x - 1) === 'ink')) x--
  while (classifyColumn(last + 1) !== 'border') last++
  return rectFromEdges(x, top, last + 1, end)
}
