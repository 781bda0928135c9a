import { RANK } from './change.ts'

const ERROR_TEXT =
  /\b(?:errors?|fail(?:s|ed|ure)?|exception|traceback|invalid|denied|forbidden|unauthori[sz]ed|unavailable|unable|cannot|can't|could not|couldn't|not found|timed out|went wrong|crashed|warning|undefined|null|NaN|Infinity)\b|\[object \w+\]/gi
const NUMBER = /[-−]?\d+(?:[.,]\d+)*/g
const AMOUNT = /[\p{Sc}%]|\d[.,]\d\d\b/u
/** Three dotted groups are a version, unless they are the thousands of an amount such as `1.234.567`. */
const VERSION_OR_DATE = new RegExp(
  [
    String.raw`\b(?:v|ver\.? ?|version:? ?|build:? ?#?|release:? ?)\d[\w.+-]*`,
    String.raw`\b(?!\d{1,3}(?:\.\d{3})+\b)\d+(?:\.\d+){2,}\b`,
    String.raw`\b\d{4}-\d\d-\d\d\b|\b\d\d?/\d\d?/\d{2,4}\b|\b\d\d?:\d\d(?::\d\d)?\b|© ?\d{4}`,
  ].join('|'),
  'gi',
)

const listNumbers = (text: string) => text.replaceAll(VERSION_OR_DATE, '').match(NUMBER) ?? []
const listErrorWords = (text: string): string[] => text.toLowerCase().match(ERROR_TEXT) ?? []

/** Returns `text` with each number replaced by `#`. */
export function maskNumbers(text: string): string {
  return text.replaceAll(NUMBER, '#')
}

/** Returns the rank of a change from `oldText` to `newText`. An undefined text means that the line is absent. */
export function rankTextChange(oldText: string | undefined, newText: string | undefined): number {
  const oldErrorWords = listErrorWords(oldText ?? '')
  if (listErrorWords(newText ?? '').some((word) => !oldErrorWords.includes(word))) return RANK.errorText
  if (oldText === undefined || newText === undefined) {
    const hasNumber = listNumbers(oldText ?? newText ?? '').length > 0
    return hasNumber ? RANK.text : newText === undefined ? RANK.removal : RANK.addition
  }
  if (oldText.replaceAll(VERSION_OR_DATE, '') === newText.replaceAll(VERSION_OR_DATE, ''))
    return RANK.versionOrDate
  const oldNumbers = listNumbers(oldText)
  if (oldNumbers.length === 0 || oldNumbers.join(' ') === listNumbers(newText).join(' ')) return RANK.text
  return AMOUNT.test(oldText) ? RANK.amount : RANK.number
}
