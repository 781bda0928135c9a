import { countSteps } from '../corpus/flow.ts'
import { LONG_TEXT, SHORT_TEXT } from '../corpus/pages.ts'
import { getDirectorySize, type Bench, type Row } from '../harness/bench.ts'
import type { Result } from '../harness/run.ts'

/** The maximum ratio of the long flow to the short flow, for peak memory and for bytes per step. */
const MAX_RATIO = 1.2

export async function measureMemory({ recordings, reportFailure }: Bench): Promise<Row[]> {
  const cases = [SHORT_TEXT, LONG_TEXT].map((flow) => ({ flow, label: 'unchanged' }))
  const results = await recordings.replay(cases, { workers: 1 })
  for (const result of results) if (!result.passed) reportFailure(result, 'false failure')
  const compareFlows = (measure: (result: Result) => number, unit: string) => {
    const [short = NaN, long = NaN] = results.map((result) => (result.passed ? measure(result) : NaN))
    const result = `${long.toFixed(0)} ${unit} (${short.toFixed(0)} ${unit} at ${countSteps(SHORT_TEXT)} steps)`
    return { long, result, flat: long <= short * MAX_RATIO }
  }
  const peak = compareFlows(({ measures }) => measures.peakMb ?? NaN, 'MB')
  const size = compareFlows(
    ({ flow }) => getDirectorySize(recordings.findCassettes(flow) ?? '') / countSteps(flow) / 1e3,
    'kB',
  )
  return [
    {
      measure: `Worker memory, ${countSteps(LONG_TEXT)} steps at 1920x1080`,
      target: 'under 300 MB, flat in steps',
      result: peak.result,
      met: peak.long < 300 && peak.flat,
    },
    {
      measure: 'Cassette size a step in that flow',
      target: 'linear in steps',
      result: size.result,
      met: size.flat,
    },
  ]
}
