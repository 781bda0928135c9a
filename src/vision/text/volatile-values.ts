import { tokenizeText, type Token } from './tokenize.ts'

/** What is known about the run that showed a value, to tell a clock or a generated value from a result. */
export interface VolatilityContext {
  /** The current time in ms since the epoch, by the app's clock and by the real one. */
  appTime: number
  realTime: number
  /** How long the run has lasted, in ms. */
  elapsedMs: number
  /** The approximate time at which the old frame was recorded, by the app's clock. */
  recordedTime: number
  /** Whether the app's clock was set to another date, so that any date may differ. */
  isDateShifted: boolean
  /** All text that the test types. A value in it is an input, and so never varies by itself. */
  typedText: string
}

export interface VolatileValue {
  kind: 'date' | 'time' | 'duration' | 'id'
  /** The source of a RegExp for the value's shape. */
  source: string
  /** The offsets of the value in the old text. */
  start: number
  end: number
}

interface Shape {
  kind: VolatileValue['kind']
  pattern: RegExp
  /** Returns a narrower source for one value. */
  narrow?: (text: string) => string
}

const MINUTE_MS = 60_000
const HALF_DAY_MINUTES = 720
const MONTH = '(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]{0,6}'
const WEEKDAY = '(?:(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun)[a-z]{0,6},? )?'

const SHAPES: Shape[] = [
  { kind: 'id', pattern: /\b[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}\b/ },
  { kind: 'date', pattern: /\b\d{4}[-/]\d\d[-/]\d\d(?!\d)/ },
  { kind: 'date', pattern: /\b\d\d?[-/.]\d\d?[-/.](?:\d{4}|\d\d)\b/ },
  {
    kind: 'date',
    pattern: new RegExp(String.raw`\b${WEEKDAY}(?:\d\d? ${MONTH}|${MONTH} \d\d?)(?:,? \d{4})?\b`),
  },
  { kind: 'time', pattern: /(?<![\d:])[0-2]?\d:[0-5]\d(?::[0-5]\d(?:\.\d+)?)?(?: ?[APap][Mm])?(?!\d)/ },
  { kind: 'duration', pattern: /\b\d+(?:\.\d+)? ?(?:[mnuµ]s|s|secs?|(?:milli)?seconds?)\b/ },
  {
    kind: 'id',
    pattern: /(?:\b[A-Z]{2,8}-|#)\d{3,}\b(?![.,]\d)/,
    narrow: (text) => String.raw`${text.replace(/\d+$/, '')}\d{3,}\b`,
  },
  {
    kind: 'id',
    pattern: /\b(?=[\da-f]*[a-f])(?=[\da-f]*\d)[\da-f]{8,}\b/,
    narrow: (text) => String.raw`\b[\da-f]{${text.length}}\b`,
  },
]

const TOTAL_LABEL = /(?:total|sum|balance|amount|price)\b\W*$/i
/** Whole seconds can be a setting or a result, so they count as a measurement only after one of these words. */
const MEASUREMENT_LABEL = /\b(?:in|took|after|elapsed|duration|time)\b\W*$/i

/**
 * Returns the shapes of the values in which two readings of a line differ. Returns undefined if they differ in anything
 * else, or if a value is not clearly a date, a time of day, a measured duration or a generated id.
 */
export function findVolatileValues(
  oldText: string,
  newText: string,
  context: VolatilityContext,
): VolatileValue[] | undefined {
  const patterns = SHAPES.map(({ pattern }) => pattern)
  const [oldTokens, newTokens] = [tokenizeText(oldText, patterns), tokenizeText(newText, patterns)]
  if (oldTokens.length !== newTokens.length) return undefined
  const changedTokens = oldTokens.filter(({ text }, index) => text !== newTokens[index]!.text)
  for (const token of changedTokens) {
    const newToken = newTokens[oldTokens.indexOf(token)]!
    const prefix = oldText.slice(0, token.start)
    if (token.patternIndex === undefined || token.patternIndex !== newToken.patternIndex) return undefined
    if (TOTAL_LABEL.test(prefix) || context.typedText.includes(token.text)) return undefined
    if (!isVolatile(SHAPES[token.patternIndex]!, prefix, token.text, newToken.text, context)) return undefined
  }
  // Today's date beside a varying time, such as a file's, will differ tomorrow.
  const hasChangedTime = changedTokens.some((token) => getShape(token)?.kind === 'time')
  const isCurrentDate = (token: Token) =>
    hasChangedTime && getShape(token)?.kind === 'date' && hasDayOfMonth(token.text, context.realTime)
  const volatileTokens = oldTokens.filter((token) => changedTokens.includes(token) || isCurrentDate(token))
  return volatileTokens.map((token) => {
    const { kind, pattern, narrow } = getShape(token)!
    const hasConstantSibling = oldTokens.some(
      (other) => other.patternIndex === token.patternIndex && !volatileTokens.includes(other),
    )
    const anchor = hasConstantSibling ? buildAnchor(oldTokens.slice(0, oldTokens.indexOf(token))) : ''
    return {
      kind,
      source: `${anchor}${narrow?.(token.text) ?? pattern.source}`,
      start: token.start,
      end: token.end,
    }
  })
}

const getShape = ({ patternIndex = -1 }: Token): Shape | undefined => SHAPES[patternIndex]

/** Returns a lookbehind for the position after `precedingTokens`, so that no other value of the line matches. */
function buildAnchor(precedingTokens: Token[]): string {
  const sources = precedingTokens.map((token) => getShape(token)?.pattern.source ?? RegExp.escape(token.text))
  return `(?<=^${sources.join('')})`
}

function isVolatile(
  { kind }: Shape,
  prefix: string,
  oldText: string,
  newText: string,
  context: VolatilityContext,
) {
  if (kind === 'time') return isClockTime(oldText, newText, context)
  if (kind === 'date') return context.isDateShifted || hasDayOfMonth(newText, context.realTime)
  if (kind === 'duration') return /\.|[mnuµ]s|milli/.test(oldText) || MEASUREMENT_LABEL.test(prefix)
  return true
}

function hasDayOfMonth(text: string, time: number): boolean {
  return (text.match(/\d+/g) ?? []).map(Number).includes(new Date(time).getUTCDate())
}

/** Whether `newText` is a time during the run or, as in another time zone, has moved as far as the clock has. */
function isClockTime(oldText: string, newText: string, context: VolatilityContext): boolean {
  const { appTime, realTime, elapsedMs, recordedTime } = context
  const [oldMinutes, newMinutes] = [parseMinutes(oldText), parseMinutes(newText)]
  const isDuringRun = (time: number) =>
    getClockDistance(newMinutes, (time - elapsedMs / 2) / MINUTE_MS) <= 1.5 + elapsedMs / 2 / MINUTE_MS
  const shiftMinutes = (appTime - recordedTime) / MINUTE_MS
  const followsShift =
    getClockDistance(shiftMinutes, 0) > 20 && getClockDistance(newMinutes - oldMinutes, shiftMinutes) <= 10
  return isDuringRun(appTime) || isDuringRun(realTime) || followsShift
}

function parseMinutes(time: string): number {
  const [hours = 0, minutes = 0] = time.match(/\d+/g)!.map(Number)
  return hours * 60 + minutes
}

/** The distance between two times on a 12-hour clock, in minutes. */
function getClockDistance(a: number, b: number): number {
  const distance = Math.abs(a - b) % HALF_DAY_MINUTES
  return Math.min(distance, HALF_DAY_MINUTES - distance)
}
