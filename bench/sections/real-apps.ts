import { globSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { stripVTControlCharacters } from 'node:util'
import { readCassette } from '../../src/cassette/cassette.ts'
import { startStandIn } from '../../src/stand-in/index.ts'
import { DEBIAN_APPS, type DebianApp } from '../corpus/debian-apps.ts'
import type { Case, Flow } from '../corpus/flow.ts'
import { computeMedian, formatTable, type Bench, type Row } from '../harness/bench.ts'
import { runCases, type Result } from '../harness/run.ts'
import { runUnderLoad } from './soak.ts'

const YEAR_MS = 365 * 24 * 3600_000

const formatSeconds = (ms: number) => `${(ms / 1000).toFixed(1)} s`

/** Records each app with default settings, replays it `replayCount` times, and replays one seeded regression. */
export async function measureRealApps(bench: Bench): Promise<Row[]> {
  const rows: Row[] = []
  for (const app of bench.select(DEBIAN_APPS, ({ toolkit, flow }) => `${toolkit} ${flow.name}`)) {
    const row = { measure: `${app.flow.name} (${app.toolkit})`, ...(await measureApp(app, bench)) }
    console.error(formatTable([row]).split('\n').at(-1))
    rows.push(row)
  }
  return rows
}

async function measureApp(
  { flow, regression }: DebianApp,
  { replayCount, reportFailure }: Bench,
): Promise<Omit<Row, 'measure'>> {
  const target = 'no false failure, regression caught'
  const recording = await recordFlow(flow)
  if (!recording.passed) {
    reportFailure(recording, 'could not be recorded')
    return { target, result: `could not be recorded, after ${formatSeconds(recording.duration)}`, met: false }
  }
  const cassetteDirectory = join(recording.directory, '__cassettes__')
  // Each call creates a project, so every replay has another checkout path than the recording.
  const replayCases = (cases: Case[]) => runCases(cases, { workers: 1, cassettes: () => cassetteDirectory })
  const output = stripVTControlCharacters(readFileSync(join(recording.root, 'output.txt'), 'utf8'))
  const failsWithClock = output.includes('failed with a changed clock')
  const [cassetteFile = ''] = globSync(join(cassetteDirectory, '**/cassette.json'))
  // The `clock` option would override a pinned clock, which is independent of the real date.
  const canShiftDate = !failsWithClock && !readCassette(cassetteFile).data.desktop.clock
  const clock = { now: new Date(Date.now() + YEAR_MS).toISOString() }
  const cases = Array.from({ length: replayCount }, (_, index): Case =>
    canShiftDate && index % 2 === 1 ? { flow, label: 'a year later', clock } : { flow, label: 'unchanged' },
  )
  const loadedCases = cases.filter((_, index) => index % 3 === 2)
  const regressionCase = { flow: { ...flow, ...regression }, label: 'seeded regression' }
  const unloadedResults = await replayCases([
    ...cases.filter((run) => !loadedCases.includes(run)),
    regressionCase,
  ])
  const regressionResult = unloadedResults.pop()!
  const loadedResults = await runUnderLoad(() =>
    replayCases(loadedCases.map((run) => ({ ...run, label: `${run.label}, under load` }))),
  )

  const failures = [...unloadedResults, ...loadedResults].filter(({ passed }) => !passed)
  for (const failure of failures) reportFailure(failure, 'false failure')
  const isCaught = regressionResult.error.includes('ReplayDivergenceError')
  if (!isCaught) reportFailure(regressionResult, 'replay missed it')
  const replayDurations = unloadedResults.filter(({ passed }) => passed).map(({ duration }) => duration)
  const clauses = [
    `${failures.length} false failures in ${replayCount}`,
    isCaught ? 'regression caught' : 'regression missed',
    `learned ${listLearnedClauses(output).join(', ') || 'nothing'}`,
    failsWithClock && 'fails with a changed clock, so the date was not varied',
    `records and calibrates in ${formatSeconds(recording.duration)}`,
    replayDurations.length > 0 && `replays in ${formatSeconds(computeMedian(replayDurations))}`,
  ]
  return { target, result: clauses.filter(Boolean).join('; '), met: failures.length === 0 && isCaught }
}

async function recordFlow(flow: Flow): Promise<Result> {
  const api = await startStandIn({ scripts: { '': flow.turns } })
  try {
    const cases = [{ flow, label: 'recording', api: api.env }]
    return (await runCases(cases, { flags: ['--record'], workers: 1 }))[0]!
  } finally {
    await api.close()
  }
}

/** Parses the calibration summary of a run with one test. */
function listLearnedClauses(output: string): string[] {
  const block = /calibration learned:\n.*\n((?: {4}.*\n)+)/.exec(output)?.[1] ?? ''
  return block
    .split('\n')
    .map((line) => line.trim())
    .filter(Boolean)
}
