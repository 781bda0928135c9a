import type { Cassette } from '../cassette/cassette.ts'
import type { EntryOf } from '../cassette/schema.ts'
import { isCustomAgentCompletion, getEntryTitle } from '../cassette/timeline.ts'
import { describeCall, type Outcome } from '../core/call.ts'
import { Deadline } from '../core/deadline.ts'
import type { TextDivergence } from '../core/divergence.ts'
import type { Frame } from '../core/frame.ts'
import { toCanonicalJson } from '../core/json.ts'
import { formatCount } from '../core/text.ts'
import { sleep } from '../core/time.ts'
import { Checkpoint } from './checkpoint.ts'
import type { Handover } from './handover.ts'
import { movePointer } from './pointer-position.ts'
import { describeEntry, CassetteCursor } from './cassette-cursor.ts'
import type {
  ScreenCheck,
  CustomAgentRequest,
  CassetteState,
  CompletionRequest,
  ConversationConfig,
  Step,
  StepResult,
  CassetteStrategy,
  StrategyContext,
} from './strategy.ts'

/** The maximum number of recorded completions that are searched for a request that arrives out of order. */
const MAX_PARALLEL_REQUESTS = 256

/** Returns the first prompt field that differs between `recorded` and `run`, if any. */
export function findPromptDifference(
  recorded: EntryOf<'run'>,
  run: EntryOf<'run'>,
): TextDivergence | undefined {
  const formatValue = (value: unknown) =>
    typeof value === 'string' ? value : (JSON.stringify(value, undefined, 2) ?? '(not set)')
  const field = Object.keys({ ...recorded.prompt, ...run.prompt }).find(
    (key) => toCanonicalJson(recorded.prompt[key]) !== toCanonicalJson(run.prompt[key]),
  )
  if (field === undefined) return undefined
  const name =
    field === 'task' ? `the ${{ task: 'task', check: 'claim', extract: 'question' }[run.kind]}` : `"${field}"`
  return {
    kind: 'prompt-changed',
    field: name,
    expected: formatValue(recorded.prompt[field]),
    actual: formatValue(run.prompt[field]),
  }
}

/** Replays a cassette against the live desktop. It calls no model and writes nothing. */
export class ReplayStrategy implements CassetteStrategy {
  readonly cursor: CassetteCursor
  readonly checkpoint: Checkpoint
  readonly #context: StrategyContext
  #values: Record<string, string> = {}
  #run: EntryOf<'run'> | undefined
  #isCheckingScreen = false

  constructor(cassette: Cassette, context: StrategyContext, checkpoint = new Checkpoint(context)) {
    this.cursor = new CassetteCursor(cassette)
    this.checkpoint = checkpoint
    this.#context = context
  }

  get directory(): string {
    return this.cursor.cassette.folder
  }

  prefetch(): void {
    this.cursor.readAhead()
  }

