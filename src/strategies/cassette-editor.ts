import type { Cassette } from '../cassette/cassette.ts'
import { ConflictSide } from '../cassette/merge-conflict.ts'
import type { Entry, EntryOf } from '../cassette/schema.ts'
import { isRow } from '../cassette/timeline.ts'
import type { Outcome } from '../core/call.ts'
import { toCanonicalJson } from '../core/json.ts'
import { LIMITS } from '../core/limits.ts'
import { encodeSolidMask } from '../core/mask.ts'
import { STABLE_MS } from '../vision/stability/interval.ts'
import { CassetteCursor } from './cassette-cursor.ts'
import { findPointerCorrection, movePointer } from './pointer-position.ts'
import type { RecordStrategy } from './record.ts'
import { ReplayStrategy } from './replay.ts'
import type { CassetteState, StrategyContext } from './strategy.ts'

type Row = EntryOf<'step' | 'screen'>

/**
 * Builds a cassette from the replayed entries of a previous one and newly recorded entries. Nothing is written
 * before the first modification, so an unchanged test runs as a plain replay.
 */
export class CassetteEditor {
  /** The active replay, if any. Every entry that it replays is copied to the new cassette. */
  source: ReplayStrategy | undefined
  readonly #previous: Cassette | undefined
  readonly #recorder: RecordStrategy
  readonly #context: StrategyContext
  /** Maps each newly recorded row to the row that it replaces. */
  readonly #recordedRows = new Map<Row, Row | undefined>()
  readonly #changedPlaceholders = new Map<string, string>()
  /** The messages that came and went during the failed wait that preceded each of those rows. */
  readonly #transientText = new Map<Row, string[]>()
  /** How far each source has been copied. */
  readonly #copyPositions = new Map<ReplayStrategy, CassetteCursor>()
  #replacedByHandover: Entry | undefined
  #copying: Promise<void> = Promise.resolve()
  #isModified: boolean

  constructor(previous: Cassette | undefined, recorder: RecordStrategy, context: StrategyContext) {
    this.source = previous && new ReplayStrategy(previous, context)
    this.#previous = previous
    this.#recorder = recorder
    this.#context = context
    // The conflicted file must be replaced even if the selected side replays.
    this.#isModified = previous instanceof ConflictSide
  }

  get directory(): string | undefined {
    return this.#recorder.directory ?? this.#previous?.folder
  }

