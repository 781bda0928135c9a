import { findChanges } from '../../core/changes.ts'
import type { Frame } from '../../core/frame.ts'
import { getBounds, getIntersection, growRect, isSameSize, overlaps, type Rect } from '../../core/geometry.ts'
import type { Mask } from '../../core/mask.ts'
import type { TextChange } from '../../core/text-change.ts'
import { areFramesEqual } from '../compare.ts'
import { readText, type TextLine } from '../ocr/index.ts'
import { pairLines, type LinePair } from './pair-lines.ts'

/** Differing pixels within this distance form one area, and a line this close to an area's side is read with it. */
const AREA_GAP = 16
/** The width of the antialiasing around a line's rectangle. */
export const GLYPH_MARGIN = 2

export interface TextDiffOptions {
  /** Pixels whose difference does not count. */
  masks?: readonly Mask[]
  languages?: readonly string[]
}

/** A `TextChange` with the lines that it was derived from, which hold `isConfirmed` and each character's rectangle. */
export interface LineChange extends TextChange, LinePair {}

export interface TextDiff {
  /** From top to bottom. */
  changes: LineChange[]
  /** The differing pixels outside the lines of `changes`: icons, borders, backgrounds and unreadable text. */
  otherAreas: Rect[]
}

/**
 * Describes the difference of two frames as changes of lines of text. It reads only the lines near differing pixels,
 * so equal frames never load the reader. Unconfirmed lines are included, and their text can be a misread.
 */
export async function diffText(
  oldFrame: Frame,
  newFrame: Frame,
  options: TextDiffOptions = {},
): Promise<TextDiff> {
  const { masks = [] } = options
  if (!isSameSize(oldFrame, newFrame)) return { changes: [], otherAreas: [getBounds(newFrame)] }
  const { oldLines, newLines } = await readChangedLines(oldFrame, newFrame, options)
  const hasChangedPixels = (line?: TextLine) =>
    line !== undefined &&
    !areFramesEqual(oldFrame, newFrame, masks, getIntersection(line.rect, getBounds(newFrame)))
  const changes = pairLines(oldLines, newLines)
    .filter(({ oldLine, newLine }) => hasChangedPixels(oldLine) || hasChangedPixels(newLine))
    .map(createLineChange)
  const lineRects = changes
    .flatMap(({ oldRect, newRect }) => [oldRect, newRect])
    .flatMap((rect) => (rect ? [growRect(rect, GLYPH_MARGIN)] : []))
  return { changes, otherAreas: findChanges(oldFrame, newFrame, AREA_GAP, [...masks, ...lineRects]).areas }
}

/** Reads the lines of two frames of one size that touch or adjoin a differing pixel. */
export async function readChangedLines(
  oldFrame: Frame,
  newFrame: Frame,
  { masks, languages }: TextDiffOptions,
): Promise<Record<'oldLines' | 'newLines', readonly TextLine[]>> {
  const { areas } = findChanges(oldFrame, newFrame, AREA_GAP, masks)
  const overlapping = areas.map((area) => ({
    ...area,
    x: area.x - AREA_GAP,
    width: area.width + 2 * AREA_GAP,
  }))
  const [oldText, newText] = await Promise.all([
    readText(oldFrame, { overlapping, languages }),
    readText(newFrame, { overlapping, languages }),
  ])
  return { oldLines: oldText.lines, newLines: newText.lines }
}

/** Returns the serializable fields of `change`. */
export function toTextChange({ kind, oldText, newText, oldRect, newRect }: LineChange): TextChange {
  return { kind, oldText, newText, oldRect, newRect }
}

function createLineChange(pair: LinePair): LineChange {
  const { oldLine, newLine } = pair
  return {
    ...pair,
    kind: getChangeKind(pair),
    oldText: oldLine?.text,
    newText: newLine?.text,
    oldRect: oldLine?.rect,
    newRect: newLine?.rect,
  }
}

function getChangeKind({ oldLine, newLine }: LinePair): TextChange['kind'] {
  if (!oldLine) return 'added'
  if (!newLine) return 'removed'
  if (oldLine.text !== newLine.text) return 'changed'
  return overlaps(oldLine.rect, newLine.rect) ? 'restyled' : 'moved'
}
