/** The wall clock of launched apps. A cassette stores it as data, and replay restores it. */
export interface Clock {
  /** The ISO timestamp that the clock shows when the desktop opens. */
  now: string
  /** Whether the clock stays at `now`. */
  frozen?: boolean
}

/** The `clock` option. `false` leaves the real clock, and calibration then pins no date. */
export type ClockOption =
  | false
  | {
      /** A `Date`, or an ISO date or timestamp, in UTC unless it has an offset. Default: the time of the recording. */
      now?: string | Date
      /** Stops the clock, which also stops timers that depend on it, as Tk's do. Default false. */
      frozen?: boolean
    }

const ISO_TIMESTAMP = /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d(?::\d\d(?:\.\d+)?)?)(Z|[+-]\d\d:\d\d)?)?$/
const MAX_TIME = Date.UTC(10_000, 0)

/** Converts `clock.now` to an ISO timestamp in UTC. Returns undefined unless it is a valid time from 1970 to 9999. */
export function parseClockTime(value: string | Date): string | undefined {
  const text = typeof value === 'string' ? value : (value.toJSON() ?? '')
  const [, date, time = '00:00', offset = 'Z'] = ISO_TIMESTAMP.exec(text) ?? []
  const parsed = new Date(`${date}T${time}${offset}`)
  // `Date` turns February 30 into March 2.
  const isCalendarDate = date !== undefined && new Date(date).toJSON()?.startsWith(date)
  return isCalendarDate && parsed.getTime() >= 0 && parsed.getTime() < MAX_TIME ? parsed.toJSON() : undefined
}

/** Returns the clock of an attempt: that of the validated `option` if it is set, or else the cassette's. */
export function resolveClock(option: ClockOption | undefined, stored: Clock | undefined, realDate: Date) {
  if (option === undefined) return stored
  if (option === false) return undefined
  const now = option.now === undefined ? (stored?.now ?? realDate.toJSON()) : parseClockTime(option.now)!
  return { now, frozen: option.frozen || undefined } satisfies Clock
}