  /** Runs `operation` on the recorder. `replaces` is the previous entry that the new one replaces. */
  async record<Result>(
    operation: (recorder: RecordStrategy) => Promise<Result>,
    replaces = this.#replacedByHandover,
  ): Promise<Result> {
    this.#replacedByHandover = undefined
    const { entries } = (await this.flushReplayedEntries()).writer
    const previousCount = entries.length
    const { expiredMessage, texts = [] } = this.source?.checkpoint.transientState ?? {}
    if (expiredMessage) (await this.#recorder.startFrameRecorder())?.restoreMessage(expiredMessage)
    const result = await operation(this.#recorder)
    const added = entries[previousCount]
    if (added && isRow(added)) {
      this.#recordedRows.set(added, replaces && isRow(replaces) ? replaces : undefined)
      this.#transientText.set(added, texts)
      this.source?.checkpoint.reset()
    }
    return result
  }

  /** Consumes the source's next entry and writes `entry` in its place. */
  async replaceEntry(cursor: CassetteCursor, entry: Entry): Promise<void> {
    const recorder = await this.flushReplayedEntries()
    recorder.copyEntry(entry, await cursor.readFrame(), cursor.cassette)
    await this.dropEntries(1)
  }

  /** Consumes the source's next entry, a step that diverged once it was performed, and stores it with `outcome`. */
  async keepPerformedStep({ text, error }: Outcome): Promise<void> {
    const { cursor } = this.source!
    await this.replaceEntry(cursor, { ...cursor.expect('step', 'a performed step'), text, error })
  }

  /**
   * Call it after the source has opened a run. If newly recorded steps have left the pointer elsewhere than the steps
   * that they replace, moves it back, and stores that position in the run entry.
   */
  async restorePointer(): Promise<void> {
    const desktop = this.#context.getDesktop()
    if (!this.#isModified || !this.source || !desktop) return
    const { cassette, position } = this.source.cursor
    const { entries } = (await this.flushReplayedEntries()).writer
    const run = entries.at(-1)
    const pointer = await findPointerCorrection(cassette.data.entries.slice(0, position), entries, desktop)
    if (!pointer || run?.type !== 'run') return
    entries[entries.length - 1] = { ...run, pointer }
    await movePointer(desktop, pointer)
  }

  /** Skips the source's next `entries` entries without copying them. */
  async dropEntries(entries: number): Promise<void> {
    if (entries > 0) await this.flushReplayedEntries()
    for (let remainingCount = entries; remainingCount > 0; remainingCount--) {
      this.source?.cursor.advance()
      if (this.source) this.#copyPositions.get(this.source)?.advance()
    }
  }

  /** Continues with another source, from its current position. */
  async switchTo(source: ReplayStrategy): Promise<void> {
    const { writer } = await this.flushReplayedEntries()
    writer.reuseImages(source.cursor.cassette)
    source.checkpoint.reset()
    this.source = source
  }

  /** Ends the conversation. The next recorded row takes the place of `replaced`. */
  async addHandover(handover: EntryOf<'handover'>, replaced: Entry | undefined): Promise<void> {
    const { writer } = await this.flushReplayedEntries()
    writer.entries.push(handover)
    this.#replacedByHandover = replaced
  }

  /** Copies all replayed entries to the new cassette, so that new entries can be appended. */
  async flushReplayedEntries(): Promise<RecordStrategy> {
    this.#isModified = true
    await (this.#copying = this.#copying.then(() => this.#copyReplayedEntries()))
    return this.#recorder
  }

  async interrupt(): Promise<void> {
    await this.source?.interrupt()
    await this.#recorder.interrupt()
  }

  async getState(): Promise<CassetteState> {
    const state = this.#isModified ? await this.#recorder.getState() : undefined
    return state?.changed ? state : { cassette: this.#previous, changed: false }
  }

  /** Saves the new cassette, unless it equals the previous one. */
  async close(passed: boolean): Promise<void> {
    if (!this.#isModified) return
    const recorder = this.#recorder
    const { writer } = recorder
    // After a timeout nothing more can be added, and what there is must still be saved.
    if (!this.#context.signal.aborted) await this.flushReplayedEntries()
    // Stores the last screenshots, so that every row has its frame.
    await recorder.interrupt()
    for (const [row, replaced] of this.#recordedRows) {
      if (replaced) inheritDurations(row, replaced)
      inheritText(row, replaced, this.#transientText.get(row)!)
      maskValues(row, this.#changedPlaceholders)
    }
    // `recordedAt` dates the completions, so it changes only after a live request.
    if (!recorder.hasLiveCompletion)
      writer.recordedAt = this.source?.cursor.cassette.data.recordedAt ?? writer.recordedAt
    await recorder.close(passed)
    const [current, previous] = [(await recorder.getState()).cassette, this.#previous].map(
      (cassette) => cassette && toCanonicalJson([cassette.data.entries, cassette.data.exits]),
    )
    if (current === previous && !(this.#previous instanceof ConflictSide)) recorder.discard()
  }

  async #copyReplayedEntries(): Promise<void> {
    if (!this.source) return
    const { cursor, checkpoint } = this.source
    const copyCursor = this.#copyPositions.getOrInsertComputed(
      this.source,
      () => new CassetteCursor(cursor.cassette, cursor.replacedFrames),
    )
    for (const [name, value] of checkpoint.placeholders.changed) this.#changedPlaceholders.set(name, value)
    for (; copyCursor.next && copyCursor.position < cursor.position; copyCursor.advance())
      this.#recorder.copyEntry(copyCursor.next, await copyCursor.readFrame(), copyCursor.cassette)
  }
}

/**
 * Durations vary between runs and would clutter diffs, so `row` keeps those of `replaced` unless the app has
 * become slower. The first new frame also needs them, since no watcher was running when its input was sent.
 */
export function inheritDurations(row: Row, replaced: Row): void {
  if (row.type === 'step' && replaced.type === 'step') row.ms = replaced.ms
  const [frame, previous] = [row.frame, replaced.frame]
  if (!frame || !previous || frame.skipped || previous.skipped) return
  frame.delay = previous.delay
  for (const time of ['took', 'wait'] as const)
    if ((frame[time] ?? 0) <= (previous[time] ?? 0) + STABLE_MS) frame[time] = previous[time]
}

/** Keeps the text that `replaced` permits, and adds `transientText`. */
function inheritText({ frame }: Row, replaced: Row | undefined, transientText: string[]): void {
  if (!frame) return
  frame.textPatterns ??= replaced?.frame?.textPatterns
  const texts = [...new Set([...(replaced?.frame?.transientText ?? []), ...transientText])]
  if (texts.length > 0) frame.transientText = texts.slice(-LIMITS.areas)
}

/**
 * Masks the fields of `changedPlaceholders`: the copied run entry holds the recorded values, and this frame shows
 * the new ones.
 */
function maskValues({ frame }: Row, changedPlaceholders: Map<string, string>): void {
  if (frame && changedPlaceholders.size > 0) frame.values = Object.fromEntries(changedPlaceholders)
  const fields = frame?.fields?.filter(({ name }) => changedPlaceholders.has(name)) ?? []
  if (frame && fields.length > 0)
    frame.moving = [...(frame.moving ?? []), ...fields.map(encodeSolidMask)].slice(0, LIMITS.areas)
}
