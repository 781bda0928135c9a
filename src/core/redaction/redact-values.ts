import { ValueMatcher } from './value-matcher.ts'

export const REDACTED_TEXT = '[secret]'

const matchers = new Map<string, ValueMatcher>()

/**
 * Replaces each occurrence of `values` in `text`, in any encoding that `ValueMatcher` finds. A prefix of a value
 * that an ellipsis follows is replaced if it has at least `minTruncatedLength` characters.
 */
export function redactValues(text: string, values: Iterable<string>, minTruncatedLength: number): string {
  const ranges = [...values].flatMap((value) =>
    matchers.getOrInsertComputed(value, () => new ValueMatcher(value)).findRanges(text, minTruncatedLength),
  )
  let redacted = ''
  let index = 0
  for (const { start, end } of ranges.toSorted((a, b) => a.start - b.start)) {
    if (start >= index) redacted += text.slice(index, start) + REDACTED_TEXT
    index = Math.max(index, end)
  }
  return redacted + text.slice(index)
}
