import type { Frame } from '../../core/frame.ts'
import { getBottom, overlaps, getRight, type Point, type Rect } from '../../core/geometry.ts'
import { showsBullets } from './bullets.ts'
import { findChangedAreas } from '../changed-areas.ts'
import { isEdge } from './outline.ts'
import { CARET_WIDTH, TEXT_GAP } from './typed-area.ts'
import { getColourAt, measureContrast, describeLine, widenToField } from './widen.ts'

/** The share of the first half's edge pixels that must remain after the second half. */
const MIN_RETAINED_SHARE = 0.9
/** Fewer edge pixels in a row are a bar or a caret. */
const MIN_EDGES_PER_ROW = 3
const MAX_COLOR_DRIFT = 40
/** The share of a field's width that text takes when it fills the field, apart from padding and an icon. */
const MIN_FILLED_SHARE = 0.75
/** A taller area is no single line, and is not searched for shifted text. */
const MAX_LINE_HEIGHT = 96

/** The screen before a value was typed, before its last part was typed, and afterwards. */
export interface TypingFrames {
  before: Frame
  middle: Frame
  after: Frame
}

interface ChangedArea extends ReturnType<typeof describeLine> {
  rect: Rect
  /** Whether each part of the value changed it. */
  hasChangedTwice: boolean
  /** Whether the second change kept the text of the first, or scrolled a field of bullets. */
  isAppended: boolean
}

/**
 * Of the areas that typing changed, selects those that show the value itself, as opposed to a status label or a
 * total that depends on it. If nothing tells them apart, it selects all.
 */
export function selectValueAreas(frames: TypingFrames, isSecret: boolean): Rect[] {
  const { before, middle, after } = frames
  const [firstChanges, secondChanges] = [findChangedAreas(before, middle), findChangedAreas(middle, after)]
  const areas = findChangedAreas(before, after).map((rect): ChangedArea => {
    const [first, second] = [firstChanges, secondChanges].map((rects) =>
      rects.find((other) => overlaps(other, rect)),
    )
    const hasChangedTwice = first !== undefined && second !== undefined
    const isAppended =
      hasChangedTwice && (isTextRetained(frames, first, second) || isFullOfBullets(after, rect))
    return { rect, hasChangedTwice, isAppended, ...describeLine(after, rect) }
  })
  const fields = selectFields(areas, isSecret)
  // Wide spaces, and one box for each digit, divide a value into several areas.
  const isOnFieldLine = (area: ChangedArea) =>
    fields.some(
      ({ rect, isBoxed, background }) =>
        rect.y < getBottom(area.rect) &&
        area.rect.y < getBottom(rect) &&
        isBoxed === area.isBoxed &&
        background === area.background,
    )
  // Any other appended text is a live preview of the value.
  return areas.filter((area) => isOnFieldLine(area) || (isSecret && area.isAppended)).map(({ rect }) => rect)
}

/** The boxes that the first part of a value filled with bullets, so that its last part only moved the caret. */
export function findFullPasswordFields({ before, middle, after }: TypingFrames): Rect[] {
  const laterChanges = findChangedAreas(middle, after).filter(({ width }) => width > TEXT_GAP)
  return findChangedAreas(before, after).filter(
    (rect) => isFullOfBullets(after, rect) && !laterChanges.some((change) => overlaps(change, rect)),
  )
}

function isFullOfBullets(frame: Frame, rect: Rect): boolean {
  const field = widenToField(frame, rect)
  return (
    describeLine(frame, rect).isBoxed &&
    rect.width >= field.width * MIN_FILLED_SHARE &&
    showsBullets(frame, field)
  )
}

function selectFields(areas: ChangedArea[], isSecret: boolean): ChangedArea[] {
  const boxed = areas.filter(({ isBoxed }) => isBoxed)
  const appended = areas.filter(({ isAppended }) => isAppended)
  const changedTwice = areas.filter(({ hasChangedTwice }) => hasChangedTwice)
  // A field that scrolls or lags is not appended to. For a secret, every remaining candidate is then selected.
  const fallbacks = isSecret
    ? [[...boxed, ...(appended.length > 0 ? appended : changedTwice)]]
    : [changedTwice.filter(({ isBoxed }) => isBoxed), appended, boxed, changedTwice]
  return [appended.filter(({ isBoxed }) => isBoxed), ...fallbacks].find(({ length }) => length > 0) ?? areas
}

/** Whether the text in `first` still shows after the change in `second`, in place or shifted to the left. */
function isTextRetained({ middle, after }: TypingFrames, first: Rect, second: Rect): boolean {
  const edges: Point[] = []
  for (let y = first.y; y < getBottom(first); y++)
    for (let x = first.x; x < getRight(first); x++) if (isEdge(middle, x, y)) edges.push({ x, y })
  // The last columns may hold the caret.
  const textEnd = edges.reduce((max, { x }) => Math.max(max, x), 0) - CARET_WIDTH
  const textEdges = edges.filter(({ x }) => x <= textEnd)
  const rows = Map.groupBy(textEdges, ({ y }) => y)
  if (!rows.values().some(({ length }) => length >= MIN_EDGES_PER_ROW)) return false
  const maxShift = first.height > MAX_LINE_HEIGHT ? 0 : Math.max(0, first.x - second.x + CARET_WIDTH)
  for (let shift = 0; shift <= maxShift; shift++) {
    const retained = textEdges.filter(
      ({ x, y }) =>
        isEdge(after, x - shift, y) &&
        measureContrast(getColourAt(after, x - shift, y), getColourAt(middle, x, y)) <= MAX_COLOR_DRIFT,
    )
    if (retained.length >= textEdges.length * MIN_RETAINED_SHARE) return true
  }
  return false
}
