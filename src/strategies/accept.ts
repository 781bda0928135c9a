import type { EntryOf } from '../cassette/schema.ts'
import { getStoredFrames } from '../cassette/timeline.ts'
import type { Call, Outcome } from '../core/call.ts'
import type { Frame } from '../core/frame.ts'
import { toCanonicalJson } from '../core/json.ts'
import { hasBoundingBoxMask } from '../core/mask-list.ts'
import type { ReferenceFrame } from '../core/reference-frame.ts'
import { KnownChanges } from '../vision/known-changes.ts'
import { matchesWithVariableText } from '../vision/text/variable-text.ts'
import { findUnexpectedExit } from './screen-divergence.ts'
import { CassetteEdits } from './cassette-edits.ts'
import { TargetRelocator } from './target-relocator.ts'
import { describeEntry } from './cassette-cursor.ts'
import type { Handover } from './handover.ts'
import type { RecordStrategy } from './record.ts'
import type { ReplayStrategy } from './replay.ts'
import { findAssertion, countLeadingAssertions, countRestOfRun } from './seek.ts'
import type { CassetteEditor } from './cassette-editor.ts'
import {
  DivergenceSignal,
  type ScreenCheck,
  type CompareOptions,
  type CassetteState,
  type CompletionRequest,
  type ConversationConfig,
} from './strategy.ts'
import type { Step, StepResult, CassetteStrategy, StrategyContext } from './strategy.ts'
import { assertUnusedEntriesDeleted } from './unused-entries.ts'

const SCREEN_DIVERGENCE_KINDS = new Set(['screen-changed', 'never-settled', 'did-not-hold'])

const isScreenDivergence = (error: unknown): error is DivergenceSignal =>
  error instanceof DivergenceSignal && SCREEN_DIVERGENCE_KINDS.has(error.difference.kind)

export interface AcceptPolicy {
  /** Whether a check or an extraction whose screen changed is asked again. If not, no model is ever called. */
  rechecksAnswers: boolean
}

/** Implements `--accept`: repeats the recorded actions and records the current screens. */
export class AcceptStrategy implements CassetteStrategy {
  readonly #editor: CassetteEditor
  readonly #source: ReplayStrategy
  readonly #context: StrategyContext
  readonly #policy: AcceptPolicy
  readonly #relocator: TargetRelocator
  readonly #edits = new CassetteEdits()
  readonly #knownChanges = new KnownChanges()
  #run: EntryOf<'run'> | undefined
  /** Whether the last screen differed from the recording. If so, the next step does not wait for `matchTimeout`. */
  #lastFrameDiffered = false
  /** Whether there are new screenshots, which are classified at the next input. */
  #hasPendingScreenshots = false
  /** Whether a tool's text has changed in this run, and with it the digests of the requests that follow. */
  #hasToolTextChanged = false
  /** Whether the current question is asked again, so that its completions are live. */
  #isRechecking = false

  constructor(editor: CassetteEditor, context: StrategyContext, policy: AcceptPolicy) {
    this.#policy = policy
    this.#editor = editor
    this.#source = editor.source!
    this.#context = context
    this.#relocator = new TargetRelocator(this.#source, context)
  }

  get directory(): string | undefined {
    return this.#editor.directory
  }

  async openConversation(run: EntryOf<'run'>): Promise<ConversationConfig> {
    await this.#dropAssertions()
    this.#edits.addMatch()
    this.#run = run
    this.#hasToolTextChanged = false
    this.#isRechecking = false
    return this.#source.openConversation(run)
  }

