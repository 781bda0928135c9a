import { getRight, isSameRect, getUnion, type Rect } from '../../core/geometry.ts'
import { eraseCaret, findIconCandidates } from './decorations.ts'
import { recognizeWords } from './fallback.ts'
import { matchGlyphs } from './glyph-matcher.ts'
import type { PositionedCharacter } from './types.ts'
import { findClusters, type LineBitmap } from './line-bitmap.ts'
import { createLine, createWord } from './spans.ts'
import { loadRecognizer } from './tesseract.ts'
import { UNREADABLE_CHARACTER, type ScreenText, type TextLine, type TextWord } from './types.ts'

/** Gaps, in space widths, from which two characters are in different words, and in different lines. */
const WORD_GAP = 0.55
const LINE_GAP = 2.5

interface PositionedWord extends Pick<PositionedCharacter, 'start' | 'end' | 'spaceWidth'> {
  word: TextWord
}

/** Reads one segment, in its own coordinates. It holds several lines if wide gaps or icons separate its words. */
export async function readBitmap(
  bitmap: LineBitmap,
  languages: readonly string[],
  includeGuesses: boolean,
): Promise<ScreenText> {
  eraseCaret(bitmap)
  const glyphBoxes = findClusters(bitmap, 1)
  const iconCandidates = findIconCandidates(bitmap)
  const isIconCandidate = (rect: Rect) => iconCandidates.some((icon) => isSameRect(icon, rect))
  const medianHeight =
    glyphBoxes.map(({ height }) => height).sort((a, b) => a - b)[glyphBoxes.length >> 1] ?? 0
  const clusters = findClusters(bitmap, Math.max(3, Math.round(medianHeight / 3)), iconCandidates)
  const { characters, unmatched, isPinnedFont } = matchGlyphs(
    bitmap,
    clusters,
    clusters.filter((rect) => !isIconCandidate(rect)),
  )
  const words = groupCharacters(characters)
  // Without matched characters the font is unknown, and a candidate can be a capital letter unless it is much higher.
  const isIcon = (rect: Rect) =>
    characters.length === 0
      ? isIconCandidate(rect) &&
        glyphBoxes.every((box) => isIconCandidate(box) || rect.height > 1.15 * box.height)
      : !touchesText(rect, characters) &&
        (isIconCandidate(rect) || (rect.height > 1.3 * medianHeight && rect.width < 1.3 * rect.height))
  const graphics = unmatched.filter(isIcon)
  const unreadable: Rect[] = []
  const remaining = unmatched.filter((rect) => !graphics.includes(rect))
  for (const rect of joinClusters(remaining, [
    ...graphics,
    ...characters.map((character) => character.rect),
  ])) {
    const glyphCount = glyphBoxes.filter(({ x }) => x >= rect.x && x < getRight(rect)).length
    // Tesseract reads any single mark as some character, so a square or very narrow one is not passed to it.
    const aspectRatio = rect.width / rect.height
    const isGraphic =
      rect.height < 6 ||
      (glyphCount === 1 && (aspectRatio < 0.25 || (aspectRatio >= 0.9 && aspectRatio <= 1.6)))
    const recognized = isGraphic
      ? []
      : recognizeWords(await loadRecognizer(languages), bitmap, rect, { isPinnedFont, includeGuesses })
    const isTextShaped = rect.height >= 6 && rect.width > (glyphCount > 1 ? 1.1 : 2) * rect.height
    if (recognized.length === 0 && (isTextShaped || touchesText(rect, characters))) {
      unreadable.push(rect)
      recognized.push(createWord([{ text: UNREADABLE_CHARACTER, rect, confidence: 0, isConfirmed: false }]))
    }
    if (recognized.length === 0) graphics.push(rect)
    const spaceWidth = 0.45 * rect.height
    words.push(
      ...recognized.map((word) => ({ word, start: word.rect.x, end: getRight(word.rect), spaceWidth })),
    )
  }
  return { lines: groupWords(words), unreadable, graphics }
}

/** Returns whether `rect` is so near one of `characters` that it is part of the same word. */
function touchesText(rect: Rect, characters: PositionedCharacter[]): boolean {
  return characters.some(
    ({ start, end, spaceWidth }) => Math.max(start - getRight(rect), rect.x - end) < spaceWidth / 2,
  )
}

/** Splits `items` into runs, between each pair of neighbours that satisfies `isBoundary`. */
function splitAtBoundaries<Item>(items: Item[], isBoundary: (left: Item, right: Item) => boolean): Item[][] {
  const groups: Item[][] = []
  for (const [index, item] of items.entries()) {
    if (index === 0 || isBoundary(items[index - 1]!, item)) groups.push([item])
    else groups.at(-1)!.push(item)
  }
  return groups
}

function splitAtGaps<Item extends Omit<PositionedWord, 'word'>>(items: Item[], minGap: number): Item[][] {
  return splitAtBoundaries(
    items.toSorted((a, b) => a.start - b.start),
    (left, next) => next.start - left.end >= minGap * Math.min(left.spaceWidth, next.spaceWidth),
  )
}

function groupCharacters(characters: PositionedCharacter[]): PositionedWord[] {
  return splitAtGaps(characters, WORD_GAP).map((group) => ({
    word: createWord(
      group.map(({ text, rect, confidence, isConfirmed }) => ({ text, rect, confidence, isConfirmed })),
    ),
    start: group[0]!.start,
    end: group.at(-1)!.end,
    spaceWidth: group[0]!.spaceWidth,
  }))
}

function groupWords(words: PositionedWord[]): TextLine[] {
  return splitAtGaps(words, LINE_GAP)
    .map((group) => createLine(group.map(({ word }) => word)))
    .filter(({ text }) => text !== UNREADABLE_CHARACTER)
}

/** Joins neighbouring clusters that have none of `separators` between them, since context helps Tesseract. */
function joinClusters(clusters: Rect[], separators: Rect[]): Rect[] {
  const isBoundary = (left: Rect, next: Rect) =>
    next.x - getRight(left) > Math.max(left.height, next.height) ||
    separators.some(({ x }) => x > left.x && x < next.x)
  return splitAtBoundaries(clusters, isBoundary).map((group) => group.reduce(getUnion))
}
