import type { Approver } from '../core/approval.ts'
import type { Call } from '../core/call.ts'
import type { Machine } from '../core/machine.ts'
import type { Mode } from '../core/mode.ts'
import type { Trace } from '../core/trace.ts'
import type { PendingRecording } from '../strategies/verify.ts'
import type { CalibrationProgress } from './session-calibration.ts'
import type { CuaOptions, TestOptions } from './options.ts'

/** The settings that all tests of one run share. It is plain data, so that it can be sent to a worker. */
export interface RunContext {
  options: CuaOptions
  mode: Mode
  /** From `--model`. It replaces the option for live requests, and is no part of a cassette's identity. */
  model?: string
  /** The directory of the project, and of the whole run. */
  projectRoot: string
  root: string
  /** The project's name, if the user gave it one. */
  project: string
  /** The id of the process that promotes recordings. */
  ownerPid: number
  /** Whether tests may pause for a person, and so have no timeout. */
  pausing: boolean
}

/** The names and paths that identify a test. */
export interface Identity {
  /** The names of its suites, then its own. */
  names: string[]
  /** `names`, joined with ` > `. */
  name: string
  /** The spec's path, relative to the run's root. */
  file: string
  line?: number
  /** The cassette's directory. A recording on a host's desktop adds a suffix to it. */
  directory: string
  /** Short, safe in a path, and the same on every machine. */
  key: string
}

/** What the next attempt at a test needs to know of the previous one. */
export interface PreviousAttempt extends CalibrationProgress {
  repeat: number
  /** The total of all attempts so far. */
  spent: Trace['spent']
}

/** The outcome of one attempt, for reporting. */
export interface AttemptResult {
  /** `Identity.key` of the test. */
  testKey: string
  passed: boolean
  /** The path of the PNG of the screen at the failure, relative to the run's root. */
  evidence?: string
  trace: Trace
  /** Set only if the attempt passed. */
  pending?: PendingRecording
  /** Printed once for the run, however many tests give it. */
  warning?: string
}

/** Lets a person watch or pause one attempt. */
export interface SessionMonitor {
  opened(machine: Machine): Promise<void>
  beforeStep(step: number, call: Call): Promise<void>
  close(): Promise<void>
}

/** All that a session needs from the program that runs its test. Vitest is one host; a plain script can be one. */
export interface SessionHost {
  readonly context: RunContext
  readonly identity: Identity
  /** The host's own id of the test, unique in the run. */
  readonly testId: string
  /** The test's own options, which override `context.options`. */
  readonly options?: TestOptions
  /** Aborts when the test is cancelled or times out. */
  readonly signal: AbortSignal
  /** 0 for the first run of the test and its retries. Later repeats calibrate the first run's recording. */
  readonly repeatIndex: number
  /** Shared by all attempts at the test. The session sets `last` when it ends. */
  readonly attempts: { last?: PreviousAttempt }
  /** Every test of the same spec, this one included. */
  listSpecTests(): Identity[]
  /** Whether the host has failed or skipped the test, as after an assertion error in its body. */
  hasStopped(): boolean
  /** Puts `error` first among the errors of a failed test, unless it is among them. */
  prependError(error: Error): void
  /** Imports a module that an option names. */
  importModule(file: string): Promise<Record<string, unknown>>
  /** Asks a person. It approves each step on the host's desktop, unless the test sets `approve`. */
  readonly askForApproval: Approver
  publishResult(result: AttemptResult): Promise<void>
}