  async requestCompletion(completionRequest: CompletionRequest): Promise<EntryOf<'completion'> | Handover> {
    if (this.#isRechecking && !completionRequest.customAgent)
      return this.#editor.record((recorder) => recorder.requestCompletion(completionRequest))
    await this.#dropAssertions()
    if (completionRequest.customAgent) this.#run = undefined
    const { cursor } = this.#source
    const { next } = cursor
    if (
      !this.#hasToolTextChanged ||
      completionRequest.customAgent ||
      next?.type !== 'completion' ||
      next.previous !== completionRequest.previous
    )
      return this.#source.requestCompletion(completionRequest)
    const entry = { ...next, digest: completionRequest.digest }
    await this.#editor.replaceEntry(cursor, entry)
    return entry
  }

  async runStep(step: Step): Promise<StepResult | Handover> {
    await this.#dropAssertions()
    const { cursor } = this.#source
    const entry = cursor.next
    if (entry?.type !== 'step' || toCanonicalJson(entry.call) !== toCanonicalJson(step.call))
      return this.#source.runStep(step)
    const reference = await cursor.readFrame()
    const call = entry.moved ?? entry.call
    let liveOutcome: Outcome | undefined
    const perform = async (performedCall: Call) => {
      liveOutcome = await step.perform(performedCall)
      if (step.kind === 'input') this.#relocator.markInputSent(call, performedCall, reference)
      // A later divergence is described from the source's timeline, which must name the point that was clicked.
      if (toCanonicalJson(performedCall) !== toCanonicalJson(call)) entry.moved = performedCall
      return {
        ...(this.#isTextEquivalent(step, entry, liveOutcome) ? { text: entry.text } : liveOutcome),
        error: liveOutcome.error,
      }
    }
    try {
      if (
        !(await this.#shouldRecordImmediately(
          reference,
          step.compareOptions,
          step.kind === 'input' ? call : undefined,
        )) &&
        !(await this.#awaitOutdatedScreen(reference, step.compareOptions))
      )
        return await this.#source.runStep({ ...step, perform })
    } catch (error) {
      if (
        liveOutcome &&
        !liveOutcome.error === !entry.error &&
        this.#run &&
        error instanceof DivergenceSignal
      ) {
        this.#hasToolTextChanged = true
        await this.#editor.replaceEntry(cursor, { ...entry, text: liveOutcome.text })
        return { call, outcome: liveOutcome, frame: reference?.frame }
      }
      if (!isScreenDivergence(error)) throw error
      this.#relocator.maskExpiredMessage()
    }
    const relocateCall = async (settled: ReferenceFrame) => {
      if (!reference) return call
      this.#knownChanges.addFramePair(
        reference.frame,
        settled.frame,
        this.#relocator.getMasks(reference, settled),
      )
      return step.kind === 'input' ? this.#relocator.relocateCall(call, reference, settled) : call
    }
    const stepResult = await this.#editor.record(
      (recorder) => recorder.runStep({ ...step, perform }, relocateCall),
      entry,
    )
    this.#lastFrameDiffered = true
    this.#hasPendingScreenshots = step.kind !== 'input' && step.kind !== 'tool'
    if (!stepResult.outcome.error !== !entry.error) {
      const [expected, actual] = [entry, stepResult.outcome].map(({ text = '', error }) =>
        error ? `(an error) ${text}` : text,
      )
      throw cursor.createDivergence({
        kind: 'tool-output-changed',
        field: 'a result',
        expected: expected!,
        actual: actual!,
      })
    }
    this.#hasToolTextChanged ||= stepResult.outcome.text !== entry.text
    await this.#editor.dropEntries(1)
    return stepResult
  }

