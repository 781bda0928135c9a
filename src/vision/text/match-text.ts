import { growRect, overlaps, type Rect } from '../../core/geometry.ts'
import { redact } from '../../core/secret.ts'
import { escapeControls, quoteText } from '../../core/text.ts'
import { findText, type ScreenText, type TextLine, type TextMatch } from '../ocr/index.ts'
import { createLine } from '../ocr/spans.ts'
import { groupParagraphs, groupRows } from './join-lines.ts'

/** A string matches whole words and numbers. A RegExp matches as written. */
export type TextPattern = string | RegExp

/** A letter, digit or mark of a script that separates its words by spaces. */
const WORD = String.raw`[[\p{L}\p{N}\p{M}_]--[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}]]`
const NUMBER_SEPARATOR = String.raw`[.,:'’\/\-]`
const MINUS_SIGN = String.raw`(?<!${WORD})[\-−–]\p{Sc}?`

/** Pairs of patterns for the text before and after an offset at which a word or a number continues. */
const CONTINUATIONS = (
  [
    [WORD, WORD],
    [String.raw`\p{L}`, String.raw`['’]\p{L}`],
    [String.raw`\d`, String.raw`${NUMBER_SEPARATOR}\d`],
    [String.raw`\d${NUMBER_SEPARATOR}`, String.raw`\d`],
    [String.raw`(?<!${WORD}|\.)\.`, String.raw`\d`],
    [MINUS_SIGN, String.raw`\p{Sc}?\d`],
  ] as const
).map(([before, after]) => `(?<=${before})(?=${after})`)
const BOUNDARY = `(?!${CONTINUATIONS.join('|')})`

export function normalizeSpaces(text: string): string {
  return text.normalize().trim().replaceAll(/\s+/g, ' ')
}

/** Symbols without a letter or a digit match only between spaces, so that "+" is not found in "+/-". */
function compileString(text: string): RegExp {
  const literal = RegExp.escape(normalizeSpaces(text))
  const hasWord = /[\p{L}\p{N}]/u.test(text)
  return new RegExp(hasWord ? `${BOUNDARY}${literal}${BOUNDARY}` : String.raw`(?<!\S)${literal}(?!\S)`, 'v')
}

/**
 * Finds `pattern` within single lines or, if none has it, across the lines of a row or a paragraph. A match is
 * confirmed only if all of its words are, and no unreadable mark touches it.
 */
export function matchText({ lines, unreadable }: ScreenText, pattern: TextPattern): TextMatch[] {
  const expression = typeof pattern === 'string' ? compileString(pattern) : pattern
  const matches = findText(lines, expression)
  return (matches.length > 0 ? matches : findText(joinLines(lines), expression)).map((match) => ({
    ...match,
    isConfirmed: areWordsConfirmed(match) && !unreadable.some((rect) => touchesSide(match.rect, rect)),
  }))
}

/** Returns each row and each paragraph of several lines as one line. */
export function joinLines(lines: readonly TextLine[]): TextLine[] {
  return [...groupRows(lines), ...groupParagraphs(lines)]
    .filter(({ length }) => length > 1)
    .map((group) => createLine(group.flatMap(({ words }) => words)))
}

function areWordsConfirmed({ line, index, text }: TextMatch): boolean {
  let end = -1
  return line.words.every((word) => {
    const start = end + 1
    end = start + word.text.length
    return word.isConfirmed || end <= index || start >= index + text.length
  })
}

function touchesSide(text: Rect, mark: Rect): boolean {
  return overlaps({ ...growRect(text, Math.ceil(text.height / 3)), y: text.y, height: text.height }, mark)
}

/** Formats `pattern` for a message. It is redacted before it is truncated. */
export function formatPattern(pattern: TextPattern): string {
  return typeof pattern === 'string'
    ? quoteText(redact(pattern), 200)
    : escapeControls(redact(String(pattern)))
}
