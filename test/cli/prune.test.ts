import { symlinkSync } from 'node:fs'
import { relative } from 'node:path'
import { expect, test } from 'vitest'
import { getCassetteDirectory, type TestIdentity } from '../../src/cassette/paths.ts'
import { copyFixtureProject, makeProject, type Project } from '../support/project.ts'

type CassetteOptions = Partial<TestIdentity> & { task?: string; suffix?: string }

/** Writes a minimal cassette for the test with the full name `name` in `file`, and returns its directory. */
function writeCassette(
  project: Project,
  file: string,
  name: string,
  { task = 'Do it', suffix = '', ...options }: CassetteOptions = {},
) {
  const names = name.split(' > ')
  const directory =
    relative(project.root, getCassetteDirectory({ spec: project.path(file), names, ...options })) + suffix
  const size = { width: 8, height: 8 }
  const entries = [
    { type: 'run', kind: 'task', prompt: { task }, dialect: 'toolset', view: size },
    {
      type: 'completion',
      id: 'msg_1',
      previous: null,
      digest: '',
      reply: { model: 'stand-in' },
      cost: 0.25,
      ms: 1,
    },
    { type: 'step', call: { tool: 'computer', input: { action: 'screenshot' } }, ms: 1 },
  ]
  const desktop = { kind: 'private', ...size, system: 'Any', fonts: [], confined: true }
  const recordedAt = new Date(Date.now() - 3.5 * 86_400_000).toISOString()
  project.write(
    `${directory}/cassette.json`,
    JSON.stringify({ format: 1, test: names, recordedAt, desktop, entries }),
  )
  return directory
}

async function getCassetteStatuses(project: Project) {
  const { stdout } = await project.cli(['cassettes', '--json'])
  return Object.fromEntries(JSON.parse(stdout).map(({ folder: directory, status }) => [directory, status]))
}

test('prune removes a cassette only if its test certainly does not exist', async () => {
  const project = copyFixtureProject('prune-orphans', { '.cua/actions.jsonl': 'from the last run' })
  const writeInFirstSpec = (name: string, options?: CassetteOptions) =>
    writeCassette(project, 'a.test.ts', name, options)
  const exists = [
    ...['only', 'filtered', 'skipped', 'Suite > inner/名前', 'case 1', 'twice'].map((name) =>
      writeInFirstSpec(name),
    ),
    writeInFirstSpec('twice', { occurrence: 1 }),
    writeInFirstSpec('only', { suffix: '.host-darwin' }),
  ]
  const unknown = [
    ...['conditional', 'opens Calc on darwin', 'Calc closes', 'prints a page'].map((name) =>
      writeInFirstSpec(name),
    ),
    writeInFirstSpec('only', { project: 'of another config' }),
    ...['broken', 'half', 'excluded'].map((name) => writeCassette(project, `${name}.test.ts`, 'any')),
  ]
  const orphan = [
    writeInFirstSpec('deleted'),
    writeInFirstSpec('opens Calc'),
    writeInFirstSpec('case 2'),
    writeInFirstSpec('twice', { occurrence: 2 }),
    writeCassette(project, 'sub/gone.test.ts', 'any'),
  ]
  const expected = Object.entries({ exists, unknown, orphan }).flatMap(([status, directories]) =>
    directories.map((directory) => [directory, status]),
  )
  expect(await getCassetteStatuses(project)).toEqual(Object.fromEntries(expected))

  const dryRun = await project.cli(['prune'])
  expect(dryRun).toMatchObject({ code: 0, output: expect.stringContaining('Nothing was changed') })
  expect(dryRun.output).toMatch(
    /^remove +__cassettes__\/a.test.ts\/deleted +orphan: its spec has no such test$/m,
  )
  expect((await project.cli(['prune', '--check'])).code).toBe(1)
  expect(orphan.filter(project.exists)).toEqual(orphan)

  expect((await project.cli(['prune', '--yes'])).output).toContain('Removed 5 cassettes')
  expect([...exists, ...unknown, ...orphan].filter(project.exists)).toEqual([...exists, ...unknown])
  expect(project.exists('sub/__cassettes__')).toBe(false)
  expect(project.read('.cua/actions.jsonl')).toBe('from the last run')

  expect((await project.cli(['restore', '__cassettes__'])).output).toContain('Restored 5 cassettes')
  expect(orphan.filter(project.exists)).toEqual(orphan)
})

