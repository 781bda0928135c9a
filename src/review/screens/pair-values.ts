import { growRect, overlaps, type Point } from '../../core/geometry.ts'
import type { TextLine } from '../../vision/ocr/index.ts'
import { isSameTextRow, type LinePair } from '../../vision/text/pair-lines.ts'
import { maskNumbers } from '../rank-text.ts'

type FullPair = Required<LinePair>

export function getOffset({ oldLine, newLine }: FullPair): Point {
  return { x: newLine.rect.x - oldLine.rect.x, y: newLine.rect.y - oldLine.rect.y }
}

export function hasEqualText(pair: LinePair): pair is FullPair {
  return pair.oldLine !== undefined && pair.oldLine.text === pair.newLine?.text
}

/** Groups the pairs of equal text by their offset. The most frequent offset is first. */
export function groupByOffset(pairs: LinePair[]): FullPair[][] {
  const groups = Map.groupBy(pairs.filter(hasEqualText), (pair) => JSON.stringify(getOffset(pair)))
  return [...groups.values()].sort((a, b) => b.length - a.length)
}

/**
 * Corrects `pairs` for lines that both moved and changed, which were paired with whatever took their position. A
 * number that moved alone is paired again too, since two cells that exchange their values are not a move.
 */
export function repairPairs(pairs: LinePair[]): LinePair[] {
  const isLoneNumber = ([first, ...others]: FullPair[]) =>
    others.length === 0 &&
    /\d/.test(first!.oldLine.text) &&
    !overlaps(first!.oldLine.rect, first!.newLine.rect)
  const settledGroups = groupByOffset(pairs).filter((group) => !isLoneNumber(group))
  const result: LinePair[] = settledGroups.flat()
  const openPairs = pairs.filter((pair) => !result.includes(pair))
  const oldLines = new Set(openPairs.flatMap(({ oldLine }) => oldLine ?? []))
  const newLines = new Set(openPairs.flatMap(({ newLine }) => newLine ?? []))
  const origin = { x: 0, y: 0 }
  const moves = settledGroups.map(([pair]) => getOffset(pair!)).filter(({ x, y }) => x !== 0 || y !== 0)

  function pairWhere(predicate: (oldLine: TextLine, newLine: TextLine) => boolean): void {
    for (const oldLine of oldLines) {
      const newLine = newLines.values().find((candidate) => predicate(oldLine, candidate))
      if (!newLine) continue
      oldLines.delete(oldLine)
      newLines.delete(newLine)
      result.push({ oldLine, newLine })
    }
  }
  const isAtOffset = ({ rect }: TextLine, newLine: TextLine, { x, y }: Point) => {
    const shifted = { ...rect, x: rect.x + x, y: rect.y + y }
    return isSameTextRow(shifted, newLine.rect) && overlaps(growRect(shifted, 2), newLine.rect)
  }
  const hasEqualWords = (a: TextLine, b: TextLine) => maskNumbers(a.text) === maskNumbers(b.text)

  for (const offset of [...moves, origin])
    pairWhere((a, b) => hasEqualWords(a, b) && isAtOffset(a, b, offset))
  pairWhere((a, b) => a.text === b.text)
  pairWhere((a, b) => hasEqualWords(a, b) && /\p{L}/u.test(a.text))
  for (const offset of moves) pairWhere((a, b) => isAtOffset(a, b, offset))
  pairWhere((a, b) => openPairs.some(({ oldLine, newLine }) => oldLine === a && newLine === b))
  pairWhere((a, b) => isAtOffset(a, b, origin))
  return [
    ...result,
    ...oldLines.values().map((oldLine) => ({ oldLine })),
    ...newLines.values().map((newLine) => ({ newLine })),
  ]
}
