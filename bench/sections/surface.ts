import { cpSync } from 'node:fs'
import { startStandIn, type Turn } from '../../src/stand-in/index.ts'
import { makeProject } from '../../test/support/project.ts'
import { computeMedian, type Bench, type Row } from '../harness/bench.ts'
import * as specs from '../surface/specs.ts'
import { EDIT, stretch } from '../surface/stretch.ts'

/** The maximum time ratio for a tenfold workload: 10, plus a margin for noise. */
const MAX_GROWTH = 12
/** Each figure is the median of at most this many runs, since the large ones take seconds. */
const MAX_ROUNDS = 5
const PLAIN_FILES = 40

type Env = Record<string, string>

/** Creates a project that records the duration of each command. */
function createTimedProject(files: Record<string, string>) {
  const project = makeProject({ 'app.tcl': specs.APP, 'vitest.config.ts': specs.CONFIG, ...files })
  const times = new Map<string, number[]>()
  const recordTime = (name: string, ms: number) => times.set(name, [...(times.get(name) ?? []), ms])

  /** Runs `vitest-cua`. If `name` is set, records the command's duration and the timings that the specs wrote. */
  async function run(
    args: string[],
    name?: string,
    { env = {}, code = 0 }: { env?: Env; code?: number } = {},
  ) {
    project.write('times', '')
    const start = performance.now()
    const result = await project.cli(args, { env: { ...env, TIMES: project.path('times'), BROWSER: 'none' } })
    const durationMs = performance.now() - start
    if (result.code !== code)
      throw new Error(`vitest-cua ${args.join(' ')} failed:\n${result.output.slice(-4000)}`)
    if (name === undefined) return
    for (const line of project.read('times').split('\n').filter(Boolean)) {
      const [timingName, ms]: [string, number] = JSON.parse(line)
      recordTime(timingName, ms)
    }
    recordTime(name, durationMs)
  }
  const medians = () => new Map([...times].map(([name, all]) => [name, computeMedian(all)]))
  return { project, run, medians }
}

type TimedProject = ReturnType<typeof createTimedProject>

interface Job {
  name: string
  /** Creates a project at `scale` times the base size, and returns it with the function to time. */
  prepare(scale: 1 | 10, claude: Env, edit: string): Promise<[TimedProject, () => Promise<void>]>
}

const WHOLE_RUN = 'The whole run'

const JOBS: Job[] = [
  {
    name: '1280x800, 3840x2160',
    async prepare(scale, env) {
      const timedProject = createTimedProject({
        'a.test.ts': scale === 1 ? specs.createScreenSpec(1280, 800) : specs.createScreenSpec(3840, 2160),
      })
      await timedProject.run(['run', '--record'], undefined, { env })
      return [timedProject, () => timedProject.run(['run'], WHOLE_RUN)]
    },
  },
  {
    name: '1,000, 10,000 characters',
    async prepare(scale) {
      const timedProject = createTimedProject({ 'a.test.ts': specs.createTypingSpec(1000 * scale) })
      return [timedProject, () => timedProject.run(['run'], WHOLE_RUN)]
    },
  },
  {
    name: '50, 500 steps',
    async prepare(scale, _env, edit) {
      const timedProject = createTimedProject({ 'steps.test.ts': specs.STEPS_SPEC })
      stretch(edit, timedProject.project.path('__cassettes__/steps.test.ts/edits'), 50 * scale)
      const round = async () => {
        await timedProject.run(['run'], WHOLE_RUN)
        await timedProject.run(['show', 'edits'], '`show`')
        await timedProject.run(['show', 'edits', '--open'], '`show --open`')
        await timedProject.run(
          ['show', 'edits', '--step', String(50 * scale), '--png', 'a.png'],
          '`show --png`',
        )
      }
      return [timedProject, round]
    },
  },
  {
    name: '50, 500 requests of an own agent',
    async prepare(scale, env) {
      const timedProject = createTimedProject({ 'a.test.ts': specs.createCustomAgentSpec(50 * scale) })
      await timedProject.run(['run', '--record'], undefined, { env })
      return [timedProject, () => timedProject.run(['run'], WHOLE_RUN)]
    },
  },
  {
    name: '100, 1,000 tests',
    async prepare(scale, _env, edit) {
      const timedProject = createTimedProject({})
      const { project, run } = timedProject
      for (let index = 0; index < 100 * scale; index++)
        cpSync(edit, project.path(`__cassettes__/a.test.ts/test-${index}`), { recursive: true })
      const round = async () => {
        project.write('a.test.ts', specs.createManyTestsSpec(100 * scale))
        await run(['run'], WHOLE_RUN)
        for (const command of ['log', 'report', 'cassettes']) await run([command], `\`${command}\``)
        await run(['prune', '--check'], '`prune --check`')
        project.write('a.test.ts', specs.createManyTestsSpec(100 * scale, 'renamed'))
        await run(['prune', '--check'], '`prune --check`, every test renamed', { code: 1 })
        await run(['run'], 'A run with every cassette missing', { code: 1 })
      }
      return [timedProject, round]
    },
  },
]