  async checkScreen(check: ScreenCheck): Promise<Frame | undefined | Handover> {
    const { cursor } = this.#source
    const recordCheck = (recorder: RecordStrategy) => recorder.checkScreen(check)
    if (check.kind === 'screen') {
      const index = findAssertion(cursor.remaining, check)
      if (index < 0) {
        this.#edits.addInsertion({ type: 'screen', kind: check.kind, name: check.name })
        return this.#editor.record(recordCheck)
      }
      this.#edits.addMatch()
      await this.#editor.dropEntries(index)
    }
    const entry = cursor.next
    const hasRecordedAnswer = check.kind === 'question' && this.#run?.kind !== 'task'
    const reference = await cursor.readFrame()
    try {
      const isExpectedCheck = entry?.type === 'screen' && entry.kind === check.kind
      const shouldRecord =
        isExpectedCheck &&
        ((!hasRecordedAnswer && (await this.#shouldRecordImmediately(reference, check.compareOptions))) ||
          (await this.#awaitOutdatedScreen(reference, check.compareOptions)))
      if (!shouldRecord) return await this.#source.checkScreen(check)
    } catch (error) {
      if (!isScreenDivergence(error)) throw error
      this.#relocator.maskExpiredMessage()
      if (hasRecordedAnswer) this.#invalidateAnswer(error.evidence)
    }
    const frame = await this.#editor.record(async (recorder) => {
      const actual = await recordCheck(recorder)
      if (!hasRecordedAnswer || this.#isRechecking || !reference || !actual) return actual
      // The answer stays valid only if the content that the bounding boxes hid is unchanged too.
      const { moving } = getStoredFrames(recorder.writer.entries).at(-1)!
      const expected = this.#source.checkpoint.buildExpectation(
        { ...reference, moving },
        check.compareOptions,
      )
      if (!(await matchesWithVariableText(actual, expected))) this.#invalidateAnswer({ actual, expected })
      return actual
    }, entry)
    if (reference && frame) this.#relocator.assertSameReaction(reference, frame)
    this.#lastFrameDiffered = true
    this.#hasPendingScreenshots = false
    const isAnswerDropped = hasRecordedAnswer && this.#isRechecking
    await this.#editor.dropEntries(isAnswerDropped ? countRestOfRun(cursor.remaining) : 1)
    return frame
  }

  interrupt(): Promise<void> {
    this.#relocator.reset()
    this.#hasPendingScreenshots = false
    return this.#editor.interrupt()
  }

  getState(): Promise<CassetteState> {
    return this.#editor.getState()
  }

  async close(passed: boolean): Promise<void> {
    let isComplete = false
    try {
      if (passed) {
        assertUnusedEntriesDeleted(this.#source.cursor, this.#edits, this.#context)
        await this.#dropAssertions()
      }
      await this.#source.close(passed)
      isComplete = passed
    } finally {
      await this.#editor.close(isComplete)
    }
  }

  /** Drops the `toMatchScreen` entries at the cursor, which the test has skipped and so no longer contains. */
  #dropAssertions(): Promise<void> {
    return this.#editor.dropEntries(countLeadingAssertions(this.#source.cursor.remaining))
  }

  /** Whether to record the step again without first waiting for its recorded screen. `input` is its call, if that goes to the app. */
  async #shouldRecordImmediately(
    reference: ReferenceFrame | undefined,
    compareOptions: CompareOptions,
    input?: Call,
  ): Promise<boolean> {
    const desktop = this.#context.getDesktop()
    if (!this.#lastFrameDiffered || !desktop) return false
    const { cursor, checkpoint } = this.#source
    const mayPredict = !this.#hasPendingScreenshots && !this.#knownChanges.isEmpty
    if (!reference) return !mayPredict
    const predicted =
      mayPredict && !hasBoundingBoxMask(reference) && this.#knownChanges.predictFrame(reference)
    const frame = reference.skipped
      ? undefined
      : await this.#relocator.waitForReaction(reference, compareOptions)
    const showsFrame = async (expected: ReferenceFrame) =>
      frame !== undefined &&
      matchesWithVariableText(frame, checkpoint.buildExpectation(expected, compareOptions))
    // A screen that equals the prediction is replayed against it, so that it need not settle first.
    const isPredictionValid =
      predicted &&
      (reference.skipped || (await showsFrame(predicted))) &&
      (!input || (await this.#relocator.isCallUnaffected(input, reference, predicted)))
    if (isPredictionValid) {
      cursor.replacedFrames.set(cursor.next!, predicted)
      return false
    }
    const isMatch = await showsFrame(reference)
    // `ReplayStrategy` reports an unexpected exit.
    if (findUnexpectedExit(desktop, this.#source.cursor.cassette.data) && !reference.skipped) return false
    this.#lastFrameDiffered = !isMatch || this.#hasPendingScreenshots
    return this.#lastFrameDiffered
  }

  /**
   * If `reference` has format 1 bounding boxes, waits for it and returns true: only recording the screen again can
   * narrow them to the moving pixels.
   */
  async #awaitOutdatedScreen(
    reference: ReferenceFrame | undefined,
    compareOptions: CompareOptions,
  ): Promise<boolean> {
    const { cursor, checkpoint } = this.#source
    if (!reference || !hasBoundingBoxMask(reference) || !this.#context.getDesktop()) return false
    await checkpoint.waitForFrame(
      cursor,
      reference,
      { ...compareOptions, hold: 0 },
      describeEntry(cursor.next!),
    )
    return true
  }

  /** Has the current question asked again if the policy permits it, and throws otherwise. */
  #invalidateAnswer(evidence: DivergenceSignal['evidence']): void {
    const run = this.#run
    this.#isRechecking = run !== undefined && this.#policy.rechecksAnswers
    if (this.#isRechecking) return
    const detail = run
      ? `the screen under agent.${run.kind} has changed, and --accept never carries an answer over. Add --recheck to ask again, with one request`
      : 'the screen under a reply to your own agent has changed, and --accept never carries an answer over'
    throw this.#source.cursor.createDivergence({ kind: 'target-lost', detail }, evidence)
  }

  /** Whether the `live` text is equivalent to the `recorded` text, which is then kept. */
  #isTextEquivalent(step: Step, recorded: Outcome, liveOutcome: Outcome): boolean {
    const values = this.#source.cursor.cassette.data.entries.flatMap((entry) =>
      entry.type === 'run' ? Object.entries(entry.values ?? {}) : [],
    )
    return (
      step.isEquivalent?.(recorded.text ?? '', liveOutcome.text ?? '', Object.fromEntries(values)) ?? false
    )
  }
}
