import { redact } from '../../core/secret.ts'
import { getStepSource } from '../../core/step-source.ts'
import type { ConversationConfig } from '../../strategies/strategy.ts'
import type { AgentJob } from './job.ts'

/** Describes, for Claude, the divergence that caused a handover. Another source of steps gets it with its turn. */
export async function listDifferences(
  { session }: AgentJob,
  { view }: ConversationConfig,
): Promise<string[]> {
  const {
    desktop,
    strategy: { divergence },
  } = session
  if (!divergence || getStepSource()) return []
  const { describeDataDifference, ScreenObserver } = await import('../external/screen-observer.ts')
  const { difference } = divergence
  if (!('pixels' in difference)) return [redact(describeDataDifference(difference))]
  const lines = desktop ? await new ScreenObserver(desktop, view).describeDivergence(divergence) : []
  return lines.map((line) => redact(line))
}
