import type { Cassette } from '../../cassette/cassette.ts'
import { getRealDate, now } from '../../core/time.ts'
import { ReplayStrategy } from '../replay.ts'
import type { StrategyContext } from '../strategy.ts'
import { startCpuLoad } from './cpu-load.ts'
import { TrialCheckpoint } from './trial-checkpoint.ts'
import type { LearnedValue, Trial } from './trial.ts'

export interface TrialOptions {
  trial: Trial
  /** The start of the recording by the app's clock, in ms since the epoch. */
  recordedTime: number
  knownValues: readonly LearnedValue[]
}

/** Replays `cassette`, which already has the delays and the clock of `trial`, and collects what varies. */
export class TrialStrategy extends ReplayStrategy {
  declare readonly checkpoint: TrialCheckpoint
  readonly #stopCpuLoad: (() => Promise<unknown>) | undefined

  constructor(cassette: Cassette, context: StrategyContext, options: TrialOptions) {
    const { trial, recordedTime, knownValues } = options
    const startTime = now()
    const getVolatilityContext = () => {
      const [elapsedMs, realTime] = [now() - startTime, getRealDate().getTime()]
      const clock = context.getDesktop()?.machine.info.clock
      return {
        appTime: clock ? Date.parse(clock.now) + (clock.frozen ? 0 : elapsedMs) : realTime,
        realTime,
        elapsedMs,
        recordedTime,
        isDateShifted: trial.clock === 'other-date',
        typedText: getTypedText(cassette),
      }
    }
    const { collectsAlternatives } = trial
    // A mismatch is expected here, so the notice of a slow match is omitted.
    const silentContext = { ...context, printNotice() {} }
    super(
      cassette,
      context,
      new TrialCheckpoint(silentContext, { collectsAlternatives, knownValues, getVolatilityContext }),
    )
    this.#stopCpuLoad = trial.isUnderLoad ? startCpuLoad() : undefined
  }

  override async close(passed: boolean): Promise<void> {
    await this.#stopCpuLoad?.()
    await super.close(passed)
  }
}

function getTypedText({ data }: Cassette): string {
  return data.entries
    .flatMap((entry) => {
      if (entry.type === 'run') return Object.values(entry.values ?? {})
      return entry.type === 'step' && typeof entry.call.input.text === 'string' ? entry.call.input.text : []
    })
    .join('\n')
}