  async openConversation(run: EntryOf<'run'>): Promise<ConversationConfig> {
    const recorded = this.cursor.expect('run', describeEntry(run))
    if (recorded.kind !== run.kind) throw this.cursor.createOrderDivergence(describeEntry(run))
    const difference = findPromptDifference(recorded, run)
    if (difference) throw this.cursor.createDivergence(difference)
    this.#run = recorded
    this.#values = { ...this.#values, ...recorded.values }
    this.checkpoint.placeholders.addRun(recorded.values, run.values)
    if (recorded.pointer) await movePointer(this.#context.getDesktop(), recorded.pointer)
    this.cursor.advance()
    return recorded
  }

  async requestCompletion({
    previous,
    digest,
    customAgent,
  }: CompletionRequest): Promise<EntryOf<'completion'> | Handover> {
    if (customAgent) return this.#replayCustomAgentRequest(customAgent)
    const handover = this.cursor.takeHandover()
    if (handover) return handover
    // Few schemas export JSON Schema, so a changed one may be detected only when it rejects the recorded answer.
    if (this.#run?.kind === 'extract' && previous && this.cursor.next?.type !== 'completion') {
      const detail = `the recorded answer to ${describeEntry(this.#run)} does not fit its schema`
      throw this.cursor.createDivergence({ kind: 'schema-changed', detail })
    }
    const entry = this.cursor.expect('completion', 'a request to the model')
    if (entry.previous !== previous || entry.digest !== digest) {
      const detail = 'a recorded reply was given to another request: the cassette was edited or spliced'
      throw this.cursor.createDivergence({ kind: 'cassette-edited', detail })
    }
    this.cursor.advance()
    return entry
  }

  async runStep(step: Step): Promise<StepResult | Handover> {
    const handover = this.cursor.takeHandover()
    if (handover) return handover
    const { cursor, checkpoint } = this
    const entry = cursor.expect('step', describeCall(step.call))
    if (toCanonicalJson(entry.call) !== toCanonicalJson(step.call))
      throw cursor.createOrderDivergence(describeCall(step.call))
    const call = entry.moved ?? entry.call
    const title = describeCall(call)
    const reference = await cursor.readFrame()
    const waitForRecordedFrame = async () => {
      if (reference)
        await checkpoint.waitForFrame(
          cursor,
          reference,
          { ...step.compareOptions, hold: step.minStableMs ?? 0 },
          title,
        )
    }
    if (
      this.#context.getDesktop() &&
      (step.kind === 'input' || step.kind === 'tool') &&
      (!reference || reference.skipped)
    ) {
      throw cursor.createDivergence({
        kind: 'cassette-edited',
        detail: `the cassette has no screen to check before ${title}`,
      })
    }
    await waitForRecordedFrame()
    if (step.kind === 'input' && (await checkpoint.waitUntilInputReady())) await waitForRecordedFrame()
    if (step.approve) {
      await step.approve(call)
      // The screen may have changed during approval.
      await waitForRecordedFrame()
    }
    const recorded = { text: entry.text, error: entry.error }
    if (!this.#context.recorded) {
      const outcome = await step.perform(call)
      if (step.kind === 'input') checkpoint.markInputSent()
      this.#assertSameOutcome(step, recorded, outcome)
    }
    cursor.advance()
    return { call, outcome: recorded, frame: reference?.frame }
  }

  async checkScreen({
    kind,
    name,
    compareOptions,
    closing,
  }: ScreenCheck): Promise<Frame | undefined | Handover> {
    const handover = kind === 'screen' ? undefined : this.cursor.takeHandover()
    if (handover) return handover
    if (closing && this.cursor.remaining.length > 1) this.#assertNoUnusedEntries()
    const title = getEntryTitle({ type: 'screen', kind, name })
    const entry = this.cursor.expect('screen', title)
    if (entry.kind !== kind || entry.name !== name) throw this.cursor.createOrderDivergence(title)
    const reference = await this.cursor.readFrame()
    if (this.#context.getDesktop() && (!reference || reference.skipped)) {
      throw this.cursor.createDivergence({
        kind: 'environment-changed',
        detail: `the recording has no frame for ${title}`,
      })
    }
    const finalCheck = this.#context.getDesktop()?.finalCheck
    // A custom agent's last input may follow its last request.
    if (closing) finalCheck?.noteInput()
    // A late change can be recorded again only if this comparison finds it, rather than the final check.
    const isUpdatable = this.#context.updatesScreens && this.cursor.remaining.length === 1
    const hold = Math.max(compareOptions.hold, (isUpdatable && finalCheck?.remainingMs) || 0)
    this.#isCheckingScreen = true
    try {
      const waitForRecordedFrame = () =>
        reference && this.checkpoint.waitForFrame(this.cursor, reference, { ...compareOptions, hold }, title)
      await waitForRecordedFrame()
      // An agent that sends its own input does so right after this check.
      if (kind === 'question' && (await this.checkpoint.waitUntilInputReady())) await waitForRecordedFrame()
    } finally {
      this.#isCheckingScreen = false
    }
    if (reference) this.checkpoint.monitorScreen(this.cursor, reference, entry.laterChanges)
    this.cursor.advance()
    return reference?.frame
  }

  async interrupt(): Promise<void> {
    this.checkpoint.reset()
  }

  async getState(): Promise<CassetteState> {
    return { cassette: this.cursor.cassette, changed: false }
  }

  async close(passed: boolean): Promise<void> {
    if (passed) this.#assertNoUnusedEntries()
  }

  /**
   * Parallel requests arrive in any order, so each one waits until the completions recorded before it are
   * consumed.
   */
  async #replayCustomAgentRequest(customAgent: CustomAgentRequest): Promise<EntryOf<'completion'>> {
    const { cursor } = this
    const findDifference = (entry: EntryOf<'completion'>) =>
      customAgent.findDifference(entry, cursor.cassette)
    for (;;) {
      const { next } = cursor
      const entry = next && isCustomAgentCompletion(next) ? next : undefined
      const difference = entry && (await findDifference(entry))
      if (cursor.next !== next) continue
      if (entry && !difference) {
        if (customAgent.mayHaveSentInput) {
          this.checkpoint.markInputSent()
          this.#context.getDesktop()?.finalCheck.noteInput()
        }
        cursor.advance()
        return entry
      }
      let isEarly = false
      for (const later of cursor.remaining
        .slice(1)
        .filter(isCustomAgentCompletion)
        .slice(0, MAX_PARALLEL_REQUESTS))
        isEarly ||= !(await findDifference(later))
      using deadline = new Deadline(
        'an earlier recorded request to arrive',
        isEarly ? customAgent.reorderTimeoutMs : 0,
      )
      while (cursor.next === next && (!deadline.expired || (isEarly && this.#isCheckingScreen)))
        await sleep(1, this.#context.signal)
      if (cursor.next === next)
        throw difference
          ? cursor.createDivergence(difference)
          : cursor.createOrderDivergence('a request to the model')
    }
  }

  #assertNoUnusedEntries(): void {
    const { next, remaining } = this.cursor
    if (next) {
      const countEntries = (type: string) => remaining.filter((entry) => entry.type === type).length
      const unusedCounts = new Intl.ListFormat('en-GB').format([
        formatCount(countEntries('completion'), 'completion'),
        formatCount(countEntries('step'), 'step'),
        ...(countEntries('screen') > 0 ? [formatCount(countEntries('screen'), 'screen check')] : []),
      ])
      throw this.cursor.createDivergence({
        kind: 'steps-unused',
        detail: `the test ended with ${unusedCounts} of the recording unused, from ${describeEntry(next)}`,
      })
    }
  }

  #assertSameOutcome(step: Step, recorded: Outcome, outcome: Outcome): void {
    const [expected, actual] = [recorded.text ?? '', outcome.text ?? '']
    const sameKind = Boolean(recorded.error) === Boolean(outcome.error)
    if (sameKind && (expected === actual || step.isEquivalent?.(expected, actual, this.#values))) return
    const formatValue = (text: string, { error }: Outcome) =>
      error && !sameKind ? `(an error) ${text}` : text
    throw this.cursor.createDivergence({
      kind: 'tool-output-changed',
      field: `the result of ${describeCall(step.call)}`,
      expected: formatValue(expected, recorded),
      actual: formatValue(actual, outcome),
    })
  }
}
