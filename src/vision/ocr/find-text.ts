import { joinSpans } from './spans.ts'
import type { TextLine, TextSpan } from './types.ts'

export interface TextMatch extends TextSpan {
  readonly line: TextLine
  /** The match's offset in `line.text`. */
  readonly index: number
}

/** Returns the span from offset `start` to `end` of `line.text`, or undefined if that holds only spaces. */
export function sliceLine(line: TextLine, start: number, end: number): TextSpan | undefined {
  const characters: TextSpan[] = []
  let offset = 0
  for (const word of line.words) {
    for (const character of word.characters) {
      if (offset < end && offset + character.text.length > start) characters.push(character)
      offset += character.text.length
    }
    offset++
  }
  return characters.length > 0 ? { ...joinSpans(characters), text: line.text.slice(start, end) } : undefined
}

/**
 * Finds every occurrence of `pattern` within one line. A string is matched exactly, except that any run of white
 * space equals one space. A match whose `isConfirmed` is false can be a misread and must not make a test pass.
 */
export function findText(lines: readonly TextLine[], pattern: string | RegExp): TextMatch[] {
  const expression =
    typeof pattern === 'string'
      ? new RegExp(RegExp.escape(pattern.trim().replaceAll(/\s+/g, ' ')), 'g')
      : new RegExp(pattern.source, `${pattern.flags.replaceAll(/[gy]/g, '')}g`)
  return lines.flatMap((line) =>
    [...line.text.matchAll(expression)].flatMap(({ 0: text, index }) => {
      const span = text && sliceLine(line, index, index + text.length)
      return span ? [{ ...span, line, index }] : []
    }),
  )
}