test('prune keeps the cassettes of conditional tests, however their names are written', async () => {
  const project = copyFixtureProject('prune')
  const names = ['pro > saves', "opens the user's file", 'size 2', 'plugin > loads', 'defined in a helper']
  const conditional = [
    ...names.map((name) => writeCassette(project, 'conditional.test.js', name)),
    writeCassette(project, 'names-from-data.test.js', 'any name'),
  ]
  for (const name of ['free > saves', 'size 1', 'core > loads'])
    writeCassette(project, 'conditional.test.js', name)
  const deleted = writeCassette(project, 'conditional.test.js', 'free > deleted')
  await project.cli(['prune', '--yes'])
  expect([...conditional, deleted].filter(project.exists)).toEqual(conditional)
})

test('prune moves a renamed test whose first task is in a helper, and keeps an ambiguous cassette', async () => {
  const project = copyFixtureProject('prune')
  const renamed = writeCassette(project, 'renamed.test.js', 'searches', { task: 'Sign in' })
  const data = JSON.parse(project.read(`${renamed}/cassette.json`))
  data.entries.push({ ...data.entries[0], prompt: { task: 'Search for grace' } })
  project.write(`${renamed}/cassette.json`, JSON.stringify(data))
  const ambiguous = writeCassette(project, 'renamed.test.js', 'old name', { task: 'Sign in' })
  await project.cli(['prune', '--yes'])
  expect(await getCassetteStatuses(project)).toEqual({
    '__cassettes__/renamed.test.js/finds-a-customer': 'exists',
    [ambiguous]: 'unknown',
  })
})

test('prune moves the cassette of a renamed test, suite or spec', async () => {
  const project = copyFixtureProject('prune-renames')
  writeCassette(project, 'a.test.ts', 'old one', { task: 'Save it' })
  writeCassette(project, 'a.test.ts', 'old two', { task: "Don't print it" })
  writeCassette(project, 'a.test.ts', 'old suite > same')
  writeCassette(project, 'b.test.ts', 'travels')

  expect((await project.cli(['prune', '-y'])).output).toMatch(
    /^move .*old-one +renamed to "new one" in a.test.ts$/m,
  )
  expect(await getCassetteStatuses(project)).toEqual({
    '__cassettes__/a.test.ts/new-one': 'exists',
    '__cassettes__/a.test.ts/new-two': 'exists',
    '__cassettes__/a.test.ts/new-suite--same': 'exists',
    'moved/__cassettes__/b.test.ts/travels': 'exists',
  })
  expect(project.read('__cassettes__/a.test.ts/new-one/cassette.json')).toContain('Save it')
})

test('cassettes finds a test in each of two Vitest projects', async () => {
  const project = copyFixtureProject('cassette-listing')
  project.write('vitest.config.ts', project.read('two-projects.config.ts'))
  for (const name of ['light', 'dark']) writeCassette(project, 'a.test.ts', 'form', { project: name })
  expect(Object.values(await getCassetteStatuses(project))).toEqual(['exists', 'exists'])
})

test('cassettes lists the statistics of each cassette, and names an unreadable one', async () => {
  const project = copyFixtureProject('cassette-listing')
  writeCassette(project, 'a.test.ts', 'form')
  project.write(`${writeCassette(project, 'a.test.ts', 'cut')}/cassette.json`, '{ "format": ')
  const { code, output } = await project.cli(['cassettes'])
  expect(output).toMatch(/^__cassettes__\/a.test.ts\/form +1 +1 kB +stand-in +3 d +\$0.2500 +exists$/m)
  expect(output).toMatch(/cut\/cassette.json/)
  expect(code).toBe(1)
})

test('prune removes nothing if the config throws, outside a filter, or through a symbolic link', async () => {
  const [project, other] = [copyFixtureProject('throwing-config'), makeProject()]
  const [selected, unselected] = ['a', 'b'].map((name) => writeCassette(project, `${name}.test.ts`, 'any'))
  const linked = writeCassette(other, 'c.test.ts', 'any')
  symlinkSync(other.path('__cassettes__/c.test.ts'), project.path('__cassettes__/c.test.ts'))

  expect(await project.cli(['prune', '-y'])).toMatchObject({
    code: 1,
    output: expect.stringContaining('invalid config'),
  })
  project.remove('vitest.config.ts')
  await project.cli(['prune', '-y', 'a.test', 'c.test'])
  expect([project.exists(selected), project.exists(unselected), other.exists(linked)]).toEqual([
    false,
    true,
    true,
  ])
})

test.for<[string, boolean]>([
  ['y', false],
  ['', true],
])('prune asks for confirmation on a terminal, and obeys the answer %j', async ([answer, kept]) => {
  const project = makeProject()
  const directory = writeCassette(project, 'gone.test.ts', 'any')
  const prune = project.exec('script', [
    '-qec',
    'node node_modules/vitest-cua/dist/cli/main.js prune',
    '/dev/null',
  ])
  await prune.waitFor('Go ahead?')
  prune.child.stdin.write(`${answer}\n`)
  expect([(await prune.finished).code, project.exists(directory)]).toEqual([0, kept])
})
