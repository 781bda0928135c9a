import type { EntryOf } from '../cassette/schema.ts'
import type { Call, Outcome } from '../core/call.ts'
import type { Frame } from '../core/frame.ts'
import { createHandover, type Handover } from './handover.ts'
import { applyHealingEvent, chooseRecovery, INITIAL_HEALING_STATE, isRecording } from './heal-state.ts'
import type { HealingEvent } from './heal-state.ts'
import { HealingSources, type HealingPolicy } from './heal-sources.ts'
import type { ReplayStrategy } from './replay.ts'
import { isFailedReply, countRestOfRun } from './seek.ts'
import type { SharingStrategy } from './sharing/sharing-strategy.ts'
import type { CassetteEditor } from './cassette-editor.ts'
import {
  DivergenceSignal,
  type ScreenCheck,
  type CassetteState,
  type CompletionRequest,
  type ConversationConfig,
} from './strategy.ts'
import type { Step, StepResult, CassetteStrategy, StrategyContext } from './strategy.ts'

/** One request, step or screen check, with its replay and record implementations. */
interface Operation<Result> {
  replay(source: ReplayStrategy): Promise<Result>
  record(recorder: CassetteStrategy): Promise<Result>
  /** Keeps a step that diverged after it was performed, since it must not be performed twice. */
  keepPerformed?(source: ReplayStrategy): Promise<Result | undefined>
}

/**
 * Implements `--heal` and `--record=missing`: replays matching entries and records the others. See
 * `heal-state.ts`.
 */
export class HealStrategy implements CassetteStrategy {
  divergence: DivergenceSignal | undefined
  readonly #editor: CassetteEditor
  readonly #sources: HealingSources
  readonly #sharing: SharingStrategy | undefined
  #state = INITIAL_HEALING_STATE

  constructor(
    editor: CassetteEditor,
    context: StrategyContext,
    policy: HealingPolicy,
    sharing?: SharingStrategy,
  ) {
    this.#sharing = sharing
    this.#editor = editor
    this.#sources = new HealingSources(editor, context, policy)
  }

  get directory(): string | undefined {
    return this.#editor.directory
  }

  async openConversation(run: EntryOf<'run'>): Promise<ConversationConfig> {
    await this.#endRun()
    this.divergence = undefined
    const source = await this.#sources.seekRun(run)
    this.#dispatch({ type: source ? 'run-found' : 'run-missing', run })
    if (!source) return this.#editor.record((recorder) => (this.#sharing ?? recorder).openConversation(run))
    const config = await source.openConversation(run)
    await this.#editor.restorePointer()
    return config
  }

  async requestCompletion(completionRequest: CompletionRequest): Promise<EntryOf<'completion'> | Handover> {
    if (completionRequest.customAgent) await this.#endRun()
    const pendingEntries = this.#sources.isPendingActive ? this.#editor.source?.cursor.remaining : undefined
    if (this.#state.phase === 'replaying' && pendingEntries && isFailedReply(pendingEntries))
      this.#dispatch({ type: 'divergence' })
    const entry = await this.#perform({
      replay: (source) => source.requestCompletion(completionRequest),
      record: (recorder) => recorder.requestCompletion(completionRequest),
    })
    if (completionRequest.customAgent && this.#state.phase === 'idle')
      this.#dispatch({ type: 'custom-agent-reply-received' })
    return entry
  }

