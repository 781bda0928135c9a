import { findPatternRanges } from '../../core/text-pattern.ts'

/** A part of a line: a match of the pattern at `patternIndex`, or literal text if that is undefined. */
export interface Token {
  text: string
  start: number
  end: number
  patternIndex?: number
}

/** Splits `text` into alternating literals and matches. Of overlapping matches, the first and longest is taken. */
export function tokenizeText(text: string, patterns: readonly RegExp[]): Token[] {
  const matches = patterns
    .flatMap((pattern, patternIndex) =>
      findPatternRanges(text, pattern).map(([start, end]) => ({ start, end, patternIndex })),
    )
    .sort((a, b) => a.start - b.start || b.end - a.end)
  const ranges: Omit<Token, 'text'>[] = []
  let offset = 0
  for (const match of matches) {
    if (match.start < offset) continue
    ranges.push({ start: offset, end: match.start }, match)
    offset = match.end
  }
  ranges.push({ start: offset, end: text.length })
  return ranges.map((range) => ({ ...range, text: text.slice(range.start, range.end) }))
}

/** Returns whether both lines have equal literals, and matches of the same patterns between them. */
export function areTokensEquivalent(oldTokens: readonly Token[], newTokens: readonly Token[]): boolean {
  return (
    oldTokens.length === newTokens.length &&
    oldTokens.every(({ text, patternIndex }, index) =>
      patternIndex === undefined
        ? text === newTokens[index]!.text
        : patternIndex === newTokens[index]!.patternIndex,
    )
  )
}
