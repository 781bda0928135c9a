import type { Clock } from '../../core/clock.ts'
import type { TrialClock } from './trial.ts'

const MINUTE_MS = 60_000
const DAY_MS = 24 * 60 * MINUTE_MS
/** Changes the year, month, day, weekday, hour and minute. */
const DATE_SHIFT_MS = 400 * DAY_MS + (5 * 60 + 17) * MINUTE_MS
const TIME_SHIFT_MS = 37 * MINUTE_MS
/** A pinned clock starts at least this long before midnight, so that a slow replay stays on the recorded date. */
const MIDNIGHT_MARGIN_MS = 30 * MINUTE_MS

/** Returns the clock of a trial, or undefined for `unchanged`. `recordedTime` is in ms since the epoch. */
export function getTrialClock(kind: TrialClock, recordedTime: number): Clock | undefined {
  if (kind === 'unchanged') return undefined
  const lastStart = recordedTime - (recordedTime % DAY_MS) + DAY_MS - MIDNIGHT_MARGIN_MS
  const pinnedTime = Math.min(recordedTime, lastStart)
  const time = {
    pinned: pinnedTime,
    'other-date': recordedTime + DATE_SHIFT_MS,
    'other-time': pinnedTime + (pinnedTime + TIME_SHIFT_MS <= lastStart ? TIME_SHIFT_MS : -TIME_SHIFT_MS),
  }[kind]
  return { now: new Date(time).toISOString() }
}
