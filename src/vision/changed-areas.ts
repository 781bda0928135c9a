import { findChanges } from '../core/changes.ts'
import { isSameArea, type Frame } from '../core/frame.ts'
import { getBottom, getRight, getUnion, type Rect } from '../core/geometry.ts'
import { CARET_WIDTH, TEXT_GAP } from './masks/typed-area.ts'
import { getDominantColour, measureContrast } from './masks/widen.ts'

/** The contrast from which an unchanged line is a border or another background. */
const BORDER_CONTRAST = 10

const listRows = (rect: Rect): Rect[] =>
  Array.from({ length: getBottom(rect) - rect.y }, (_, index) => ({ ...rect, y: rect.y + index, height: 1 }))

const listColumns = (rect: Rect): Rect[] =>
  Array.from({ length: getRight(rect) - rect.x }, (_, index) => ({ ...rect, x: rect.x + index, width: 1 }))

/** The areas, wider than a caret, in which two frames differ. A field and a label that is close to it are separate. */
export function findChangedAreas(before: Frame, after: Frame): Rect[] {
  /** Splits `rect` at each gap of unchanged lines that contains a border, and trims each part. */
  function splitAtBorders(rect: Rect, listLines: (rect: Rect) => Rect[]): Rect[] {
    const parts: Rect[] = []
    let gap: Rect[] = []
    for (const line of listLines(rect)) {
      if (isSameArea(before, after, line)) {
        gap.push(line)
        continue
      }
      const previous = parts.at(-1)
      if (previous && !containsBorder(gap)) parts[parts.length - 1] = getUnion(previous, line)
      else parts.push(line)
      gap = []
    }
    return parts
  }

  function containsBorder(gap: Rect[]): boolean {
    const colors = gap.map((line) => getDominantColour(after, line))
    return colors.some((color) => measureContrast(color, colors[0]!) > BORDER_CONTRAST)
  }

  return findChanges(before, after, TEXT_GAP)
    .areas.flatMap((rect) => splitAtBorders(rect, listRows))
    .flatMap((rect) => splitAtBorders(rect, listColumns))
    .flatMap((rect) => splitAtBorders(rect, listRows))
    .filter(({ width }) => width > CARET_WIDTH)
}
