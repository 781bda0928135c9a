import { listEscapePatterns } from './escapes.ts'

/** A half-open range of UTF-16 indexes. */
export interface TextRange {
  start: number
  end: number
}

/** The number of leading characters in the RegExp that finds candidate positions. */
const PREFILTER_LENGTH = 4
/** A prefix with this many characters is a match, whatever follows it. */
const MIN_PREFIX_LENGTH = 16
const ESCAPE_LEADS = new Set('%\\&+\r\'"')
/** An ellipsis, after the remainder of a cut escape sequence or a closing quote. */
const TRUNCATION = /(?:[%\\&][\w#{]{0,8})?['"]?(?:…|\.\.\.)/y
/** Colored diffs put SGR sequences inside a value. */
const SGR_SEPARATOR = String.raw`(?:\x1b\[[\d;]*m){0,8}`

const escapeRegExps = new Map<string, RegExp[]>()

function getEscapeRegExps(character: string): RegExp[] {
  return escapeRegExps.getOrInsertComputed(character, () =>
    listEscapePatterns(character).map((source) => new RegExp(source, 'iy')),
  )
}

/** The end index of a match of the sticky `pattern` at `index`. */
function matchAt(pattern: RegExp, text: string, index: number): number | undefined {
  pattern.lastIndex = index
  return pattern.test(text) ? pattern.lastIndex : undefined
}

/**
 * Finds a character sequence in which each character is literal or escaped. It simulates an NFA, because a single
 * RegExp would backtrack exponentially on backslashes and exceed V8's size limit for a long key.
 */
export class SequenceMatcher {
  readonly #characters: string[]
  readonly #minPrefixLength: number
  readonly #separator: RegExp
  readonly #prefilter: RegExp

  /** `separator` is a RegExp source for text that may occur between two characters. */
  constructor(sequence: string, separator = '') {
    this.#characters = Array.from(sequence)
    // The start of a secret URL is not secret, and tasks mention it.
    this.#minPrefixLength = sequence.includes('://') ? Infinity : MIN_PREFIX_LENGTH
    const optionalSeparator = `${SGR_SEPARATOR}(?:${separator})?`
    this.#separator = new RegExp(optionalSeparator, 'y')
    const leading = this.#characters
      .slice(0, PREFILTER_LENGTH)
      .map((character) => `(?:${[RegExp.escape(character), ...listEscapePatterns(character)].join('|')})`)
    this.#prefilter = new RegExp(leading.join(optionalSeparator), 'gi')
  }

  /** Also returns each prefix of at least `minTruncatedLength` characters that an ellipsis follows. */
  findRanges(text: string, minTruncatedLength: number): TextRange[] {
    const ranges: TextRange[] = []
    const prefilter = this.#prefilter
    prefilter.lastIndex = 0
    for (let candidate; (candidate = prefilter.exec(text)); prefilter.lastIndex = candidate.index + 1) {
      const end = this.#findEnd(text, candidate.index, minTruncatedLength)
      if (end !== undefined) ranges.push({ start: candidate.index, end })
    }
    return ranges
  }

  #findEnd(text: string, start: number, minTruncatedLength: number): number | undefined {
    let positions = [start]
    let end: number | undefined
    for (const [index, character] of this.#characters.entries()) {
      const nextPositions = new Set<number>()
      for (const previous of positions) {
        const position = index === 0 ? previous : matchAt(this.#separator, text, previous)!
        if (text.startsWith(character, position)) nextPositions.add(position + character.length)
        if (!ESCAPE_LEADS.has(text.charAt(position))) continue
        for (const pattern of getEscapeRegExps(character)) {
          const next = matchAt(pattern, text, position)
          if (next !== undefined) nextPositions.add(next)
        }
      }
      if (nextPositions.size === 0) break
      positions = [...nextPositions]
      const isLongPrefix = index + 1 >= this.#minPrefixLength && character.trim() !== ''
      if (isLongPrefix || index + 1 === this.#characters.length) end = Math.max(...positions)
      else if (index + 1 >= minTruncatedLength)
        end = positions.find((position) => matchAt(TRUNCATION, text, position) !== undefined) ?? end
    }
    return end
  }
}
