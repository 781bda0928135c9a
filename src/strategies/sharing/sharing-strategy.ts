import type { EntryOf } from '../../cassette/schema.ts'
import type { SharedTaskStore } from '../../cassette/shared-task-store.ts'
import type { Frame } from '../../core/frame.ts'
import type { Handover } from '../handover.ts'
import type { RecordStrategy } from '../record.ts'
import { isFailedReply } from '../seek.ts'
import type {
  CassetteState,
  CassetteStrategy,
  CompletionRequest,
  ConversationConfig,
  ScreenCheck,
  Step,
  StepResult,
  StrategyContext,
} from '../strategy.ts'
import { TaskClaims } from './task-claims.ts'
import { computeTaskKey } from './task-key.ts'
import { TaskReuse } from './task-reuse.ts'

/** Records like `RecordStrategy`, but first replays an equal task that another test of the run has recorded. */
export class SharingStrategy implements CassetteStrategy {
  readonly #recorder: RecordStrategy
  readonly #context: StrategyContext
  readonly #claims: TaskClaims
  #reuse: TaskReuse | undefined

  constructor(recorder: RecordStrategy, context: StrategyContext, store: SharedTaskStore) {
    this.#recorder = recorder
    this.#context = context
    this.#claims = new TaskClaims(store, context)
  }

  get directory(): string | undefined {
    return this.#recorder.directory
  }

  openConversation(run: EntryOf<'run'>): Promise<ConversationConfig> {
    this.#reuse = undefined
    this.#claims.finishClaims()
    return this.#recorder.openConversation(run)
  }

  async requestCompletion(request: CompletionRequest): Promise<EntryOf<'completion'> | Handover> {
    const source = request.customAgent ? this.#recorder : await this.#selectSource()
    return source.requestCompletion(request)
  }

  runStep(step: Step): Promise<StepResult | Handover> {
    return (this.#reuse?.isActive ? this.#reuse : this.#recorder).runStep(step)
  }

  async checkScreen(check: ScreenCheck): Promise<Frame | undefined | Handover> {
    const frame = await (await this.#selectSource()).checkScreen(check)
    if (check.kind === 'end' && this.#claims.hasOwnClaims && !this.#reuse?.isActive) {
      const { entries } = this.#recorder.writer
      const hasFailed = isFailedReply(entries.filter(({ type }) => type === 'completion').slice(-1))
      if (entries.at(-1)?.type === 'screen')
        this.#claims.finishClaims(hasFailed ? undefined : (await this.#recorder.getState()).cassette)
    }
    return frame
  }

  interrupt(): Promise<void> {
    return this.#recorder.interrupt()
  }

  getState(): Promise<CassetteState> {
    return this.#recorder.getState()
  }

  async close(passed: boolean): Promise<void> {
    try {
      this.releaseClaims()
    } finally {
      await this.#recorder.close(passed)
    }
  }

  /** Lets the tests that wait for this test's unfinished tasks record them. */
  releaseClaims(): void {
    this.#claims.finishClaims()
  }

  /** At the start of a conversation, looks for another test's recording of it. */
  async #selectSource(): Promise<TaskReuse | RecordStrategy> {
    if (this.#reuse?.isActive) return this.#reuse
    const desktop = this.#context.getDesktop()
    if (!desktop) return this.#recorder
    const { entries } = this.#recorder.writer
    const taskKey = computeTaskKey(entries, desktop.machine.info)
    if (!taskKey) return this.#recorder
    await this.#recorder.startFrameRecorder()
    const task = await this.#claims.findOrClaimTask(taskKey, entries.length, desktop)
    if (!task) return this.#recorder
    this.#context.printNotice(
      `reusing the steps that "${task.cassette.data.test.join(' > ')}" recorded for this task`,
    )
    return (this.#reuse = await TaskReuse.start(task, this.#recorder, this.#context))
  }
}
