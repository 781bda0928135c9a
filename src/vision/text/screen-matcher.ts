import type { Frame } from '../../core/frame.ts'
import { now } from '../../core/time.ts'
import { findDifference, matchesExpectation, type Expectation } from '../compare.ts'
import { differsOnlyAtSecrets } from './secret-text-lines.ts'
import { maskVariableText, matchesWithVariableText } from './variable-text.ts'

/** Until text has been needed, a mismatch is read only after this long, since most are an app that is still drawing. */
const READ_DELAY_MS = 250
/** A differing area that exceeds both dimensions is rarely variable text, so it is read only after `LARGE_READ_DELAY_MS`. */
const MAX_TEXT_AREA = { width: 400, height: 400 }
const LARGE_READ_DELAY_MS = 2000

/** Text that is replaced during this many consecutive reads is a fast timer, whose latest value cannot be read. */
const MAX_OUTDATED_READS = 3

/** A read of one frame. `masked` is its expectation with the permitted text masked, once the read has finished. */
interface Read {
  frame: Frame
  expected: Expectation
  finished: Promise<void>
  masked?: Expectation
  error?: Error
}

/**
 * Compares the frames of one replay with their expectations, by pixels and then by text rules. It reads in the
 * background, so that a wait keeps capturing. It defers the first read, so that a replay whose screens all become equal
 * does not load the reader.
 */
export class ScreenMatcher {
  #hasMatchedText = false
  /** The number of consecutive reads whose frame was replaced before they finished. */
  #outdatedReadCount = 0
  #read: Read | undefined
  /** The start of the current mismatch. */
  #mismatch: { expected: Expectation; startTime: number } | undefined

  /** Compares without reading. `undefined` means that only `matchText` can decide. */
  matchPixels(frame: Frame, expected: Expectation): boolean | undefined {
    if (matchesExpectation(frame, expected)) return true
    return expected.textRules?.length || differsOnlyAtSecrets(frame, expected) ? undefined : false
  }

  /**
   * Advances the comparison of an undecided `frame` by text, and resolves to undefined while there is no result.
   * With `isFinal`, it waits for one.
   */
  async matchText(frame: Frame, expected: Expectation, isFinal: boolean): Promise<boolean | undefined> {
    if (this.#mismatch?.expected !== expected) this.#mismatch = { expected, startTime: now() }
    for (;;) {
      if (isFinal) await this.#read?.finished
      if (this.#read && !this.#read.masked) return undefined
      const comparisonResult = this.#takeComparisonResult(frame, expected)
      if (comparisonResult !== undefined) return comparisonResult
      if (!isFinal && now() - this.#mismatch.startTime < this.#getReadDelay(frame, expected)) return undefined
      this.#startRead(frame, expected)
    }
  }

  /** Returns whether `frame` can be the screen from before an input, which `stale` describes. */
  async matchesStale(frame: Frame, stale: Expectation): Promise<boolean> {
    return this.#hasMatchedText ? matchesWithVariableText(frame, stale) : matchesExpectation(frame, stale)
  }

  #getReadDelay(frame: Frame, expected: Expectation): number {
    const isLarge = findDifference(frame, expected).areas.some(
      ({ width, height }) => width > MAX_TEXT_AREA.width && height > MAX_TEXT_AREA.height,
    )
    return isLarge ? LARGE_READ_DELAY_MS : this.#hasMatchedText ? 0 : READ_DELAY_MS
  }

  #startRead(frame: Frame, expected: Expectation): void {
    const read: Read = {
      frame,
      expected,
      finished: maskVariableText(frame, expected).then(
        (masked) => void (read.masked = masked),
        (error: Error) => void Object.assign(read, { masked: expected, error }),
      ),
    }
    this.#read = read
  }

  /** Consumes the finished read. Its masks apply to a later `frame` only after `MAX_OUTDATED_READS`. */
  #takeComparisonResult(frame: Frame, expected: Expectation): boolean | undefined {
    const read = this.#read
    this.#read = undefined
    if (!read?.masked || read.expected !== expected) return undefined
    if (read.error) throw read.error
    this.#outdatedReadCount = read.frame === frame ? 0 : this.#outdatedReadCount + 1
    if (read.frame !== frame && this.#outdatedReadCount < MAX_OUTDATED_READS) return undefined
    const isMatch = matchesExpectation(frame, read.masked)
    this.#hasMatchedText ||= isMatch
    return isMatch || (read.frame === frame ? false : undefined)
  }
}
