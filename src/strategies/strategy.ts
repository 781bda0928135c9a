import type { Cassette } from '../cassette/cassette.ts'
import type { EntryOf } from '../cassette/schema.ts'
import type { CassetteWriter } from '../cassette/writer.ts'
import type { Call, Outcome } from '../core/call.ts'
import type { Difference } from '../core/divergence.ts'
import type { Frame } from '../core/frame.ts'
import type { Expectation, Tolerance } from '../vision/compare.ts'
import type { LiveDesktop } from '../executor/live-desktop.ts'
import type { Handover } from './handover.ts'

/** The version of the computer tool, and the size of the screenshots, of one conversation. */
export type ConversationConfig = Pick<EntryOf<'run'>, 'dialect' | 'view'>

type Completion = EntryOf<'completion'>

/** A request to a model. */
export interface CompletionRequest extends Pick<Completion, 'previous' | 'digest' | 'request'> {
  /** Sends the live request. The returned fields override those of this object. Replay never calls it. */
  send(): Promise<
    (Pick<Completion, 'id' | 'reply' | 'cost' | 'ms'> & Partial<Omit<Completion, 'type'>>) | Handover
  >
  customAgent?: CustomAgentRequest
}

/** The additional data of a custom agent's request, which is matched field by field instead of by digest. */
export interface CustomAgentRequest {
  /** Called before `send` when recording. */
  prepare(context: RecordingContext): Promise<void>
  /** Returns the difference from the request of the recorded `entry`, if any. */
  findDifference(entry: Completion, cassette: Cassette): Promise<Difference | undefined>
  /** Whether the agent may have sent input by itself since the last reply. */
  mayHaveSentInput: boolean
  /** Milliseconds to wait for the requests that were answered before this one in the recording. */
  reorderTimeoutMs: number
}

export interface RecordingContext {
  writer: Pick<CassetteWriter, 'storeImage'>
  /** Starts observing the screen. */
  startFrameRecorder(): Promise<unknown>
}

/** How the screen is compared. */
export interface CompareOptions {
  matchTimeout: number
  hold: number
  pace?: number
  tolerance?: Tolerance
}

export interface Step {
  call: Call
  /**
   * An `input` goes to the app. A `tool` is bash, the editor or a user's tool. `none` does not depend on the
   * screen: a malformed call, or a query of the pointer position.
   */
  kind: 'input' | 'tool' | 'screenshot' | 'zoom' | 'wait' | 'none'
  compareOptions: CompareOptions
  /** Milliseconds that the step's screen must have lasted. */
  minStableMs?: number
  /** Whether a person is waiting for the input, so that it is recorded without the full wait for a settled screen. */
  isInteractive?: boolean
  /** Throws to refuse the step. It gets the call that will be performed. */
  approve?: (call: Call) => Promise<void>
  /** Performs `call`, and resolves to its outcome in stored form. */
  perform(call: Call): Promise<Outcome>
  /** Whether `actual` is equivalent to `recorded`, given the placeholder `values` of the recording. */
  isEquivalent?(recorded: string, actual: string, values: Record<string, string>): boolean
}

export interface StepResult {
  /** What was performed. */
  call: Call
  /** As it is stored. */
  outcome: Outcome
  /** The frame that the cassette holds for the step. */
  frame?: Frame
}

export interface ScreenCheck extends Pick<EntryOf<'screen'>, 'kind' | 'name'> {
  compareOptions: CompareOptions
  /** Set if the test's body has ended. */
  closing?: boolean
}

/** The current cassette of a strategy. */
export interface CassetteState {
  cassette?: Cassette
  /** Whether `cassette` is a new recording in a pending directory. */
  changed: boolean
}

/**
 * The source of a test's completions and the checker of its steps. Each mode has one implementation, so that
 * callers never branch on the mode.
 */
export interface CassetteStrategy {
  /** Preloads the first frames. Called while an app starts. */
  prefetch?(): void
  /** Begins a conversation and returns its configuration, which in replay is the recorded one. */
  openConversation(run: EntryOf<'run'>): Promise<ConversationConfig>
  requestCompletion(completionRequest: CompletionRequest): Promise<EntryOf<'completion'> | Handover>
  runStep(step: Step): Promise<StepResult | Handover>
  /** Checks the screen outside any step. There is no frame if the test has no desktop. */
  checkScreen(check: ScreenCheck): Promise<Frame | undefined | Handover>
  /** Called before the test acts on the desktop by itself, which no cassette records. */
  interrupt(): Promise<void>
  /** The directory of the cassette that holds the frames so far, once there is one. */
  readonly directory: string | undefined
  /** The divergence that made the current conversation switch from replay to recording. */
  readonly divergence?: DivergenceSignal
  /** Returns the current cassette. It may be called at any time. */
  getState(): Promise<CassetteState>
  /** Closes the cassette. If `passed` is true, it may still reject, for example on unused entries. */
  close(passed: boolean): Promise<void>
}

/** What a strategy needs from its session. */
export interface StrategyContext {
  /** The live desktop, once there is one. */
  getDesktop(): LiveDesktop | undefined
  /** Whether recorded frames and results replace the live desktop. */
  recorded: boolean
  /** Whether a screen that differs is recorded again, as in `--heal` and `--accept`. */
  updatesScreens?: boolean
  signal: AbortSignal
  /** Tells the user what a replay is waiting for. */
  printNotice(text: string): void
  /** The source of the test and its helpers. */
  readTestSource(): string
}

/** Thrown where a test diverges from its cassette. The session converts it to a `ReplayDivergenceError`. */
export class DivergenceSignal extends Error {
  readonly difference: Difference
  readonly position: { cassette: Cassette; at: number; completion?: string }
  /** The actual screen, with secrets masked, and the expected one. If `actual` is not the last, `laterFrame` is. */
  readonly evidence: { actual: Frame; expected: Expectation; laterFrame?: Frame } | undefined

  constructor(
    difference: Difference,
    position: DivergenceSignal['position'],
    evidence?: DivergenceSignal['evidence'],
  ) {
    super(difference.kind)
    this.difference = difference
    this.position = position
    this.evidence = evidence
  }
}
