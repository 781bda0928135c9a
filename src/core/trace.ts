import type { Call } from './call.ts'
import type { Divergence } from './divergence.ts'
import type { Rect } from './geometry.ts'
import type { DesktopInfo } from './machine.ts'
import type { Mode } from './mode.ts'
import type { Recording } from './timeline.ts'
import type { Spend } from './usage.ts'

/** One recorded request, resent to a live model. */
export interface DriftRow {
  /** The ids of the recorded completion and of the live one. */
  recorded: string
  live: string
  /** The index of the frame that both requests contained. */
  frame?: number
  recordedCalls: Call[]
  liveCalls: Call[]
  liveWords: string
  agrees: boolean
}

/** The result of a calibration that has passed. */
export interface CalibrationSummary {
  replayCount: number
  /** One clause for each addition to the cassette. */
  learned: string[]
  /** Why the date is not pinned or checked: the test fails with a changed clock, or libfaketime is missing. */
  dateProblem?: 'conflict' | 'unavailable'
}

/** What happened in one test. It is plain data, so that it can travel from a worker or a shard to a reporter. */
export interface Trace {
  mode: Mode
  /** `recorded` means that the agent was tested, and no app. */
  desktop: DesktopInfo['kind'] | 'recorded'
  /** The cassette's directory, relative to the project. */
  cassette: string
  /** The cassette that was replayed, or the one that was being made. */
  recording?: Recording
  /** The cassette that `recording` replaces, after an accept, a heal or a new recording. */
  previous?: Recording
  /** Whether `recording` was made or changed by this run. */
  changed: boolean
  /** How long each step of `recording` took in this run, in ms. Steps past the end of this were not reached. */
  durations: number[]
  /** Areas that `desktop.ignore` left out, from one timeline index up to but not including another. */
  ignored: { rect: Rect; from: number; to: number }[]
  divergence?: Divergence
  calibration?: CalibrationSummary
  /** The image of the whole screen when the test failed or, in a live view, of the screen now. */
  actual?: string
  apps: { command: string; output: string; exit?: string }[]
  /** The API usage and cost of this run. */
  spent: Spend & { requests: number }
  drift?: { model: string; rows: DriftRow[] }
  /** Every WebP image named above, in base64. */
  images: Record<string, string>
}

/** A line of `.cua/actions.jsonl`. */
export interface LogEntry {
  id: string
  /** An ISO date and time. */
  time: string
  /** The spec file, relative to the project, and the test's full name. */
  file: string
  test: string
  /** Distinguishes tests of the same name, and names the test's directory in `.cua/evidence`. */
  testKey?: string
  mode: Mode
  /** Absent for the test's own direct steps, and for checks of the screen. */
  step?: number
  /** A `Call`'s tool; `desktop` for the test's own steps; `screen` for a check. */
  tool: string
  arguments: Record<string, unknown>
  result?: string
  /** The tokens of the completion, on the first step that it asked for. */
  tokens?: Spend['usage']
  /** In ms. */
  duration: number
  /** `<cassette directory>#<frame index>`, or the path of a PNG for a screen that no cassette holds. */
  before?: string
  after?: string
  error?: string
  completion?: string
}
