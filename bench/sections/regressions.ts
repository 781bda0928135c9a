import { REGRESSIONS } from '../corpus/regressions.ts'
import { getCaseName, type Bench, type Row } from '../harness/bench.ts'
import type { Result } from '../harness/run.ts'

/** A crash after the last screen check is reported by the final check, which throws no `ReplayDivergenceError`. */
const DETECTION_PATTERN = /ReplayDivergenceError|A crash fails the test in every mode/

/** A regression counts as caught only if the app logged its fault and replay reported a divergence or a crash. */
export function classifyResult({ passed, error, log }: Result): string {
  if (!log.includes('changed')) return 'the fault never showed'
  if (passed || !DETECTION_PATTERN.test(error)) return 'replay missed it'
  return log.at(-1) === 'changed' ? 'caught' : 'input landed on the changed screen'
}

export async function measureRegressions({ recordings, select, reportFailure }: Bench): Promise<Row[]> {
  const results = await recordings.replay(select(REGRESSIONS, getCaseName), { perFile: 3 })
  const missed = results.filter((result) => classifyResult(result) !== 'caught')
  for (const result of missed) reportFailure(result, classifyResult(result))
  return [
    {
      measure: 'Regressions caught, each before any input lands on a changed screen',
      target: 'all',
      result: `${results.length - missed.length} of ${results.length}`,
      met: missed.length === 0,
    },
  ]
}
