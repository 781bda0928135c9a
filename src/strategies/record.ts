import type { Cassette } from '../cassette/cassette.ts'
import type { Entry, EntryOf } from '../cassette/schema.ts'
import { getImageNames, isRow } from '../cassette/timeline.ts'
import type { CassetteWriter, CassetteHeader } from '../cassette/writer.ts'
import { getTargets, type Call } from '../core/call.ts'
import { CuaError } from '../core/errors.ts'
import type { Frame } from '../core/frame.ts'
import { toCanonicalJson } from '../core/json.ts'
import type { ReferenceFrame } from '../core/reference-frame.ts'
import { getReplySource } from '../core/step-source.ts'
import { now, sleep } from '../core/time.ts'
import { isHandover, type Handover } from './handover.ts'
import { FrameRecorder } from './frame-recorder.ts'
import type {
  ScreenCheck,
  CassetteState,
  CompletionRequest,
  ConversationConfig,
  Step,
  StepResult,
  CassetteStrategy,
  StrategyContext,
} from './strategy.ts'

/** The interval between incremental saves, so that billed completions survive a crash. */
const SAVE_INTERVAL_MS = 5000

const NO_DESKTOP = {
  kind: 'none',
  width: 1,
  height: 1,
  system: '',
  fonts: [],
  confined: false,
} satisfies CassetteHeader['desktop']

/** Allocates and deletes the pending directory of a new cassette. */
export interface PendingStorage {
  begin(): CassetteWriter
  discard(directory: string): void
}

/** Sends live requests, performs each step on a settled screen, and writes both to a cassette. */
export class RecordStrategy implements CassetteStrategy {
  readonly #context: StrategyContext
  readonly #test: string[]
  readonly #storage: PendingStorage
  #writer: CassetteWriter | undefined
  #frameRecorder: FrameRecorder | undefined
  /** Whether the test may have changed the screen since the frame recorder last saw it settle. */
  #needsNewInterval = false
  #savedAt = now()
  #hasBilledCompletion = false
  /** Whether a live request has returned a completion. */
  hasLiveCompletion = false

  constructor(context: StrategyContext, test: string[], storage: PendingStorage) {
    this.#context = context
    this.#test = test
    this.#storage = storage
  }

  get directory(): string | undefined {
    return this.#writer?.directory
  }

  /** Created lazily, so that a test that records nothing creates no directory. */
  get writer(): CassetteWriter {
    return this.begin()
  }

