import type { Divergence, ScreenDivergence } from '../core/divergence.ts'
import { formatCount } from '../core/text.ts'

/** The probable cause of a settled screen that differs. */
export interface Diagnosis {
  explanation: string
  /** The label of the line that offers `--calibrate`, if that can help. */
  calibrateLabel?: string
}

/** Returns undefined if nothing indicates another cause than a changed app. */
export function diagnoseDivergence(
  { environment, diagnosis, patterns = [] }: Divergence & ScreenDivergence,
  calibrationReplayCount: number | undefined,
): Diagnosis | undefined {
  if (environment.length > 0) {
    return {
      explanation:
        "The desktop has changed, which changes pixels by itself. Replay on a desktop like the recording's first.",
    }
  }
  if (calibrationReplayCount !== undefined) {
    const replays = formatCount(calibrationReplayCount, 'replay')
    return {
      explanation: `Calibration ran ${replays}, and neither a delay nor the recorded date removes the difference.`,
    }
  }
  if (diagnosis === 'rounding') {
    return {
      explanation:
        'No colour differs by more than 2 levels of 255. That points to the renderer, and not to the content.',
      calibrateLabel: 'If it is flaky:',
    }
  }
  if (diagnosis === 'no-reaction') {
    return {
      explanation:
        'The area is as it was before the last input: the app ignored that input, or replay sent it too early.',
      calibrateLabel: 'To rule out a race:',
    }
  }
  if (patterns.length === 0) return undefined
  return {
    explanation:
      'The changed text includes a date, a time, a duration or an id, which may differ on each run.',
    calibrateLabel: 'To learn it:',
  }
}
