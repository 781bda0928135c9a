import { ReplayStrategy } from '../strategies/replay.ts'
import { DivergenceSignal, type CassetteStrategy } from '../strategies/strategy.ts'

/**
 * Advances a replay past the screen check that threw `error`, so that the test can continue after `expect.soft`.
 * Returns false unless `error` is a pixel mismatch of an app that is still running.
 */
export function skipMismatchedScreen(strategy: CassetteStrategy, error: unknown): boolean {
  if (!(strategy instanceof ReplayStrategy) || !(error instanceof DivergenceSignal)) return false
  if (!('pixels' in error.difference) || error.difference.kind === 'app-exited') return false
  strategy.checkpoint.reset()
  strategy.cursor.advance()
  return true
}