const formatMs = (value = NaN) =>
  `${value.toLocaleString('en', { maximumFractionDigits: value < 10 ? 1 : 0 })} ms`

async function measureFixedCosts(rounds: number): Promise<Row[]> {
  const names = Array.from({ length: PLAIN_FILES }, (_, index) => `plain-${index}.test.ts`)
  const { run, medians } = createTimedProject(
    Object.fromEntries(names.map((name) => [name, specs.PLAIN_SPEC])),
  )
  for (let round = 0; round < rounds * 2; round++) {
    for (const [side, env] of [
      ['with', {}],
      ['without', { WITHOUT_US: '1' }],
    ] satisfies [string, Env][]) {
      await run(['run', 'plain-0.'], `one ${side}`, { env })
      await run(['run'], `all ${side}`, { env })
    }
    await run(['--help'], 'help')
    await run(['setup', '--dry-run'], 'setup')
    await run(['doctor'], 'doctor')
  }
  const getMedianMs = (name: string) => medians().get(name) ?? NaN
  const [once, all] = [
    getMedianMs('one with') - getMedianMs('one without'),
    getMedianMs('all with') - getMedianMs('all without'),
  ]
  return [
    {
      measure: '`--help`',
      target: 'under 100 ms',
      result: formatMs(getMedianMs('help')),
      met: getMedianMs('help') < 100,
    },
    { measure: '`setup --dry-run`', result: formatMs(getMedianMs('setup')) },
    { measure: '`doctor`', result: formatMs(getMedianMs('doctor')) },
    { measure: 'Added to a run of one plain test file', result: formatMs(once) },
    {
      measure: `Added to each of ${PLAIN_FILES} plain test files`,
      target: 'under 10 ms',
      result: formatMs(all / PLAIN_FILES),
      met: all / PLAIN_FILES < 10,
    },
  ]
}

export async function measureSurface({
  select,
  rounds: requestedRounds,
}: Pick<Bench, 'select' | 'rounds'>): Promise<Row[]> {
  const rounds = Math.min(requestedRounds, MAX_ROUNDS)
  const answer: Turn[] = [[{ tool: 'answer', input: { reason: 'There is no text.', value: true } }]]
  const createPointerTurns = (count: number) =>
    Array.from({ length: count }, (): Turn => [{ action: 'cursor_position' }])
  await using api = await startStandIn({
    scripts: {
      Edit: EDIT,
      empty: answer,
      'Point 50': createPointerTurns(50),
      'Point 500': createPointerTurns(500),
    },
  })
  const source = createTimedProject({ 'steps.test.ts': specs.STEPS_SPEC.replace(/.*readCassette\(.*/, '') })
  await source.run(['run', '--record'], undefined, { env: api.env })
  const edit = source.project.path('__cassettes__/steps.test.ts/edits')

  const rows = select(['fixed costs'], String).length > 0 ? await measureFixedCosts(rounds) : []
  for (const job of select(JOBS, ({ name }) => name)) {
    const scaledJobs = [await job.prepare(1, api.env, edit), await job.prepare(10, api.env, edit)]
    for (let round = 0; round < rounds; round++) for (const [, once] of scaledJobs) await once()
    const [baseMedians, scaledMedians] = scaledJobs.map(([timedProject]) => timedProject.medians())
    for (const [name, baseMs] of baseMedians ?? []) {
      const scaledMs = scaledMedians?.get(name) ?? NaN
      rows.push({
        measure: `${job.name}: ${name}`,
        target: `at most ${MAX_GROWTH} times`,
        result: `${formatMs(baseMs)}, ${formatMs(scaledMs)}`,
        met: scaledMs <= Math.max(baseMs, 1) * MAX_GROWTH,
      })
    }
  }
  return rows
}