  async runStep(step: Step): Promise<StepResult | Handover> {
    let performed: StepResult | undefined
    const perform = async (call: Call): Promise<Outcome> =>
      (performed = { call, outcome: await step.perform(call) }).outcome
    return this.#perform({
      replay: (source) => source.runStep({ ...step, perform }),
      record: (recorder) => recorder.runStep(step),
      keepPerformed: async ({ cursor }) => {
        if (!performed || cursor.next?.type !== 'step') return undefined
        await this.#editor.keepPerformedStep(performed.outcome)
        return performed
      },
    })
  }

  async checkScreen(check: ScreenCheck): Promise<Frame | undefined | Handover> {
    if (check.kind === 'screen') return this.#checkAssertion(check)
    const frame = await this.#perform({
      replay: (source) => source.checkScreen(check),
      record: (recorder) => recorder.checkScreen(check),
    })
    if (check.kind === 'end') await this.#endRun()
    return frame
  }

  interrupt(): Promise<void> {
    return this.#editor.interrupt()
  }

  getState(): Promise<CassetteState> {
    return this.#editor.getState()
  }

  async close(passed: boolean): Promise<void> {
    let isComplete = false
    try {
      this.#sharing?.releaseClaims()
      if (passed) await this.#sources.dropUnusedEntries(this.#state.customAgent === 'recording')
      await this.#editor.source?.close(passed)
      isComplete = passed
    } finally {
      await this.#editor.close(isComplete)
    }
  }

  #dispatch(event: HealingEvent): void {
    this.#state = applyHealingEvent(this.#state, event)
  }

  async #endRun(): Promise<void> {
    this.#dispatch({ type: 'run-ended' })
    await this.#sources.activateBaseline()
    if (this.#sources.isBaselineObsolete) this.#dispatch({ type: 'custom-agent-invalidated' })
  }

  async #perform<Result>(operation: Operation<Result>): Promise<Result | Handover> {
    const { source } = this.#editor
    if (this.#state.phase === 'diverged') return this.#handOver(this.#state.run)
    if (!source || isRecording(this.#state))
      return this.#editor.record((recorder) => operation.record(this.#sharing ?? recorder))
    const replayed = await settleReplay(operation.replay(source))
    return 'result' in replayed ? replayed.result : this.#recover(operation, source, replayed.divergence)
  }

  async #recover<Result>(
    operation: Operation<Result>,
    source: ReplayStrategy,
    divergence: DivergenceSignal,
  ): Promise<Result | Handover> {
    const { next } = source.cursor
    const recovery = chooseRecovery(this.#state, {
      mayOverwrite: this.#sources.mayOverwrite,
      isVisual: 'pixels' in divergence.difference,
      entryType: next?.type,
    })
    if (recovery === 'fail') throw divergence
    if (recovery === 'fail-custom-agent') {
      const detail = `your own agent loop diverged from the recording (${divergence.difference.kind}), and can't switch to live requests after a recorded reply`
      throw source.cursor.createDivergence({ kind: 'out-of-order', detail }, divergence.evidence)
    }
    this.divergence = divergence
    this.#dispatch({ type: recovery === 'record-custom-agent' ? 'custom-agent-invalidated' : 'divergence' })
    const performed = await operation.keepPerformed?.(source)
    if (performed) return performed
    if (recovery !== 'ask-again') return this.#perform(operation)
    await this.#startRecording()
    return this.#editor.record((recorder) => operation.record(recorder), next)
  }

  async #handOver(config: ConversationConfig): Promise<Handover> {
    const handover = createHandover(config)
    const replaced = this.#editor.source?.cursor.next
    await this.#startRecording()
    await this.#editor.addHandover(handover, replaced)
    return handover
  }

  async #startRecording(): Promise<void> {
    this.#dispatch({ type: 'recording-started' })
    await this.#editor.dropEntries(countRestOfRun(this.#editor.source?.cursor.remaining ?? []))
  }

  async #checkAssertion(check: ScreenCheck): Promise<Frame | undefined | Handover> {
    await this.#endRun()
    const source = await this.#sources.seekAssertion(check, this.#state.customAgent === 'recording')
    const baseline = source?.cursor.next
    if (source) {
      const replayed = await settleReplay(source.checkScreen(check))
      if ('result' in replayed) return replayed.result
      if (!this.#sources.mayOverwrite) throw replayed.divergence
      await this.#editor.dropEntries(1)
    }
    return this.#editor.record((recorder) => recorder.checkScreen(check), baseline)
  }
}

/** Turns a divergence into a value. A crash, an unexpected message or any other error stays a rejection. */
async function settleReplay<Result>(
  replay: Promise<Result>,
): Promise<{ result: Result } | { divergence: DivergenceSignal }> {
  try {
    return { result: await replay }
  } catch (error) {
    if (!(error instanceof DivergenceSignal)) throw error
    const { difference } = error
    if ('pixels' in difference && (difference.isCrash || difference.unexpectedMessage)) throw error
    return { divergence: error }
  }
}
