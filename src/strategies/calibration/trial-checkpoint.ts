import { isSameArea, type Frame } from '../../core/frame.ts'
import { isSameRect } from '../../core/geometry.ts'
import type { Alternate, ReferenceFrame } from '../../core/reference-frame.ts'
import { SETTLE_MS } from '../../vision/stability/activity-tracker.ts'
import { areFramesEqual } from '../../vision/compare.ts'
import type { VolatilityContext } from '../../vision/text/volatile-values.ts'
import type { CassetteCursor } from '../cassette-cursor.ts'
import { Checkpoint } from '../checkpoint.ts'
import { DivergenceSignal, type CompareOptions, type StrategyContext } from '../strategy.ts'
import { addLearnedValues } from './calibrated-cassette.ts'
import { findVisibleParts } from './covered-value.ts'
import type { LearnedValue } from './trial.ts'

export interface TrialCheckpointOptions {
  collectsAlternatives: boolean
  /** The values that earlier trials learned, which the cassette already permits. */
  knownValues: readonly LearnedValue[]
  getVolatilityContext(): VolatilityContext
}

/** A checkpoint that continues past volatile text and possible alternatives, and collects both. */
export class TrialCheckpoint extends Checkpoint {
  /** The values that this trial has learned. */
  readonly values: LearnedValue[] = []
  readonly alternatives: (Alternate & { index: number })[] = []
  /** Whether the last mismatch showed an error message. */
  showsError = false
  readonly #options: TrialCheckpointOptions
  /** The last two distinct frames that were expected. */
  #frames: { previous?: Frame; current?: Frame } = {}

  constructor(context: StrategyContext, options: TrialCheckpointOptions) {
    super(context)
    this.#options = options
  }

  protected override async waitForMatch(
    cursor: CassetteCursor,
    reference: ReferenceFrame,
    compareOptions: CompareOptions,
    title: string,
  ): Promise<void> {
    const { current } = this.#frames
    if (!current || !areFramesEqual(current, reference.frame, []))
      this.#frames = { previous: current, current: reference.frame }
    this.#inheritValues(cursor.position, reference)

    // A settled screen is classified early, so that each volatile value does not cost a whole `matchTimeout`.
    const earlyMs = Math.min(SETTLE_MS, compareOptions.matchTimeout)
    const timeouts = [earlyMs, compareOptions.matchTimeout - earlyMs]
    for (let remedyCount = 0; ;) {
      const matchTimeout = timeouts.shift() ?? compareOptions.matchTimeout
      try {
        return await super.waitForMatch(cursor, reference, { ...compareOptions, matchTimeout }, title)
      } catch (error) {
        if (!(error instanceof DivergenceSignal) || !error.evidence) throw error
        const { difference } = error
        const { kind } = difference
        if ((kind !== 'screen-changed' && kind !== 'never-settled') || difference.unexpectedMessage)
          throw error
        const isTimedOut = timeouts.length === 0
        const isRemedied =
          kind === 'screen-changed' &&
          remedyCount < 2 &&
          (await this.#remedyMismatch(cursor, reference, error.evidence, isTimedOut))
        if (isRemedied) remedyCount++
        else if (isTimedOut) throw error
      }
    }
  }

  /** Extends `reference` so that the live frame matches it, and returns whether that is permitted. */
  async #remedyMismatch(
    cursor: CassetteCursor,
    reference: ReferenceFrame,
    {
      actual: closestFrame,
      laterFrame: actual = closestFrame,
      expected,
    }: NonNullable<DivergenceSignal['evidence']>,
    isTimedOut: boolean,
  ): Promise<boolean> {
    const classifier = await import('./classify-mismatch.ts')
    const mismatch = await classifier.readMismatch(actual, expected)
    const context = this.#options.getVolatilityContext()
    const patterns = await classifier.findVolatilePatterns(mismatch, context)
    for (const pattern of patterns) {
      const followsAppClock = pattern.kind === 'date' && context.isDateShifted
      this.#addValue(reference, {
        ...pattern,
        index: cursor.position,
        frame: reference.frame,
        followsAppClock,
      })
    }
    if (patterns.length > 0) return true
    this.showsError = classifier.showsNewError(mismatch)

    // The live pixels of a secret must not be stored, and the first alternative may just be a slow repaint.
    const hasSecret = reference.fields?.some(({ secret }) => secret)
    if (!this.#options.collectsAlternatives || hasSecret || !(isTimedOut || this.alternatives.length > 0))
      return false
    const { next } = cursor
    const nextCall = next?.type === 'step' ? (next.moved ?? next.call) : undefined
    const rect = classifier.findAlternativeArea(mismatch, this.#frames.previous, nextCall)
    if (!rect) return false
    reference.alternates.push({ rect, frame: actual })
    this.alternatives.push({ index: cursor.position, rect, frame: actual })
    return true
  }

  /** A value that varied in an earlier frame still does, even if this replay shows the recorded one by chance. */
  #inheritValues(index: number, reference: ReferenceFrame): void {
    const { frame } = reference
    for (const value of [...this.#options.knownValues, ...this.values]) {
      if (!value.pattern || value.index >= index) continue
      if (isSameArea(value.frame, frame, value.rect)) this.#addValue(reference, { ...value, index, frame })
      for (const rect of findVisibleParts(value.frame, frame, value.rect))
        this.#addValue(reference, { ...value, index, frame, rect, pattern: undefined })
    }
  }

  #addValue(reference: ReferenceFrame, value: LearnedValue): void {
    const isEqual = ({ index, rect, pattern }: LearnedValue) =>
      index === value.index && pattern?.source === value.pattern?.source && isSameRect(rect, value.rect)
    if (this.#options.knownValues.some(isEqual) || this.values.some(isEqual)) return
    Object.assign(reference, addLearnedValues(reference, [value]))
    this.values.push(value)
  }
}
