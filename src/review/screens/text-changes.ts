import type { Frame } from '../../core/frame.ts'
import { getBounds, getIntersection, growRect, isSameSize, type Rect } from '../../core/geometry.ts'
import { formatTextChange } from '../../core/text-change.ts'
import { UNREADABLE_CHARACTER } from '../../vision/ocr/index.ts'
import { GLYPH_MARGIN } from '../../vision/text/diff-text.ts'
import type { LinePair } from '../../vision/text/pair-lines.ts'
import { createChange, RANK, type Change } from '../change.ts'
import { rankTextChange } from '../rank-text.ts'
import { getTextColours } from './colours.ts'
import { getOffset, hasEqualText } from './pair-values.ts'
import { createFillChange, createMoveChange, hashAreas } from './pixel-changes.ts'

/** Subtracted from the rank of text that may be a misread. */
const UNCONFIRMED_PENALTY = 8

/**
 * Returns the change of one line. Returns undefined if unconfirmed text seems equal: a misread could hide a
 * difference, so its pixels must be explained otherwise.
 */
export function describeLinePair(pair: LinePair, frames: [Frame, Frame]): Change | undefined {
  const { oldLine, newLine } = pair
  const lines = [oldLine, newLine].filter((line) => line !== undefined)
  const isConfirmed = lines.every((line) => line.isConfirmed)
  const areas = lines.map(({ rect }) => getIntersection(growRect(rect, GLYPH_MARGIN), getBounds(frames[1]))!)
  if (hasEqualText(pair)) return isConfirmed ? describeEqualText(pair, frames, areas) : undefined

  const [oldText, newText] = [oldLine?.text, newLine?.text]
  const kind = !oldLine ? 'added' : newLine ? 'changed' : 'removed'
  const isUnreadable = lines.some(({ text }) => text.includes(UNREADABLE_CHARACTER))
  return createChange(`text-${kind}`, [oldText, newText, isUnreadable && hashAreas(frames, areas)], {
    description: formatTextChange({ kind, oldText, newText }),
    rank: rankTextChange(oldText, newText) - (isConfirmed ? 0 : UNCONFIRMED_PENALTY),
    oldText,
    newText,
    areas,
  })
}

function describeEqualText(pair: Required<LinePair>, frames: [Frame, Frame], areas: Rect[]): Change {
  const [oldRect, newRect] = [pair.oldLine.rect, pair.newLine.rect]
  const [oldColours, newColours] = [getTextColours(frames[0], oldRect), getTextColours(frames[1], newRect)]
  if (oldColours.name !== newColours.name) {
    return createChange('restyled', [oldColours.name, newColours.name], {
      description: `${oldColours.name} text became ${newColours.name}`,
      rank: newColours.name === 'red' ? RANK.turnedRed : RANK.style,
      areas,
    })
  }
  const offset = getOffset(pair)
  const isResized = !isSameSize(oldRect, newRect) && Math.abs(oldRect.width - newRect.width) > GLYPH_MARGIN
  const distance = Math.abs(offset.x) + Math.abs(offset.y)
  const isRecoloured = oldColours.background !== newColours.background
  // On another background, the faintest column of a glyph can fall outside the line's rectangle.
  if (!isResized && distance > (isRecoloured ? GLYPH_MARGIN : 0)) return createMoveChange(offset, areas)
  if (!isResized && isRecoloured) return createFillChange(oldColours.background, newColours.background, areas)
  const description = 'text changed its size, weight or shade'
  return createChange('restyled', 'font', { description, rank: RANK.style, areas })
}
