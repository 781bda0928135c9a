import { getUnion, type Point, type Rect } from '../../core/geometry.ts'
import type { TextLine, TextSpan, TextWord } from './types.ts'

/** Joins one or more spans into the span that covers them. */
export function joinSpans(spans: readonly TextSpan[], separator = ''): TextSpan {
  return {
    text: spans.map(({ text }) => text).join(separator),
    rect: spans.map(({ rect }) => rect).reduce(getUnion),
    confidence: Math.min(...spans.map(({ confidence }) => confidence)),
    isConfirmed: spans.every(({ isConfirmed }) => isConfirmed),
  }
}

export function createWord(characters: readonly TextSpan[]): TextWord {
  return { ...joinSpans(characters), characters }
}

export function createLine(words: readonly TextWord[]): TextLine {
  return { ...joinSpans(words, ' '), words }
}

export function translateRect(rect: Rect, offset: Point): Rect {
  return { x: rect.x + offset.x, y: rect.y + offset.y, width: rect.width, height: rect.height }
}

export function translateLine(line: TextLine, offset: Point): TextLine {
  const translateSpan = (span: TextSpan) => ({ ...span, rect: translateRect(span.rect, offset) })
  return createLine(line.words.map((word) => createWord(word.characters.map(translateSpan))))
}
