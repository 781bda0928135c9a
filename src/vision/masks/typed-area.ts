import { isSameArea, type Frame } from '../../core/frame.ts'
import {
  getBottom,
  clusterRects,
  getIntersection,
  getRight,
  getBounds,
  type Point,
  type Rect,
} from '../../core/geometry.ts'
import { FAINT_CONTRAST, isEdge, Outline } from './outline.ts'
import { getColourAt, getDominantColour, measureContrast, widenToField } from './widen.ts'

/** A change this narrow is a caret. */
export const CARET_WIDTH = 3
/** Changes this close together are one text. */
export const TEXT_GAP = 12
const CURSOR_WIDTH = 11
/** A focus ring or a state change moves a field's border by up to this many pixels. */
const BORDER_SHIFT = 2
/**
 * Text is matched in segments, since a menu or a border may occlude part of it. Segments searched for at other
 * positions are wider, because a few letters can match by chance.
 */
const SEGMENT = { inPlace: 24, elsewhere: 48, minWidth: 20, maxCount: 16 }

function splitIntoOutlines(frame: Frame, text: Rect, width: number): Outline[] {
  const size = Math.min(width, text.width)
  const count = Math.ceil(text.width / size)
  const starts = Array.from({ length: count }, (_, index) =>
    Math.min(text.x + index * size, getRight(text) - size),
  )
  return starts.map((x) => new Outline(frame, { ...text, x, width: size }))
}

/** One area that changed when a value was typed. It detects whether later frames still show the value. */
export class TypedArea {
  readonly #before: Frame
  readonly #after: Frame
  readonly #text: Rect
  readonly #field: Rect
  /** Whether the field is assumed to contain the value, even if its text has shifted or been restyled. */
  #containsValue = true
  #segments: { inPlace: Outline[]; elsewhere: Outline[] } | undefined

  /** `text` is the area in which typing turned `before` into `after`. */
  constructor(before: Frame, after: Frame, text: Rect) {
    this.#before = before
    this.#after = after
    this.#text = text
    this.#field = widenToField(after, text)
  }

  /** The areas of `frame` that show the value. An uncertain area is included. */
  find(frame: Frame): Rect[] {
    const text = this.#text
    const { inPlace, elsewhere } = (this.#segments ??= this.#createSegments())
    if (
      isSameArea(frame, this.#after, text) ||
      inPlace.some((segment) => segment.matchesAt(frame, segment.rect))
    )
      this.#containsValue = true
    else if (this.#isEmptied(frame) || !(this.#hasSameBorders(frame) || this.#hasRecoloredBorders(frame)))
      this.#containsValue = false
    // After scrolling, in a moved window, or echoed in the same font.
    const shifts = elsewhere.flatMap((segment) =>
      Array.from(segment.search(frame), ({ x, y }) => ({ x: x - segment.rect.x, y: y - segment.rect.y })),
    )
    const distinct = new Map(shifts.map((shift) => [`${shift.x} ${shift.y}`, shift]))
    const moved = [...distinct.values()].filter(
      ({ x, y }) => !(this.#containsValue && y === 0 && Math.abs(x) < this.#field.width),
    )
    return clusterRects(
      [
        ...(this.#containsValue ? [this.#field] : []),
        ...moved.flatMap((shift) => this.#getShiftedField(frame, shift)),
      ],
      0,
    )
  }

  #createSegments(): { inPlace: Outline[]; elsewhere: Outline[] } {
    const text = this.#text
    // Excludes the right end, which contained a caret or a terminal cursor.
    const trimmed = { ...text, width: text.width - CURSOR_WIDTH }
    // A multiline change is not a typed value, and searching for it would be slow.
    const isLine = text.height <= 2 * SEGMENT.elsewhere && trimmed.width >= SEGMENT.minWidth
    const elsewhere = isLine
      ? splitIntoOutlines(this.#after, trimmed, SEGMENT.elsewhere).slice(0, SEGMENT.maxCount)
      : []
    return { inPlace: splitIntoOutlines(this.#after, text, SEGMENT.inPlace), elsewhere }
  }

  /** The field around a shifted copy of the text. A selection hides its extent, so the original size is used then. */
  #getShiftedField(frame: Frame, shift: Point): Rect[] {
    const [text, field] = [this.#text, this.#field].map((rect) =>
      getIntersection({ ...rect, x: rect.x + shift.x, y: rect.y + shift.y }, getBounds(frame)),
    )
    if (!text || !field) return []
    const isSelected =
      measureContrast(getDominantColour(frame, text), getDominantColour(this.#after, this.#text)) > 60
    return [isSelected ? field : widenToField(frame, text)]
  }

  #hasSameBorders(frame: Frame): boolean {
    const field = this.#field
    const y = field.y + (field.height >> 1)
    const isBorder = (x: number) =>
      x < 0 || x >= frame.width || measureContrast(getColourAt(frame, x, y), inside) > 10
    const inside = getDominantColour(this.#after, field)
    // A selection changes the background too, but then the borders have stayed as they were.
    const isUnchanged = (x: number) =>
      x < 0 || x >= frame.width || getColourAt(frame, x, y) === getColourAt(this.#after, x, y)
    const sides = [field.x - 1, getRight(field)]
    return (
      isBorder(getRight(field)) &&
      (sides.every(isUnchanged) || measureContrast(getDominantColour(frame, field), inside) <= 20)
    )
  }

  /** Whether both sides of the field are still vertical edges, in any color, as when it has been disabled. */
  #hasRecoloredBorders(frame: Frame): boolean {
    const { y, height } = this.#text
    const rows = Array.from({ length: height }, (_, index) => y + index)
    const offsets = Array.from({ length: 2 * BORDER_SHIFT + 1 }, (_, index) => index - BORDER_SHIFT)
    return [this.#field.x - 1, getRight(this.#field) - 1].every((side) =>
      offsets.some((offset) => rows.every((row) => isEdge(frame, side + offset, row, FAINT_CONTRAST))),
    )
  }

  #isEmptied(frame: Frame): boolean {
    const { x: from, width } = this.#field
    let [inkColumnCount, changedColumnCount] = [0, 0]
    for (let x = from; x < from + width - 1; x++) {
      let [ink, change] = [false, false]
      const isBesideBorder = x < from + BORDER_SHIFT || x >= from + width - 1 - BORDER_SHIFT
      for (let y = this.#text.y; y < getBottom(this.#text); y++) {
        ink ||= isEdge(frame, x, y, isBesideBorder ? undefined : FAINT_CONTRAST)
        change ||= getColourAt(frame, x, y) !== getColourAt(this.#before, x, y)
      }
      inkColumnCount += Number(ink)
      changedColumnCount += Number(change)
    }
    return Math.min(inkColumnCount, changedColumnCount) <= 2 * CARET_WIDTH - 2
  }
}