  /** Starts the cassette, which then replaces the old one even if it stays empty. */
  begin(): CassetteWriter {
    return (this.#writer ??= this.#storage.begin())
  }

  /** Starts the frame recorder if necessary. Resolves to undefined if the test has no desktop. */
  async startFrameRecorder(): Promise<FrameRecorder | undefined> {
    const desktop = this.#context.getDesktop()
    if (desktop) this.#frameRecorder ??= await FrameRecorder.start(desktop, this.writer, this.#context.signal)
    if (this.#needsNewInterval) await this.#frameRecorder?.startInterval([], async () => {})
    this.#needsNewInterval = false
    return this.#frameRecorder
  }

  async openConversation(run: EntryOf<'run'>): Promise<ConversationConfig> {
    await this.startFrameRecorder()
    return this.#appendEntry(run)
  }

  async requestCompletion(completionRequest: CompletionRequest): Promise<EntryOf<'completion'> | Handover> {
    const { previous, digest, request, customAgent } = completionRequest
    await customAgent?.prepare(this)
    const { writer } = this
    const result = await completionRequest.send()
    if (isHandover(result)) return this.#appendEntry(result)
    const { id, ...fields } = result
    const entry = this.#appendEntry({ type: 'completion', id, previous, digest, request, ...fields })
    this.hasLiveCompletion = true
    this.#hasBilledCompletion ||= !getReplySource(entry.reply)
    if (this.#hasBilledCompletion && now() - this.#savedAt > SAVE_INTERVAL_MS) {
      this.#savedAt = now()
      await writer.save(this.#buildHeader())
    }
    return entry
  }

  /** `relocateCall` receives the settled frame and returns the call to perform in place of `step.call`. */
  async runStep(step: Step, relocateCall?: (settled: ReferenceFrame) => Promise<Call>): Promise<StepResult> {
    const { kind } = step
    const frameRecorder = await this.startFrameRecorder()
    const entry: EntryOf<'step'> = {
      type: 'step',
      call: step.call,
      moved: undefined,
      frame: undefined,
      text: undefined,
      error: undefined,
      ms: 0,
    }
    const hasSideEffects = kind === 'input' || kind === 'tool'
    const prepareCall = async () => {
      const reference = hasSideEffects ? await frameRecorder?.waitUntilSettled(step.isInteractive) : undefined
      return { reference, call: (reference && (await relocateCall?.(reference))) ?? step.call }
    }
    let { reference, call } = await prepareCall()
    // The screen may change during approval. If that relocates the call, it needs approval again.
    for (
      let approved = '';
      step.approve && approved !== toCanonicalJson(call);
      { reference, call } = await prepareCall()
    ) {
      approved = toCanonicalJson(call)
      await step.approve(call)
    }
    if (toCanonicalJson(call) !== toCanonicalJson(step.call)) entry.moved = call
    let frame = reference?.frame
    const start = now()
    if (kind === 'screenshot' || kind === 'zoom')
      frame = await frameRecorder?.takeScreenshot(entry, kind === 'zoom')
    if (kind === 'wait') {
      const durationMs = Number(call.input.duration) * 1000
      await sleep(durationMs, this.#context.signal)
      frameRecorder?.addRequestedWait(durationMs)
    }
    const outcome = await (hasSideEffects && frameRecorder
      ? frameRecorder.startInterval(getTargets(call), () => step.perform(call))
      : step.perform(call))
    // Stored only now, so that hashing it does not come between the check of the screen and the input.
    if (reference) entry.frame = this.writer.storeFrame(reference)
    this.#appendEntry(Object.assign(entry, outcome, { ms: Math.round(now() - start) }))
    return { call, outcome, frame }
  }

  async checkScreen({ kind, name }: ScreenCheck): Promise<Frame | undefined> {
    const reference = await (await this.startFrameRecorder())?.waitUntilSettled()
    const entry: EntryOf<'screen'> = {
      type: 'screen',
      kind,
      name,
      frame: reference && this.writer.storeFrame(reference),
    }
    this.#appendEntry(entry)
    const desktop = this.#context.getDesktop()
    if (desktop && reference) {
      const { frame, alternates, moving = [], fields = [] } = reference
      const covers = fields.filter(({ characterWidth }) => characterWidth)
      const expected = { frame, alternates, masks: [...moving, ...covers, ...desktop.ignored] }
      desktop.finalCheck.observeScreen(desktop.screen, expected, (areas) => (entry.laterChanges = areas))
    }
    this.#needsNewInterval = kind !== 'question'
    return reference?.frame
  }

  /** Adds an entry of another cassette, which has just been replayed. */
  copyEntry(entry: Entry, reference: ReferenceFrame | undefined, source: Cassette): void {
    if (entry.type === 'completion')
      for (const name of getImageNames([entry])) this.writer.copyImage(source, name)
    if (!isRow(entry)) return void this.#appendEntry(entry)
    this.#endInterval()
    this.#appendEntry({ ...entry, frame: reference && this.writer.storeFrame(reference) })
  }

  async interrupt(): Promise<void> {
    this.#endInterval()
  }

  async getState(): Promise<CassetteState> {
    return {
      cassette: await this.#writer?.takeSnapshot(this.#buildHeader()),
      changed: this.#writer !== undefined,
    }
  }

  /** Saves the recording. A failed one is discarded unless it holds billed completions. */
  async close(passed: boolean): Promise<void> {
    this.#frameRecorder?.close()
    await this.#writer?.save(this.#buildHeader())
    if (!passed && !this.#hasBilledCompletion) this.discard()
  }

  /** Deletes the pending directory. Call it after `close`. */
  discard(): void {
    if (this.#writer) this.#storage.discard(this.#writer.directory)
    this.#writer = undefined
  }

  #endInterval(): void {
    this.#frameRecorder?.flush()
    this.#needsNewInterval = true
  }

  #appendEntry<Added extends Entry>(entry: Added): Added {
    if (this.#context.signal.aborted)
      throw new CuaError(`Cannot record a "${entry.type}" entry: the test has ended.`)
    this.writer.entries.push(entry)
    return entry
  }

  #buildHeader(): CassetteHeader {
    const desktop = this.#context.getDesktop()
    const exits = desktop?.apps.flatMap(({ exit }, app) => (exit ? [{ app, code: exit.code }] : []))
    return {
      test: this.#test,
      desktop: desktop?.machine.info ?? NO_DESKTOP,
      hiddenTooltips: desktop?.options.hiddenTooltips,
      exits,
    }
  }
}
