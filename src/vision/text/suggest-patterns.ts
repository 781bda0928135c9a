import { areTokensEquivalent, tokenizeText } from './tokenize.ts'

const MONTH = '(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]*'
const WEEKDAY = '(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun)[a-z]*'

/** Dates, times, durations and ids. An amount or a count is never among them: a change of one is usually the fault. */
const VOLATILE_PATTERNS = [
  /[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}/i,
  /\d{4}-\d\d-\d\dT[\d:.]+Z?/,
  /\d{4}-\d\d-\d\d/,
  /\d\d?\/\d\d?\/\d{2,4}/,
  /\d\d?\.\d\d?\.\d{4}/,
  new RegExp(String.raw`(?:${WEEKDAY},? )?${MONTH} \d\d?(?:, \d{4})?\b`),
  new RegExp(String.raw`(?:${WEEKDAY},? )?\d\d? ${MONTH}(?: \d{4})?`),
  /\d\d?:\d\d(?::\d\d(?:\.\d+)?)?(?: ?[AP]M)?/,
  /just now|\b(?:\d+|an?) (?:second|minute|hour|day|week|month|year)s? ago/,
  /\d+(?:\.\d+)? ?(?:ms|s|secs?|seconds?|min|minutes?)\b/,
  /#\d{3,}/,
  /\b(?=[a-f]*\d)(?=\d*[a-f])[\da-f]{7,}\b/,
]

/** Returns patterns for the ids in `text` that have a prefix, such as `ORD-4821` or `id 4821`, the narrowest first. */
function listIdPatterns(text: string): RegExp[] {
  const prefixes = text.matchAll(/\b(?:[A-Z]{2,}[-_]|[a-z]{2,}_|(?:ID|id|Id|PID|pid):? )(?=[\dA-Za-z]{3})/g)
  return [...new Set(prefixes.map(([prefix]) => prefix))].flatMap((prefix) =>
    [String.raw`\d+`, String.raw`[\dA-F]+`, String.raw`[\da-f]+`, String.raw`[A-Za-z]*\d\w*`].map(
      (suffix) => new RegExp(String.raw`${prefix}${suffix}\b`),
    ),
  )
}

/**
 * Returns the patterns under which `oldText` and `newText` are equivalent, if they differ only in dates, times,
 * durations or ids. Otherwise it returns an empty array.
 */
export function suggestPatterns(oldText: string, newText: string): RegExp[] {
  const isSufficient = (patterns: RegExp[]) =>
    areTokensEquivalent(tokenizeText(oldText, patterns), tokenizeText(newText, patterns))
  const hasMatchInBoth = (pattern: RegExp) => pattern.test(oldText) && pattern.test(newText)
  let patterns = [...listIdPatterns(oldText), ...VOLATILE_PATTERNS].filter(hasMatchInBoth)
  if (!isSufficient(patterns)) return []
  for (const pattern of patterns.toReversed()) {
    const remaining = patterns.filter((other) => other !== pattern)
    if (isSufficient(remaining)) patterns = remaining
  }
  return patterns
}
