import { SequenceMatcher, type TextRange } from './sequence-matcher.ts'

/** Shorter derived forms occur by chance. */
const MIN_LENGTH = { line: 8, base64: 6, hexBytes: 6 }
const BASE64_CHARACTER = /[\w+/-]/
const BASE64_TAIL = /[\w+/-]*(?:=|%3d|\\u003d){0,2}/iy
const LINE_BREAK = String.raw`\r?\n[ \t]*|(?:\\r)?\\n`

/** Finds one secret value in text, in the encodings that programs commonly apply to it. */
export class ValueMatcher {
  readonly #matchers: SequenceMatcher[]
  readonly #base64Matchers: SequenceMatcher[]

  constructor(value: string) {
    const trimmed = value.trim() || value
    const bytes = Buffer.from(trimmed)
    // Diffs and loggers put a prefix on each line of a multiline value.
    const lines = trimmed
      .split('\n')
      .map((line) => line.trim())
      .filter((line) => line.length >= MIN_LENGTH.line)
    const forms = [value, trimmed, trimmed.normalize('NFC'), trimmed.normalize('NFD'), ...lines]
    const hex = bytes.toString('hex')
    const hexForms = bytes.length >= MIN_LENGTH.hexBytes ? [hex, hex.toUpperCase()] : []
    this.#matchers = [
      ...createMatchers([...forms.map((form) => form.toWellFormed()), value]),
      ...createMatchers([Buffer.from(value).toString('base64')]),
      ...createMatchers(hexForms, String.raw`\s{1,2}|:`),
    ]
    this.#base64Matchers = createMatchers(listBase64Forms(bytes), LINE_BREAK)
  }

  /** See `SequenceMatcher.findRanges`. The ranges may overlap. */
  findRanges(text: string, minTruncatedLength: number): TextRange[] {
    const findAll = (matchers: SequenceMatcher[]) =>
      matchers.flatMap((matcher) => matcher.findRanges(text, minTruncatedLength))
    return [...findAll(this.#matchers), ...expandToBase64Tokens(text, findAll(this.#base64Matchers))]
  }
}

function createMatchers(sequences: string[], separator?: string): SequenceMatcher[] {
  return Array.from(new Set(sequences), (sequence) => new SequenceMatcher(sequence, separator))
}

/** For each of the three byte alignments, the base64 and base64url characters that `bytes` alone determines. */
function listBase64Forms(bytes: Buffer): string[] {
  return [0, 1, 2]
    .flatMap((offset) => {
      const padded = Buffer.concat([Buffer.alloc(offset), bytes])
      const [start, end] = [Math.ceil((offset * 4) / 3), Math.floor((padded.length * 4) / 3)]
      return [padded.toString('base64').slice(start, end), padded.toString('base64url').slice(start, end)]
    })
    .filter((form) => form.length >= MIN_LENGTH.base64)
}

/** The adjacent characters hold bits of the value, and the rest of the token shifts with the value's length. */
function expandToBase64Tokens(text: string, ranges: TextRange[]): TextRange[] {
  const tokens: TextRange[] = []
  for (const range of ranges.toSorted((a, b) => a.start - b.start)) {
    const previousEnd = tokens.at(-1)?.end ?? 0
    if (range.end <= previousEnd) continue
    let { start } = range
    while (start > previousEnd && BASE64_CHARACTER.test(text.charAt(start - 1))) start--
    BASE64_TAIL.lastIndex = range.end
    BASE64_TAIL.test(text)
    tokens.push({ start, end: BASE64_TAIL.lastIndex })
  }
  return tokens
}
