import { rmSync } from 'node:fs'
import { availableParallelism, cpus } from 'node:os'
import { join, relative } from 'node:path'
import { parseArgs } from 'node:util'
import { removeProjects } from '../test/support/project.ts'
import { saveEvidence, getCaseName, formatTable, type Bench, type Row } from './harness/bench.ts'
import { Recordings } from './harness/recordings.ts'
import { measureConfinement } from './sections/confinement.ts'
import { measureFaults } from './sections/faults.ts'
import { measureAccept, measureHeal } from './sections/repair.ts'
import { measureHttpReplay } from './sections/http.ts'
import { measureInstalls } from './sections/installs.ts'
import { measureMemory } from './sections/memory.ts'
import { measureNextDebian } from './sections/next-debian.ts'
import { measureRealApps } from './sections/real-apps.ts'
import { measureRegressions } from './sections/regressions.ts'
import { measureReport } from './sections/report.ts'
import { measureReview } from './sections/review.ts'
import { runSoak } from './sections/soak.ts'
import { measureSpeed } from './sections/speed.ts'
import { measureSurface } from './sections/surface.ts'
import { measureTextReader } from './sections/text.ts'

const SECTIONS = new Map(
  Object.entries({
    regressions: measureRegressions,
    soak: runSoak,
    apps: measureRealApps,
    speed: measureSpeed,
    memory: measureMemory,
    accept: measureAccept,
    heal: measureHeal,
    review: measureReview,
    confinement: measureConfinement,
    http: measureHttpReplay,
    report: measureReport,
    debian: measureNextDebian,
    surface: measureSurface,
    faults: measureFaults,
    installs: measureInstalls,
    text: measureTextReader,
  }),
)
const CACHE_DIRECTORY = join(import.meta.dirname, '.cache')

const USAGE = `Usage: npm run bench -- [section ...] [options]

Sections (all by default): ${[...SECTIONS.keys()].join(', ')}

  --count N    replays in the soak (1000)
  --replays N  replays of each app in the apps section (50)
  --rounds N   times that each timing is taken (10)
  --workers N  tests at once (8)
  --seed N     for the soak's order, lags and lengths (1)
  --only REGEX only the cases whose name matches, such as "gtk toast: lag"
  --fresh      record again, in place of using the cassettes in bench/.cache`

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    count: { type: 'string', default: '1000' },
    replays: { type: 'string', default: '50' },
    rounds: { type: 'string', default: '10' },
    workers: { type: 'string', default: '8' },
    seed: { type: 'string', default: '1' },
    only: { type: 'string', default: '' },
    fresh: { type: 'boolean' },
    help: { type: 'boolean' },
  },
})

function exitWithUsage(problem?: string): never {
  console.log(problem ? `${problem}\n\n${USAGE}` : USAGE)
  process.exit(problem ? 2 : 0)
}

function parsePositiveInteger(name: 'count' | 'replays' | 'rounds' | 'workers' | 'seed'): number {
  return /^[1-9]\d*$/.test(values[name])
    ? Number(values[name])
    : exitWithUsage(`--${name} must be a positive integer, but got "${values[name]}".`)
}

if (values.help) exitWithUsage()
const selectedSections = (positionals.length > 0 ? positionals : [...SECTIONS.keys()]).map((name) => ({
  name,
  section: SECTIONS.get(name) ?? exitWithUsage(`There is no section named "${name}".`),
}))
const caseFilter = new RegExp(values.only)
let evidenceDirectory = ''

const reportFailure: Bench['reportFailure'] = (result, reason) => {
  const directory = relative('.', saveEvidence(result, evidenceDirectory))
  console.error(`  ${getCaseName(result)}: ${reason}\n    ${result.error.split('\n')[0]}\n    ${directory}`)
}
const bench: Bench = {
  recordings: new Recordings({
    directory: join(CACHE_DIRECTORY, 'cassettes'),
    workers: parsePositiveInteger('workers'),
    fresh: values.fresh,
    reportFailure,
  }),
  count: parsePositiveInteger('count'),
  replayCount: parsePositiveInteger('replays'),
  rounds: parsePositiveInteger('rounds'),
  seed: parsePositiveInteger('seed'),
  select: (items, name) => items.filter((item) => caseFilter.test(name(item))),
  reportFailure,
}

process.on('exit', removeProjects)
for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => process.exit(130))
const rows: Row[] = []
for (const { name, section } of selectedSections) {
  const start = performance.now()
  evidenceDirectory = join(CACHE_DIRECTORY, 'evidence', name)
  rmSync(evidenceDirectory, { recursive: true, force: true })
  console.error(`${name} ...`)
  rows.push(
    ...(await section(bench).catch((error: unknown) => {
      console.error(error)
      return [{ measure: `The section \`${name}\``, result: 'see the error above', met: false }]
    })),
  )
  console.error(`${name} took ${((performance.now() - start) / 1000).toFixed(0)} s`)
  removeProjects()
}
console.log(
  `\n${formatTable(rows)}\n\n${availableParallelism()} cores of ${cpus()[0]?.model}, Node ${process.version}`,
)
if (rows.some(({ met }) => met === false)) process.exitCode = 1
