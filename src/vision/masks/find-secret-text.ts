import type { Rect } from '../../core/geometry.ts'
import type { SecretLine } from '../../core/timeline.ts'
import type { TextLine, TextSpan, TextWord } from '../ocr/index.ts'
import { joinSpans } from '../ocr/spans.ts'
import { findApproximateMatches } from '../text/approximate-match.ts'
import { groupParagraphs } from '../text/join-lines.ts'

/** A shorter secret matches only a whole word. */
const MIN_SUBSTRING_LENGTH = 4
/** From this length, a secret may wrap, and `MAX_ERROR_SHARE` of its characters may differ. */
const MIN_APPROXIMATE_LENGTH = 6
const MAX_ERROR_SHARE = 0.25
/** This many consecutive characters of a secret match on their own. It exceeds the length of the label "Password". */
const FRAGMENT_LENGTH = 9
/** Each group of characters that the reader confuses is folded to its first one. */
const CONFUSABLE_GROUPS = ['o0ø', 'l1i|!', 's5$', 'z2', 'b8', 'g9q', '-_–—', "'’‘`"]
const FOLDED_CHARACTERS = new Map(
  CONFUSABLE_GROUPS.flatMap((group) => Array.from(group, (character) => [character, group[0]!] as const)),
)

/** A character of the screen, for each UTF-16 code unit of a folded text. */
interface Glyph {
  character: TextSpan
  word: TextWord
  line: TextLine
}

export interface SecretText extends Rect {
  characterCount: number
  hasExactEdges: boolean
  line: SecretLine
  /** Whether all characters of `line.before` and `line.after` are confirmed. */
  isContextConfirmed: boolean
}

type Range = [start: number, end: number]

/** Removes the differences of case, accents, spacing and confusable characters. */
function foldText(text: string): string {
  return text
    .normalize('NFKD')
    .toLowerCase()
    .replaceAll(/[\s\p{M}]/gu, '')
    .replaceAll(/./gu, (character) => FOLDED_CHARACTERS.get(character) ?? character)
}

/** Returns, for each line that resembles all or part of one of `secrets`, the area of those characters. */
export function findSecretText(lines: readonly TextLine[], secrets: Iterable<string>): SecretText[] {
  const patterns = Array.from(secrets, foldText).filter(Boolean)
  const matchedGlyphs = groupParagraphs(lines).flatMap((paragraph) => {
    const glyphs = paragraph.flatMap(listGlyphs)
    const text = paragraph.map(({ words }) => words.map(foldWord).join('')).join('')
    return patterns.flatMap((pattern) =>
      findRanges(text, pattern)
        .map(([start, end]) => glyphs.slice(start, end))
        .filter((match) => isPlausible(match, pattern))
        .flat(),
    )
  })
  return Array.from(
    Map.groupBy(matchedGlyphs, ({ line }) => line),
    ([line, glyphs]) => describeSecretText(line, glyphs),
  )
}

function describeSecretText(line: TextLine, glyphs: Glyph[]): SecretText {
  const characters = line.words.flatMap((word) => word.characters)
  // Tesseract's character boxes are imprecise, and an unconfirmed neighbour may belong to the secret.
  const indexes = glyphs
    .flatMap(({ character, word }) => (hasExactBoxes(word) ? character : word.characters))
    .map((character) => characters.indexOf(character))
  const [start, end] = [Math.min(...indexes), Math.max(...indexes) + 1]
  const [before, after] = [characters.slice(0, start), characters.slice(end)]
  const joinText = (spans: TextSpan[]) => spans.map(({ text }) => text).join('')
  return {
    ...joinSpans(characters.slice(start, end)).rect,
    y: line.rect.y,
    height: line.rect.height,
    characterCount: end - start,
    hasExactEdges: glyphs.every(({ word }) => hasExactBoxes(word)),
    line: { ...line.rect, before: joinText(before), after: joinText(after) },
    isContextConfirmed: [...before, ...after].every(({ isConfirmed }) => isConfirmed),
  }
}

/** Tesseract gives each character the height of the whole text, and the glyph matcher its own. */
function hasExactBoxes({ isConfirmed, characters, rect }: TextWord): boolean {
  return isConfirmed && characters.some((character) => character.rect.height !== rect.height)
}

function foldWord({ characters }: TextWord): string {
  return characters.map(({ text }) => foldText(text)).join('')
}

function listGlyphs(line: TextLine): Glyph[] {
  return line.words.flatMap((word) =>
    word.characters.flatMap((character) =>
      Array.from({ length: foldText(character.text).length }, () => ({ character, word, line })),
    ),
  )
}

function findRanges(text: string, pattern: string): Range[] {
  const maxDistance =
    pattern.length < MIN_APPROXIMATE_LENGTH ? 0 : Math.floor(pattern.length * MAX_ERROR_SHARE)
  const matches = findApproximateMatches(text, pattern).filter(({ distance }) => distance <= maxDistance)
  // A match that merely extends a better one would also cover the text that follows the secret.
  const ranges = matches
    .filter(
      (match) => !matches.some(({ start, distance }) => start === match.start && distance < match.distance),
    )
    .map(({ start, end }): Range => [start, end])
  for (let start = 0; start + FRAGMENT_LENGTH <= text.length; start++)
    if (pattern.includes(text.slice(start, start + FRAGMENT_LENGTH)))
      ranges.push([start, start + FRAGMENT_LENGTH])
  // NFKD turns an ellipsis into three periods.
  for (const { index } of text.matchAll(/\.{3}/g))
    for (let length = MIN_SUBSTRING_LENGTH; length < FRAGMENT_LENGTH && length <= index; length++)
      if (pattern.startsWith(text.slice(index - length, index))) ranges.push([index - length, index])
  return ranges
}

function isPlausible(match: Glyph[], pattern: string): boolean {
  const { word, line } = match[0]!
  if (pattern.length < MIN_SUBSTRING_LENGTH)
    return foldText(word.text.replaceAll(/^\p{P}+|\p{P}+$/gu, '')) === pattern || foldWord(word) === pattern
  return pattern.length >= MIN_APPROXIMATE_LENGTH || match.at(-1)!.line === line
}
