import type { Frame } from '../../core/frame.ts'
import type { Rect } from '../../core/geometry.ts'
import type { Patch } from '../../core/timeline.ts'
import type { VolatileValue } from '../../vision/text/volatile-values.ts'

// Calibration is a series of replays, its trials. Every index in this directory is an index of the cassette's entries.

/**
 * `unchanged` is the clock that the test would have without calibration. `pinned` starts at the time of the recording.
 * `other-date` and `other-time` are probes, which show what depends on the date and on the time of day.
 */
export type TrialClock = 'unchanged' | 'pinned' | 'other-date' | 'other-time'

/** A second exact appearance of the frame of one entry. */
export interface Alternative {
  index: number
  patch: Patch
}

/** A value that varies between runs, in the recorded frame of one entry. */
export interface LearnedValue {
  index: number
  kind: VolatileValue['kind']
  frame: Frame
  /** The bounds of the value or, if it is partly covered, of its visible part. */
  rect: Rect
  /** `area` is the bounds of the value's line. A partly covered value can't be read, so it is masked and has no pattern. */
  pattern?: { source: string; area: Rect }
  /** Marks a date that needs no pattern if the clock is pinned. */
  followsAppClock: boolean
}

/** The conditions of one replay. */
export interface Trial {
  clock: TrialClock
  /** The milliseconds to wait after an entry's frame has matched, by index. */
  delays: ReadonlyMap<number, number>
  alternatives: readonly Alternative[]
  /** Whether the replay continues past a screen that could be an alternative, and reports it. */
  collectsAlternatives: boolean
  isUnderLoad: boolean
}

export interface Mismatch {
  index: number
  /**
   * `screen`: a frame differs. `error`: it differs and shows an error message, or a tool result or an assertion of the
   * test fails. `fatal`: no delay can help, as after a crash or a changed task.
   */
  cause: 'screen' | 'error' | 'fatal'
}

export interface TrialResult {
  /** The first failure or collected alternative. Absent if the test passed without either. */
  mismatch?: Mismatch
  /** The collected alternatives. Empty unless the test passed with them. */
  alternatives: readonly Alternative[]
  hasNewPatterns: boolean
  /** Whether this trial or an earlier one showed a date that follows the app's clock. */
  showsDate: boolean
}
