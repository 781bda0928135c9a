import type { Rect } from './geometry.ts'
import { quoteText } from './text.ts'

/** The difference of one line of text between two frames. `added` has no old fields, and `removed` no new ones. */
export interface TextChange {
  /** `moved`: equal text at another position. `restyled`: equal text at the same position, in other pixels. */
  kind: 'changed' | 'added' | 'removed' | 'moved' | 'restyled'
  oldText?: string
  newText?: string
  oldRect?: Rect
  newRect?: Rect
}

const MAX_QUOTE_LENGTH = 120
/** The number of equal characters that stay before the first difference when a long line is shortened. */
const CONTEXT_LENGTH = 30

/** Formats `change` as one clause, such as `"Total: 108.00" became "Total: 103.00"`. Control characters are escaped. */
export function formatTextChange({ kind, oldText = '', newText = '' }: TextChange): string {
  const isLong = kind === 'changed' && Math.max(oldText.length, newText.length) > MAX_QUOTE_LENGTH
  let prefixLength = 0
  if (isLong) prefixLength = `${oldText}\n`.split('').findIndex((unit, index) => unit !== newText[index])
  const start = Math.max(0, prefixLength - CONTEXT_LENGTH)
  const [oldQuote, newQuote] = [oldText, newText].map((text) =>
    quoteText(start > 0 ? `…${text.slice(start).toWellFormed()}` : text, MAX_QUOTE_LENGTH),
  )
  return {
    changed: `${oldQuote} became ${newQuote}`,
    added: `${newQuote} appeared`,
    removed: `${oldQuote} disappeared`,
    moved: `${oldQuote} moved`,
    restyled: `${oldQuote} has the same text, but its look changed`,
  }[kind]
}
