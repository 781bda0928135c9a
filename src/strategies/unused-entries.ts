import { isCustomAgentCompletion } from '../cassette/timeline.ts'
import type { CassetteEdits } from './cassette-edits.ts'
import { describeEntry, type CassetteCursor } from './cassette-cursor.ts'
import type { StrategyContext } from './strategy.ts'

/**
 * Throws unless the entries after `cursor` were deleted from the test, so that a test that returns early keeps its
 * recording. A cassette of which the test used nothing is never emptied.
 */
export function assertUnusedEntriesDeleted(
  cursor: CassetteCursor,
  edits: CassetteEdits,
  context: Pick<StrategyContext, 'readTestSource'>,
  { isCustomAgentRecorded = false } = {},
): void {
  const { next, remaining, position } = cursor
  if (!next) return
  const isUntouched = position === 0 && edits.recentInsertions.length === 0 && !isCustomAgentRecorded
  const unreached = isUntouched
    ? next
    : (edits.findUnreachedCall(remaining, context.readTestSource()) ??
      (isCustomAgentRecorded ? undefined : remaining.find(isCustomAgentCompletion)))
  if (!unreached) return
  throw cursor.createDivergence({
    kind: 'steps-unused',
    detail: `the test ended with part of the recording unused, from ${describeEntry(unreached)}. It may have returned early, so its cassette is unchanged. Skip a test with skipIf or context.skip(), or record it with --record if it is now shorter`,
  })
}
