import type { EntryOf } from '../../cassette/schema.ts'
import type { SharedTask } from '../../cassette/shared-task-store.ts'
import { isRow } from '../../cassette/timeline.ts'
import type { Call } from '../../core/call.ts'
import type { Frame } from '../../core/frame.ts'
import { describeEntry } from '../cassette-cursor.ts'
import { CassetteEditor, inheritDurations } from '../cassette-editor.ts'
import { createHandover, type Handover } from '../handover.ts'
import type { RecordStrategy } from '../record.ts'
import type { ReplayStrategy } from '../replay.ts'
import { DivergenceSignal } from '../strategy.ts'
import type { CompletionRequest, ScreenCheck, Step, StepResult, StrategyContext } from '../strategy.ts'

/** Replays another test's recording of a task, and copies each replayed entry. A divergence becomes a handover. */
export class TaskReuse {
  /** False once the task has ended or was handed over. */
  isActive = true
  readonly #editor: CassetteEditor
  readonly #source: ReplayStrategy
  readonly #recorder: RecordStrategy
  /** Set if a step diverged after it was performed, so that the next operation hands over. */
  #hasDiverged = false

  static async start(
    task: SharedTask,
    recorder: RecordStrategy,
    context: StrategyContext,
  ): Promise<TaskReuse> {
    const editor = new CassetteEditor(task.cassette, recorder, context)
    recorder.writer.reuseImages(task.cassette)
    // The completions were billed in this run.
    recorder.hasLiveCompletion = true
    await editor.dropEntries(task.startIndex)
    return new TaskReuse(editor, recorder)
  }

  private constructor(editor: CassetteEditor, recorder: RecordStrategy) {
    this.#editor = editor
    this.#source = editor.source!
    this.#recorder = recorder
  }

  requestCompletion(request: CompletionRequest): Promise<EntryOf<'completion'> | Handover> {
    return this.#replay(() => this.#source.requestCompletion(request))
  }

  runStep(step: Step): Promise<StepResult | Handover> {
    let performed: StepResult | undefined
    const perform = async (call: Call) => (performed = { call, outcome: await step.perform(call) }).outcome
    return this.#replay(async () => {
      try {
        return await this.#source.runStep({ ...step, perform })
      } catch (error) {
        if (!(error instanceof DivergenceSignal) || !performed) throw error
        this.#hasDiverged = true
        await this.#editor.keepPerformedStep(performed.outcome)
        return performed
      }
    })
  }

  checkScreen(check: ScreenCheck): Promise<Frame | undefined | Handover> {
    const { cursor, checkpoint } = this.#source
    const entry = cursor.next
    if (check.kind !== 'end' || entry?.type !== 'screen')
      return this.#replay(() => this.#source.checkScreen(check))
    // The end screen is compared and then recorded, since the changes that follow it belong to this test.
    return this.#replay(async () => {
      const reference = await cursor.readFrame()
      if (reference)
        await checkpoint.waitForFrame(cursor, reference, check.compareOptions, describeEntry(entry))
      const frame = await this.#recorder.checkScreen(check)
      const recordedEntry = this.#recorder.writer.entries.at(-1)!
      if (isRow(recordedEntry)) inheritDurations(recordedEntry, entry)
      this.isActive = false
      return frame
    })
  }

  async #replay<Result>(operation: () => Promise<Result>): Promise<Result | Handover> {
    if (this.#hasDiverged) return this.#handOver()
    try {
      const result = await operation()
      await this.#editor.flushReplayedEntries()
      return result
    } catch (error) {
      if (!(error instanceof DivergenceSignal)) throw error
      return this.#handOver()
    }
  }

  async #handOver(): Promise<Handover> {
    const config = this.#recorder.writer.entries.findLast(
      (entry) => entry.type === 'run' || entry.type === 'handover',
    )
    const handover = createHandover(config!)
    await this.#editor.addHandover(handover, undefined)
    this.isActive = false
    return handover
  }
}
