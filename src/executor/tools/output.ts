import { redactTestData } from '../../core/secret.ts'

/** Characters that a tool's result keeps from each end of a long text. */
const RESULT_END_LENGTH = 15_000
/** Characters kept of each end of a stream while it runs. */
const BUFFER_END_LENGTH = 2 ** 20
/** Where a stream was cut, half of a secret may lie within this many characters. */
const REDACTION_MARGIN = 2 ** 16

/** Cuts the middle out of a long text. Secrets go first, since half of one would not be recognised later. */
export function truncateOutput(text: string): string {
  const redacted = redactTestData(text)
  return redacted.length > 2 * RESULT_END_LENGTH ? joinEnds(redacted, redacted) : redacted
}

/** The notice gives no count, which would vary with the length of a secret or a path. */
function joinEnds(start: string, end: string): string {
  const notice = '[The middle is left out, since the text is too long. Ask for a smaller part.]'
  return `${start.slice(0, RESULT_END_LENGTH)}\n${notice}\n${end.slice(-RESULT_END_LENGTH)}`.toWellFormed()
}

/** Collects what a command prints, in bounded memory. */
export class Output {
  #start = ''
  #end = ''
  #isTruncated = false

  add(text: string): void {
    if (this.#start.length < BUFFER_END_LENGTH) this.#start += text
    else this.#end += text
    if (this.#end.length <= 2 * BUFFER_END_LENGTH) return
    this.#end = this.#end.slice(-BUFFER_END_LENGTH)
    this.#isTruncated = true
  }

  /** The output as `truncateOutput` returns it, with `transform` applied before truncation. */
  toText(transform: (text: string) => string): string {
    if (!this.#isTruncated) return truncateOutput(transform(this.#start + this.#end))
    return joinEnds(
      redactTestData(transform(this.#start)).slice(0, -REDACTION_MARGIN),
      redactTestData(transform(this.#end)).slice(REDACTION_MARGIN),
    )
  }
}
