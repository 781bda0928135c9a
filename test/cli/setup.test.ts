import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { CONFIG, FIRST_TEST, buildNpmrcLines } from '../../src/cli/setup/templates.ts'
import { copyFixtureProject, makeProject, REPOSITORY } from '../support/project.ts'

const readRepositoryFile = (name: string) => readFileSync(join(REPOSITORY, name), 'utf8')

test('setup configures an empty project, and is idempotent', async () => {
  const placeholder = { scripts: { test: 'echo "Error: no test specified" && exit 1' } }
  const project = makeProject({ 'vitest.config.ts': null, 'package.json': JSON.stringify(placeholder) })
  const files = ['vitest.config.mts', 'desktop.test.ts', '.gitignore', '.gitattributes', '.npmrc']

  expect((await project.cli(['setup', '--dry-run'])).output).toContain('Nothing was written')
  expect(files.filter(project.exists)).toEqual([])

  const { code, output } = await project.cli(['setup'])
  expect(code).toBe(0)
  expect(files.filter((file) => project.exists(file) && output.includes(file))).toEqual(files)
  expect(JSON.parse(project.read('package.json')).scripts.test).toBe('vitest-cua run')
  expect((await project.cli(['setup'])).output).toContain('Nothing was changed')
})

test('setup enables `npx vitest --record`, and preserves filters and NODE_OPTIONS', async () => {
  const project = copyFixtureProject('npx-flags')
  project.link('.bin/vitest', join(REPOSITORY, 'node_modules/vitest/vitest.mjs'))
  await project.cli(['setup'])
  const env = { NODE_OPTIONS: '--no-deprecation', npm_config_offline: 'true' }
  const runNpxVitest = (...args: string[]) =>
    project.exec('npx', ['vitest', 'run', ...args], { env }).finished

  expect(await runNpxVitest('--record=missing', 'sub/a', '--model', 'm')).toMatchObject({
    code: 0,
    output: expect.stringContaining('seen: missing m true'),
  })
  expect(await runNpxVitest('--heal', '--accept')).toMatchObject({
    code: 2,
    output: expect.stringContaining('together'),
  })
  project.remove('node_modules/vitest-cua')
  expect((await runNpxVitest('sub/a')).code).toBe(0)
})

test('setup preserves existing content, including line endings and indentation', async () => {
  const before = {
    'package.json': '\ufeff{\r\n\t"scripts": {\r\n\t\t"test": "jest $&"\r\n\t}\r\n}\r\n',
    'vitest.config.ts': null,
    'vite.config.js': 'export default {}',
    'desktop.test.ts': '// mine',
    '.gitignore': 'dist\r\n/.cua\r\n',
    '.gitattributes': '* text=auto\r\n*.png binary',
    '.npmrc': 'node-options = --no-warnings\n',
  }
  const project = makeProject(before)
  const { output } = await project.cli(['setup'])

  for (const file of ['vite.config.js', 'desktop.test.ts', '.gitignore', '.npmrc']) {
    expect(project.read(file)).toBe(before[file])
  }
  expect(project.exists('vitest.config.mts')).toBe(false)
  expect(project.read('package.json')).toBe(
    before['package.json'].replace(
      '\r\n\t}',
      ',\r\n\t\t"test:record": "vitest-cua run --record=missing"\r\n\t}',
    ),
  )
  expect(project.read('.gitattributes')).toMatch(
    /^\* text=auto\r\n\*\.png binary\r\n.*eol=lf\r\n.*binary\r\n$/,
  )
  expect(output).toContain('Left for you: Add the plugin to vite.config.js')
  expect(output).toContain('Left for you: .npmrc sets node-options already')
})

test('setup adds a script instead of the .npmrc line under pnpm', async () => {
  const project = makeProject({ 'pnpm-lock.yaml': '' })
  expect((await project.cli(['setup'])).output).toContain('pnpm vitest run --record')
  expect(JSON.parse(project.read('package.json')).scripts.vitest).toBe('vitest-cua')
  expect(project.exists('.npmrc')).toBe(false)
})

test('setup writes .npmrc to the workspace root', async () => {
  const project = makeProject({
    'package.json': '{ "workspaces": ["app"] }',
    'app/package.json': '{ "name": "app" }',
  })
  await project.cli(['setup'], { cwd: 'app' })
  expect(['.npmrc', 'app/.npmrc'].filter(project.exists)).toEqual(['.npmrc'])
})

test.for<[string | null, string]>([
  [null, 'There is no package.json here'],
  ['{ "name": ', "Can't read package.json"],
])('setup reports the invalid package.json %j, and writes nothing', async ([manifest, message]) => {
  const project = makeProject({ 'package.json': manifest })
  expect(await project.cli(['setup'])).toMatchObject({ code: 1, output: expect.stringContaining(message) })
  expect(project.exists('.gitignore')).toBe(false)
})

test('the setup templates equal the .npmrc and the example of this repository', () => {
  expect(readRepositoryFile('.npmrc')).toContain(buildNpmrcLines('11.6.0').join('\n'))
  expect(FIRST_TEST.replace(/^\/\/.*\n/m, '')).toBe(readRepositoryFile('examples/mousepad.test.ts'))
})

test('docs/first-test.md shows the files that setup writes', () => {
  const snippets = readRepositoryFile('docs/first-test.md').split(/^```(?:ts)?\n/m)
  expect(snippets).toEqual(expect.arrayContaining([CONFIG, readRepositoryFile('examples/mousepad.test.ts')]))
})

test('setup offers the skill, and installs it with --skill', async () => {
  const project = makeProject()
  const paths = ['.agents', '.claude'].map((directory) => `${directory}/skills/vitest-cua/SKILL.md`)
  expect((await project.cli(['setup'])).output).toContain('setup --skill')
  expect(paths.filter(project.exists)).toEqual([])

  await project.cli(['setup', '--skill'])
  const skillText = readRepositoryFile('skills/vitest-cua/SKILL.md')
  expect(paths.map(project.read)).toEqual([skillText, skillText])
})
