import type { Cassette } from '../cassette/cassette.ts'
import { FrameReader } from '../cassette/frame-reader.ts'
import type { Entry, EntryOf } from '../cassette/schema.ts'
import { isRow, getEntryTitle } from '../cassette/timeline.ts'
import type { Difference } from '../core/divergence.ts'
import type { ReferenceFrame } from '../core/reference-frame.ts'
import { quoteText } from '../core/text.ts'
import type { Handover } from './handover.ts'
import { DivergenceSignal } from './strategy.ts'

const isType = <Type extends Entry['type']>(entry: Entry, type: Type): entry is EntryOf<Type> =>
  entry.type === type

export function describeEntry(entry: Entry): string {
  if (entry.type === 'run')
    return `agent.${entry.kind === 'task' ? 'run' : entry.kind}(${quoteText(entry.prompt.task)})`
  return isRow(entry) ? getEntryTitle(entry) : 'a request to the model'
}

/** A forward-only position in a cassette's entries. */
export class CassetteCursor {
  readonly cassette: Cassette
  readonly replacedFrames: WeakMap<Entry, ReferenceFrame>
  readonly #frameReader: FrameReader
  #index = 0
  #rowIndex = 0
  #frameIndex = 0
  #lastCompletionId: string | undefined

  /** `replacedFrames` holds the frames that are read in place of the stored ones. */
  constructor(cassette: Cassette, replacedFrames = new WeakMap<Entry, ReferenceFrame>()) {
    this.replacedFrames = replacedFrames
    this.cassette = cassette
    this.#frameReader = new FrameReader(cassette)
  }

  readAhead(): void {
    this.#frameReader.readAhead()
  }

  /** The entry that comes next. */
  get next(): Entry | undefined {
    return this.cassette.data.entries[this.#index]
  }

  /** The number of consumed entries. */
  get position(): number {
    return this.#index
  }

  /** The entries that have not been consumed. */
  get remaining(): Entry[] {
    return this.cassette.data.entries.slice(this.#index)
  }

  /**
   * Returns the next entry, or throws unless it has `type`. `requested` describes the test's call, for the error.
   */
  expect<Type extends Entry['type']>(type: Type, requested: string): EntryOf<Type> {
    const entry = this.next
    if (entry && isType(entry, type)) return entry
    throw this.createOrderDivergence(requested)
  }

  /** Consumes the next entry if it is a handover. */
  takeHandover(): Handover | undefined {
    const entry = this.next
    if (entry?.type !== 'handover') return undefined
    this.advance()
    return entry
  }

  /** Creates the divergence for a `requested` call that does not match the next entry. */
  createOrderDivergence(requested: string): DivergenceSignal {
    const entry = this.next
    if (!entry)
      return this.createDivergence({
        kind: 'cassette-exhausted',
        detail: `the test asks for ${requested}, which was not recorded`,
      })
    const detail = `the test asks for ${requested}, where the recording has ${describeEntry(entry)}`
    return this.createDivergence({ kind: 'out-of-order', detail })
  }

  /** Decodes the reference frame of the next entry, if it has one. */
  async readFrame(): Promise<ReferenceFrame | undefined> {
    const entry = this.next
    if (!entry || !isRow(entry) || !entry.frame) return undefined
    return this.replacedFrames.get(entry) ?? this.#frameReader.readFrame(this.#frameIndex)
  }

  advance(): void {
    const entry = this.next
    this.#index++
    if (entry?.type === 'completion') this.#lastCompletionId = entry.id
    if (!entry || !isRow(entry)) return
    this.#rowIndex++
    if (entry.frame) this.#frameIndex++
  }

  /** A divergence at the current position. */
  createDivergence(difference: Difference, evidence?: DivergenceSignal['evidence']): DivergenceSignal {
    return new DivergenceSignal(difference, this.getLocation(), evidence)
  }

  /** The current position. It names the completion that is next, or else the one that led here. */
  getLocation(): DivergenceSignal['position'] {
    const upcoming = this.remaining.find((entry) => entry.type === 'completion')?.id
    const next = this.next
    const completion =
      next && isRow(next) ? (this.#lastCompletionId ?? upcoming) : (upcoming ?? this.#lastCompletionId)
    return { cassette: this.cassette, at: this.#rowIndex, completion }
  }
}
