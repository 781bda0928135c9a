import { addDelayMargins, extendLastPauses, findDelays, type Delays } from './delay-search.ts'
import type { Alternative, Mismatch, Trial, TrialClock, TrialResult } from './trial.ts'

/** From this many trials on, any mismatch fails the calibration. */
const MAX_TRIAL_COUNT = 60
/** A mismatch is remedied this many times at one entry. */
const MAX_REMEDY_COUNT = 3
/** The passing trials that must follow a remedy, since a race can also pass by chance. */
const CONFIRMATION_COUNT = 2
/** The same, once an entry has differed that an earlier trial had passed. */
const INTERMITTENT_CONFIRMATION_COUNT = 4
/** The further trials that may reproduce a recorded frame, before its alternative is rejected. */
const REPRODUCTION_COUNT = 2

export interface PlannerOptions {
  /** For each entry that can be delayed, the approximate milliseconds for which the recording paused there. */
  recordedPauses: Delays
  canSetClock: boolean
  /** Whether to run three passing trials, one of them under CPU load, even if the first shows no difference. */
  isThorough: boolean
}

/** Yields trials and receives their results. */
export type Plan<Result> = Generator<Trial, Result, TrialResult>

const passesEntry = ({ mismatch }: TrialResult, index: number) => !mismatch || mismatch.index > index

/** Chooses the trials of one calibration. Its public fields hold what they have established. */
export class Planner {
  clock: TrialClock
  delays: Delays = new Map()
  readonly alternatives: Alternative[] = []
  /** Whether the test failed with a clock that calibration had set, and not without it. */
  hasClockConflict = false
  trialCount = 0
  readonly #options: PlannerOptions
  readonly #remedyCounts = new Map<string, number>()
  /** For each entry whose mismatch was attributed to timing, the indexes that were delayed for it. */
  readonly #delayedIndexes = new Map<number, number[]>()
  #requiredPassCount: number
  #isUnderLoad = false
  /** The highest index that a trial with only the established delays has reached. */
  #furthestIndex = 0

  constructor(options: PlannerOptions) {
    this.#options = options
    this.clock = options.canSetClock ? 'other-date' : 'unchanged'
    this.#requiredPassCount = options.isThorough ? 3 : 1
  }

  /** Returns whether the cassette replays reliably. It returns false only right after a trial whose test failed. */
  *createPlan(): Plan<boolean> {
    for (let passCount = 0; passCount < this.#requiredPassCount;) {
      this.#isUnderLoad = this.#options.isThorough && passCount === 1
      const hasTrialsLeft = this.trialCount < MAX_TRIAL_COUNT
      const result = yield* this.#runTrial({ collectsAlternatives: hasTrialsLeft })
      this.#furthestIndex = Math.max(this.#furthestIndex, result.mismatch?.index ?? Infinity)
      if (result.mismatch) {
        if (!hasTrialsLeft || !(yield* this.#remedyMismatch(result.mismatch, result.alternatives)))
          return false
        passCount = 0
        continue
      }
      const trialClock = this.clock
      if (trialClock === 'other-date') this.clock = result.showsDate ? 'pinned' : 'unchanged'
      if (trialClock === 'other-time') this.clock = 'pinned'
      const needsConfirmation =
        (this.clock === 'pinned' && trialClock !== 'pinned') || (result.hasNewPatterns && hasTrialsLeft)
      passCount = needsConfirmation ? 0 : passCount + 1
    }
    return true
  }

  *#runTrial({ delays = new Map(), ...overrides }: Partial<Trial>): Plan<TrialResult> {
    this.trialCount++
    return yield {
      clock: this.clock,
      delays: mergeDelays(this.delays, delays),
      alternatives: [...this.alternatives],
      collectsAlternatives: false,
      isUnderLoad: this.#isUnderLoad,
      ...overrides,
    }
  }

  *#passesWith(index: number, overrides: Partial<Trial>): Plan<boolean> {
    return passesEntry(yield* this.#runTrial(overrides), index)
  }

  /** Returns whether a remedy was applied. */
  *#remedyMismatch(mismatch: Mismatch, alternatives: readonly Alternative[]): Plan<boolean> {
    const { index, cause } = mismatch
    if (cause === 'fatal') return this.#restoreClock()
    const key = `${this.clock} ${index}`
    const remedyCount = this.#remedyCounts.get(key) ?? 0
    this.#remedyCounts.set(key, remedyCount + 1)
    if (remedyCount >= MAX_REMEDY_COUNT)
      return alternatives.length > 0 && (yield* this.#passesWith(index, {}))
    const confirmationCount =
      index < this.#furthestIndex ? INTERMITTENT_CONFIRMATION_COUNT : CONFIRMATION_COUNT
    this.#requiredPassCount = Math.max(this.#requiredPassCount, confirmationCount)
    if (remedyCount > 0 && alternatives.length > 0) return this.#addAlternatives(index, alternatives)

    const pauses = new Map([...this.#options.recordedPauses].filter(([candidate]) => candidate < index))
    const hasDelays = this.#delayedIndexes.has(index)
    const extendedPauses = extendLastPauses(pauses)
    const lastPause = hasDelays && remedyCount === 1 ? [new Map([...extendedPauses].slice(-1))] : []
    for (const candidates of pauses.size > 0 ? [...lastPause, pauses, extendedPauses] : []) {
      if (!(yield* this.#passesWith(index, { delays: candidates }))) continue
      // If narrowed delays did not prevent the mismatch, their search passed by chance.
      const delays = hasDelays
        ? candidates
        : yield* findDelays(candidates, (delays) => this.#passesWith(index, { delays }))
      const addedIndexes = [...delays.keys()].filter((delayed) => !this.delays.has(delayed))
      this.#delayedIndexes.getOrInsert(index, []).push(...addedIndexes)
      this.delays = mergeDelays(this.delays, addDelayMargins(delays))
      return true
    }
    for (let count = 0; alternatives.length > 0 && count < REPRODUCTION_COUNT; count++)
      if (yield* this.#passesWith(index, {})) return this.#addAlternatives(index, alternatives)
    return yield* this.#tryOtherClocks(mismatch, pauses)
  }

  /** Both appearances have occurred in replays with the same delays, so those delays are not the remedy. */
  #addAlternatives(index: number, alternatives: readonly Alternative[]): true {
    const uselessIndexes = this.#delayedIndexes.get(index) ?? []
    this.#delayedIndexes.delete(index)
    this.delays = new Map([...this.delays].filter(([delayed]) => !uselessIndexes.includes(delayed)))
    this.alternatives.push(...alternatives)
    return true
  }

  *#tryOtherClocks({ index, cause }: Mismatch, delays: Delays): Plan<boolean> {
    if (this.clock === 'unchanged') return false
    // An error on another date, as from a certificate, means that the test needs the real clock.
    const mayPin = cause === 'screen' && this.clock !== 'pinned'
    if (mayPin && (yield* this.#passesWith(index, { clock: 'pinned', delays }))) {
      this.clock = this.clock === 'other-date' ? 'other-time' : 'pinned'
      return true
    }
    return (yield* this.#passesWith(index, { clock: 'unchanged', delays })) && this.#restoreClock()
  }

  /** Stops setting the clock. Returns false if it was not being set. */
  #restoreClock(): boolean {
    if (this.clock === 'unchanged') return false
    this.clock = 'unchanged'
    this.hasClockConflict = true
    return true
  }
}

function mergeDelays(a: Delays, b: Delays): Delays {
  return new Map([...a, ...b].map(([index]) => [index, Math.max(a.get(index) ?? 0, b.get(index) ?? 0)]))
}
