import type { Cassette } from '../../cassette/cassette.ts'
import { getImageName } from '../../cassette/images.ts'
import { cropFrame } from '../../core/frame.ts'
import { toRect } from '../../core/geometry.ts'
import { toWebp } from '../../core/image.ts'
import type { CalibrationSummary } from '../../core/trace.ts'
import type { StrategyContext } from '../strategy.ts'
import { CalibratedCassette, type Adjustments } from './calibrated-cassette.ts'
import { getRecordedPauses } from './delay-search.ts'
import { describeAdjustments } from './describe-adjustments.ts'
import { Planner, type Plan } from './planner.ts'
import { getTrialClock } from './trial-clock.ts'
import { TrialStrategy } from './trial-strategy.ts'
import type { Alternative, LearnedValue, Mismatch, Trial } from './trial.ts'

export interface CalibrationOptions {
  /** The start of the recording, in ms since the epoch. */
  recordedTime: number
  /** `fixed` if the test or the cassette decides the clock. `unavailable` if libfaketime is not installed. */
  clockControl: 'available' | 'fixed' | 'unavailable'
  isThorough: boolean
}

/** The state of one cassette's calibration. It spans attempts, each of which runs one trial. */
export class Calibration {
  /** Undefined while trials remain. */
  outcome: 'passed' | 'failed' | undefined
  readonly #source: Cassette
  readonly #options: CalibrationOptions
  readonly #planner: Planner
  readonly #plan: Plan<boolean>
  readonly #images = new Map<string, Buffer>()
  readonly #values: LearnedValue[] = []
  #trial: Trial
  #strategy: TrialStrategy | undefined

  constructor(source: Cassette, options: CalibrationOptions) {
    this.#source = source
    this.#options = options
    this.#planner = new Planner({
      recordedPauses: getRecordedPauses(source.data.entries),
      canSetClock: options.clockControl === 'available',
      isThorough: options.isThorough,
    })
    this.#plan = this.#planner.createPlan()
    const { done, value } = this.#plan.next()
    if (done) throw new Error('The calibration plan has no trial.')
    this.#trial = value
  }

  get trial(): Trial {
    return this.#trial
  }

  /** The number of trials so far, including the current one. */
  get trialCount(): number {
    return this.#planner.trialCount
  }

  /** Creates the strategy of the current trial. */
  startTrial(context: StrategyContext): TrialStrategy {
    const { recordedTime } = this.#options
    const adjustments = this.#getAdjustments(this.#trial)
    const cassette = new CalibratedCassette(this.#source, adjustments, this.#images)
    const options = { trial: this.#trial, recordedTime, knownValues: adjustments.values }
    return (this.#strategy = new TrialStrategy(cassette, context, options))
  }

  /** Takes the result of the current trial, and selects the next one or sets `outcome`. `cause` is set if it failed. */
  async finishTrial(cause: Mismatch['cause'] | undefined): Promise<void> {
    const { checkpoint, cursor } = this.#strategy!
    this.#strategy = undefined
    this.#values.push(...checkpoint.values)
    const alternatives: Alternative[] = []
    for (const { index, rect, frame } of cause ? [] : checkpoint.alternatives) {
      const image = getImageName({ ...rect, data: cropFrame(frame, rect) })
      this.#images.set(image, await toWebp(frame, rect))
      alternatives.push({ index, patch: { ...toRect(rect), image } })
    }
    const firstAlternative = checkpoint.alternatives[0]
    const failure = cause && {
      index: cursor.position,
      cause: cause === 'screen' && checkpoint.showsError ? 'error' : cause,
    }
    const { done, value } = this.#plan.next({
      mismatch:
        firstAlternative && cause !== 'fatal' ? { index: firstAlternative.index, cause: 'screen' } : failure,
      alternatives,
      hasNewPatterns: checkpoint.values.length > 0,
      showsDate: this.#values.some(({ followsAppClock }) => followsAppClock),
    })
    if (done) this.outcome = value ? 'passed' : 'failed'
    else this.#trial = value
  }

  /** Returns the source cassette with all that was learned. */
  getCalibratedCassette(): CalibratedCassette {
    return new CalibratedCassette(this.#source, this.#getAdjustments(this.#planner), this.#images)
  }

  getSummary(): CalibrationSummary {
    const dateProblem = this.#planner.hasClockConflict
      ? 'conflict'
      : this.#options.clockControl === 'unavailable'
        ? 'unavailable'
        : undefined
    const adjustments = this.#getAdjustments(this.#planner)
    return {
      replayCount: this.trialCount,
      learned: describeAdjustments(this.#source, adjustments),
      dateProblem,
    }
  }

  #getAdjustments({ clock, delays, alternatives }: Pick<Trial, 'clock' | 'delays' | 'alternatives'>) {
    const hasRecordedDate = clock === 'pinned' || clock === 'other-time'
    return {
      clock: getTrialClock(clock, this.#options.recordedTime),
      delays,
      alternatives,
      values: this.#values.filter(({ followsAppClock }) => !(followsAppClock && hasRecordedDate)),
    } satisfies Adjustments
  }
}
