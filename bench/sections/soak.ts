import { spawn } from 'node:child_process'
import { createDisturbedCase } from '../corpus/disturbances.ts'
import type { Case, Flow } from '../corpus/flow.ts'
import { INVOICES } from '../corpus/invoice.ts'
import { REAL_APPS } from '../corpus/real-apps.ts'
import { getCaseName, type Bench, type Row } from '../harness/bench.ts'

const BUSY_LOOPS = 4

/** A flow's sampling weight. Calc has the minimum, because it is as slow as a dozen other flows. */
const getWeight = (flow: Flow) => (REAL_APPS.includes(flow) && flow.name !== 'calc' ? 3 : 1)

export async function runSoak({ recordings, count, seed, select, reportFailure }: Bench): Promise<Row[]> {
  const cases = planCases(count, seed, select)
  const [loaded = [], idle = []] = [true, false].map((isLoaded) =>
    cases.filter((_, i) => (i % 3 === 2) === isLoaded),
  )
  const results = [
    ...(await recordings.replay(idle, { perFile: 5 })),
    ...(await runUnderLoad(() =>
      recordings.replay(
        loaded.map((run) => ({ ...run, label: `${run.label}, under load` })),
        { perFile: 5 },
      ),
    )),
  ]
  const failures = results.filter(({ passed }) => !passed)
  for (const failure of failures) reportFailure(failure, 'false failure')
  const realAppCount = cases.filter(({ flow }) => REAL_APPS.includes(flow)).length
  const flowsWithIgnores = REAL_APPS.filter(({ ignore }) => ignore)
  return [
    {
      measure: `False failures in ${results.length} replays (${loaded.length} under load, ${realAppCount} of Debian's apps)`,
      target: '0',
      result: String(failures.length),
      met: failures.length === 0,
    },
    {
      measure: `Areas ignored in the ${REAL_APPS.length} flows on Debian's apps`,
      result:
        flowsWithIgnores.map(({ name, ignore = [] }) => `${ignore.length} in ${name}`).join(', ') || 'none',
    },
  ]
}

/** Every flow in turn, each time with its next disturbance, then shuffled. */
function planCases(count: number, seed: number, select: Bench['select']): Case[] {
  let state = seed
  const randomInteger = (min: number, max: number) => {
    state = (Math.imul(state, 1_664_525) + 1_013_904_223) >>> 0
    return min + Math.floor((state / 2 ** 32) * (max - min + 1))
  }
  const shuffle = <Item>(items: Item[]) =>
    items
      .map((item) => ({ item, sortKey: randomInteger(0, 1e9) }))
      .toSorted((a, b) => a.sortKey - b.sortKey)
      .map(({ item }) => item)
  const flows = [...INVOICES, ...REAL_APPS].flatMap((flow) =>
    Array.from({ length: getWeight(flow) }, () => flow),
  )
  const cases: Case[] = []
  for (let round = 0; cases.length < count && round < 4 * count; round++)
    cases.push(
      ...shuffle(
        select(
          flows.map((flow, index) => createDisturbedCase(flow, round + index, randomInteger)),
          getCaseName,
        ),
      ),
    )
  return cases.slice(0, count)
}

export async function runUnderLoad<Value>(operation: () => Promise<Value>): Promise<Value> {
  // Each loop ends by itself if this process is killed.
  const busyLoopArgs = ['--pdeathsig', 'KILL', 'sh', '-c', 'while :; do :; done']
  const loops = Array.from({ length: BUSY_LOOPS }, () => spawn('setpriv', busyLoopArgs, { stdio: 'ignore' }))
  try {
    return await operation()
  } finally {
    for (const loop of loops) loop.kill()
  }
}
