import type { Call } from '../core/call.ts'
import type { DistinctChange } from '../core/distinct-change.ts'
import type { Mode } from '../core/mode.ts'
import type { ManualState } from '../core/step-source.ts'
import type { Trace } from '../core/trace.ts'

/** A test, or a failure outside any test: of a spec, of a suite's hook, or of the run. */
export interface ReportTest {
  /** Unique in the report, and the same in every run. */
  id: string
  /** With the names of its suites. */
  name: string
  /** Relative to the project. */
  file: string
  line?: number
  project?: string
  /** `stored` is a cassette that is shown without having been run. An `interrupted` test has no result. */
  state: 'passed' | 'failed' | 'skipped' | 'running' | 'interrupted' | 'stored'
  /** In ms. */
  duration: number
  errors: string[]
  trace?: Omit<Trace, 'images'>
  /** Set if the test is flaky: it passed on a retry. `evidence` is the path of the failing screen's PNG. */
  failedAttempt?: Pick<ReportTest, 'errors' | 'trace'> & { evidence?: string }
}

/** The data embedded in the report page. */
export interface ReportData {
  /** An ISO date and time. */
  startedAt: string
  duration: number
  mode: Mode
  tests: ReportTest[]
  /** The changes at which the run failed, or that it stored. The most suspect is first. */
  changes?: DistinctChange[]
  /** Set on the page of `review --open`: the command to which it appends `--reject`. */
  reviewCommand?: string
  /** WebP images by name, in base64, each once for the whole report. */
  images: Record<string, string>
}

/** A prompt that blocks a test until the user answers. */
export interface UserPrompt {
  /** An `approval` is allowed or denied. A `pause` can only be resumed. */
  kind: 'approval' | 'pause'
  test: string
  title: string
  reason: string
  /** The screen, as a PNG in base64. */
  screen?: string
  call?: Call
}

/** What the live server sends to the page. Tests and images add to those sent before; questions replace them. */
export interface LiveUpdate extends ReportData {
  /** False between the runs of watch mode. */
  isRunning: boolean
  /** The ids of all current tests. The page removes any other test. */
  testIds: string[]
  /** Absent if they have not changed. */
  questions?: (UserPrompt & { id: number })[]
  /** Absent if it has not changed, or without `--manual`. */
  manual?: ManualState
  /** The names of images that are no longer referenced. */
  dropped: string[]
}
