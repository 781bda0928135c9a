import type { Cassette } from '../cassette/cassette.ts'
import type { Entry, EntryOf } from '../cassette/schema.ts'
import { isCustomAgentCompletion } from '../cassette/timeline.ts'
import { isSameSize } from '../core/geometry.ts'
import { CassetteEdits, type TestCall } from './cassette-edits.ts'
import { describeEntry } from './cassette-cursor.ts'
import { ReplayStrategy } from './replay.ts'
import { findAssertion, findRun } from './seek.ts'
import type { CassetteEditor } from './cassette-editor.ts'
import type { ScreenCheck, StrategyContext } from './strategy.ts'
import { assertUnusedEntriesDeleted } from './unused-entries.ts'

export interface HealingPolicy {
  /** Whether entries of the stored cassette that diverge are recorded again. If not, they fail the test. */
  overwritesStored: boolean
  /** A billed recording that was never promoted. It supplies entries that the stored cassette lacks. */
  pending?: Cassette
}

/**
 * Finds each call of a test in the stored cassette, or else in the pending recording, and makes that the editor's
 * source. The baseline is the stored cassette, or the pending recording if there is none.
 */
export class HealingSources {
  readonly #editor: CassetteEditor
  readonly #context: StrategyContext
  readonly #overwritesStored: boolean
  readonly #stored: ReplayStrategy | undefined
  readonly #pending: ReplayStrategy | undefined
  readonly #edits = new CassetteEdits()

  constructor(
    editor: CassetteEditor,
    context: StrategyContext,
    { overwritesStored, pending }: HealingPolicy,
  ) {
    this.#editor = editor
    this.#context = context
    this.#overwritesStored = overwritesStored
    this.#stored = editor.source
    this.#pending = pending && new ReplayStrategy(pending, context)
  }

  get isPendingActive(): boolean {
    return this.#pending !== undefined && this.#editor.source === this.#pending
  }

  /** Whether the entries of the active source may be recorded again. */
  get mayOverwrite(): boolean {
    return this.#overwritesStored || !this.#stored || this.isPendingActive
  }

  /** Whether the baseline has another screen size, so that all of it is recorded again. */
  get isBaselineObsolete(): boolean {
    return this.mayOverwrite && !this.#hasScreenSize(this.#stored ?? this.#pending)
  }

  activateBaseline(): Promise<void> {
    return this.#activate(this.#stored ?? this.#pending)
  }

  /** The source, positioned at `run`, or undefined if `run` must be recorded. */
  async seekRun(run: EntryOf<'run'>): Promise<ReplayStrategy | undefined> {
    const baseline = await this.#seekBaseline(run, (entries) => findRun(entries, run))
    const pending = this.#pending
    if (baseline || !pending || !this.#hasScreenSize(pending)) return baseline
    const index = findRun(pending.cursor.remaining, run)
    if (index < 0) return undefined
    await this.#activate(pending)
    await this.#editor.dropEntries(index)
    return pending
  }

  /** The source, positioned at the baseline of a `toMatchScreen`, or undefined if it must be recorded. */
  seekAssertion(check: ScreenCheck, isCustomAgentRecorded: boolean): Promise<ReplayStrategy | undefined> {
    const { kind, name } = check
    const newRunCount = this.#edits.recentInsertions.filter(({ type }) => type === 'run').length
    // A baseline that can't be overwritten is compared, however many runs before it were deleted.
    const maxRunCount = !this.mayOverwrite && name !== undefined ? Infinity : newRunCount
    return this.#seekBaseline({ type: 'screen', kind, name }, (entries) =>
      findAssertion(entries, check, maxRunCount, isCustomAgentRecorded),
    )
  }

  /** Drops the end of the baseline that a passed test did not use, or throws if it must be kept. */
  async dropUnusedEntries(isCustomAgentRecorded: boolean): Promise<void> {
    const cursor = this.#stored?.cursor
    if (cursor) {
      await this.#activate(this.#stored)
      assertUnusedEntriesDeleted(cursor, this.#edits, this.#context, {
        isCustomAgentRecorded,
      })
      const isReplaced = isCustomAgentRecorded || this.#edits.recentInsertions.length > 0
      const hasConversation = cursor.remaining.some((entry) => entry.type === 'run' && entry.kind === 'task')
      // An extra stored task is not a missing recording, so it is kept and `ReplayStrategy.close` reports it.
      if (
        !this.mayOverwrite &&
        !isReplaced &&
        (hasConversation || cursor.remaining.some(isCustomAgentCompletion))
      )
        return
      this.#assertNothingOverwritten(cursor.remaining)
    }
    await this.#editor.dropEntries(this.#editor.source?.cursor.remaining.length ?? 0)
  }

  async #seekBaseline(
    call: TestCall,
    findIndex: (entries: Entry[]) => number,
  ): Promise<ReplayStrategy | undefined> {
    const { source } = this.#editor
    const entries = source?.cursor.remaining ?? []
    const index = findIndex(entries)
    if (index < 0) this.#edits.addInsertion(call)
    else this.#edits.addMatch(entries.slice(0, index))
    this.#assertNothingOverwritten()
    if (index < 0) return undefined
    await this.#editor.dropEntries(this.isBaselineObsolete ? index + 1 : index)
    return this.isBaselineObsolete ? undefined : source
  }

  /** A call that has moved within the test would otherwise be dropped at one position and recorded at another. */
  #assertNothingOverwritten(unusedEntries?: Entry[]): void {
    const call = this.mayOverwrite ? undefined : this.#edits.findRerecordedCall(unusedEntries)
    if (!call || !this.#stored) return
    const detail = `${describeEntry(call)} has moved within the test, and --record=missing never records a stored call again`
    throw this.#stored.cursor.createDivergence({ kind: 'out-of-order', detail })
  }

  async #activate(source: ReplayStrategy | undefined): Promise<void> {
    if (!source || source === this.#editor.source) return
    if (source === this.#pending && source.cursor.position === 0)
      this.#context.printNotice(
        'trying the recording in .cua/pending first (--record starts afresh); steps that differ are recorded again, and billed',
      )
    await this.#editor.switchTo(source)
  }

  #hasScreenSize(source: ReplayStrategy | undefined): boolean {
    const size = this.#context.getDesktop()?.machine.driver.size
    return !size || !source || isSameSize(size, source.cursor.cassette.data.desktop)
  }
}
