import type { DesktopInfo } from '../core/machine.ts'
import { createReplayStrategy, type CassetteLocation } from './create-strategy.ts'
import type { CassetteStrategy, StrategyContext } from './strategy.ts'

/** A new recording, which is promoted from the directory `from` to `to` once its test has passed. */
export interface PendingRecording {
  key: string
  from: string
  to: string
}

/**
 * Whether a new recording must be calibrated before it is promoted. A host desktop or an existing display keeps the
 * state that the recording left, so a second run there would not start from the same screen.
 */
export function requiresVerification(verify: boolean, desktop: DesktopInfo | undefined): boolean {
  return verify && (!desktop || desktop.kind === 'private')
}

/** Replays `recording` from its pending directory, in place of the stored cassette. */
export function createVerifyStrategy(
  recording: PendingRecording,
  { createMissingError }: Pick<CassetteLocation, 'createMissingError'>,
  context: StrategyContext,
): CassetteStrategy {
  return createReplayStrategy({ directory: recording.from, createMissingError }, context)
}
