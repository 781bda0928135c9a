import { hasCassette, readCassette } from '../../cassette/cassette.ts'
import { describeCall, type Call } from '../../core/call.ts'
import { CuaError } from '../../core/errors.ts'
import { formatCount, escapeControls } from '../../core/text.ts'
import type { Trace } from '../../core/trace.ts'
import { DriftChecker, type DriftSession } from './drift-checker.ts'

/** The limit on differing requests in the error message. The report lists all of them. */
const MAX_LISTED_REQUESTS = 3

/** The live model's calls differ from the recorded calls. */
class DriftError extends CuaError {
  override name = 'DriftError'
}

/** Runs in place of a test's body. It fills `session.drift`, and rejects if the model would act differently. */
export async function runDrift(session: DriftSession): Promise<void> {
  // The test body does not run, so a missing cassette is indistinguishable from a test that needs none.
  if (!hasCassette(session.directory))
    return session.logger.printNotice('no cassette, so there is nothing to ask')
  await new DriftChecker(session, readCassette(session.directory)).run()
  if (session.drift?.rows.some(({ agrees }) => !agrees))
    throw new DriftError(formatDriftMessage(session.drift))
}

function formatDriftMessage({ model, rows }: NonNullable<Trace['drift']>): string {
  const formatCalls = (calls: Call[]) => calls.map(describeCall).join(', ') || 'ends its turn'
  const differingRows = [...rows.entries()].filter(([, row]) => !row.agrees)
  return escapeControls(
    [
      `${model} would act differently at ${differingRows.length} of ${formatCount(rows.length, 'recorded request')}`,
      ...differingRows
        .slice(0, MAX_LISTED_REQUESTS)
        .flatMap(([index, row]) => [
          `  Request ${index + 1}`,
          `    Recorded  ${formatCalls(row.recordedCalls)} (completion ${row.recorded})`,
          `    Live      ${formatCalls(row.liveCalls)} (completion ${row.live})`,
        ]),
      'See both on the screen:  npx vitest-cua report',
    ].join('\n'),
  )
}
