import { execFileSync } from 'node:child_process'
import { join } from 'node:path'
import { findConfinementProblem } from '../../src/executor/process/confinement.ts'
import type { Row } from '../harness/bench.ts'
import { CASES, measureToolTimes } from '../harness/tool-times.ts'

/** The same calls with bubblewrap and, in a process that can't find it on PATH, without. */
export async function measureConfinement(): Promise<Row[]> {
  const problem = await findConfinementProblem()
  if (problem) throw new Error(`Nothing to measure: ${problem}.`)
  const confined = await measureToolTimes()
  const script = join(import.meta.dirname, '../harness/tool-times.ts')
  const unconfined = execFileSync(process.execPath, [script], {
    env: { PATH: '/nonexistent' },
    encoding: 'utf8',
  })
    .split(' ')
    .map(Number)
  return CASES.map(([name], index) => {
    const overheadMs = confined[index]! - unconfined[index]!
    return {
      measure: `Time that confinement adds to ${name}`,
      target: '20 ms or less',
      result: `${overheadMs.toFixed(1)} ms (to ${unconfined[index]!.toFixed(1)} ms)`,
      met: overheadMs <= 20,
    }
  })
}
