import type { Rect } from '../../core/geometry.ts'
import { UNREADABLE_CHARACTER, type ScreenText, type TextLine, type TextSpan } from '../ocr/index.ts'
import { createLine, createWord } from '../ocr/spans.ts'
import { joinLines, normalizeSpaces, type TextPattern } from './match-text.ts'

/** The smallest average width of a character, relative to the height of its line. */
const MIN_CHARACTER_WIDTH = 0.3
/** The share of a string's characters that unconfirmed text may have misread. */
const MAX_MISREAD_SHARE = 1 / 3

/** Returns the unreadable or unconfirmed areas that may show `pattern`, so that its absence is not proven. */
export function findPossibleMatches({ lines, unreadable }: ScreenText, pattern: TextPattern): Rect[] {
  if (typeof pattern !== 'string') {
    // A single unconfirmed character that stands alone is an icon.
    const words = lines.filter(({ text }) => text.length > 1).flatMap((line) => line.words)
    return [...unreadable, ...words.filter(({ isConfirmed }) => !isConfirmed).map(({ rect }) => rect)]
  }
  const characters = Array.from(normalizeSpaces(pattern).replaceAll(' ', ''))
  const unreadableLines = unreadable.map((rect) =>
    createLine([createWord([{ text: UNREADABLE_CHARACTER, rect, confidence: 0, isConfirmed: false }])]),
  )
  const allLines = [...lines, ...unreadableLines]
  const findIn = (candidates: TextLine[]) =>
    candidates.filter((line) => !line.isConfirmed && canContain(line, characters)).map(({ rect }) => rect)
  const rects = findIn(allLines)
  return rects.length > 0 ? rects : findIn(joinLines(lines))
}

/** Whether an alignment of `pattern` with `line` includes an unconfirmed character, and has errors only at those. */
function canContain(line: TextLine, pattern: string[]): boolean {
  const maxErrorCount = Math.ceil(pattern.length * MAX_MISREAD_SHARE)
  const createCosts = () => Array.from({ length: pattern.length + 1 }, () => Infinity)
  // By the length of the aligned prefix of `pattern`: its errors, without and with an unconfirmed character.
  let [confirmedCosts, unconfirmedCosts] = [createCosts(), createCosts()]
  for (const character of line.words.flatMap((word) => word.characters)) {
    confirmedCosts[0] = 0
    const [nextConfirmed, nextUnconfirmed] = [createCosts(), createCosts()]
    for (const [index, expected] of pattern.entries()) {
      const isEqual = character.text === expected
      if (character.isConfirmed) {
        if (!isEqual) continue
        nextConfirmed[index + 1] = confirmedCosts[index]!
        nextUnconfirmed[index + 1] = unconfirmedCosts[index]!
        continue
      }
      const cost = Math.min(confirmedCosts[index]!, unconfirmedCosts[index]!)
      const maxLength = Math.min(getCapacity(character), pattern.length - index)
      for (let length = 0; length <= maxLength; length++) {
        const isFree = character.text === UNREADABLE_CHARACTER || (isEqual && length === 1)
        nextUnconfirmed[index + length] = Math.min(
          nextUnconfirmed[index + length]!,
          cost + (isFree ? 0 : Math.max(1, length)),
        )
      }
    }
    if (nextUnconfirmed[pattern.length]! <= maxErrorCount) return true
    ;[confirmedCosts, unconfirmedCosts] = [nextConfirmed, nextUnconfirmed]
  }
  return false
}

/** How many characters an unconfirmed character may stand for. Tesseract reads "rn" as "m". */
function getCapacity({ text, rect }: TextSpan): number {
  return text === UNREADABLE_CHARACTER ? Math.ceil(rect.width / (MIN_CHARACTER_WIDTH * rect.height)) : 2
}
