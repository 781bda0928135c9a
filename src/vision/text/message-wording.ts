const ERROR_WORDS =
  /(?<!\b(?:no|0|without) )\b(?:\w*(?:error|exception)s?|fail(?:ed|ure)|fatal|traceback|unavailable|denied|refused|timed out|unable to|could(?: not|n['’]t)|can(?:not|['’]t)|went wrong|not saved)\b(?!:? 0\b)/i

const PROGRESS_PATTERNS = [
  /…|\.\.\./,
  /\d ?%|\b\d+ ?(?:of|\/) ?\d+\b/,
  /^\W*(?:(?:still|now|re) ?)?(?!(?:warn|miss|someth|noth)ing)\p{L}{2,}ing\b/iu,
  /\b(?:loading|wait|waiting|busy|pending|queued|progress|moment|almost|stand by|(?:hang|hold) (?:on|tight)|a (?:sec|second|while)|taking)\b/i,
]

/** Returns whether `text` reads like an English error message. */
export const isErrorText = (text: string): boolean => ERROR_WORDS.test(text)

/** Returns whether `text` reads like a loading state: an ellipsis, a percentage, or English such as `Saving`. */
export function isProgressText(text: string): boolean {
  return !isErrorText(text) && PROGRESS_PATTERNS.some((pattern) => pattern.test(text))
}

/** The identity of a message. A counter or a time within a message does not make it another one. */
export const getMessageKey = (text: string): string => text.replaceAll(/\d+/g, '0')
