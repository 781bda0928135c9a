import { expect, test } from 'vitest'
import { findNodeProblem } from '../../src/cli/node-version.ts'
import { copyFixtureProject } from '../support/project.ts'

const project = copyFixtureProject('cli-arguments')
project.remove('vitest.config.ts')

test("run passes filters to the project's Vitest and plugin flags to its workers, and returns its exit code", async () => {
  const { code, tests, output } = await project.run(['--record', 'a.test', '--model', 'm', '-t', 'selected'])
  expect(tests).toMatchObject({ selected: { errors: ['record m'] }, other: { state: 'skipped' } })
  expect(output).not.toContain('b.test')
  expect(code).toBe(1)
})

test('an unknown flag exits with code 2, and prints no stack trace', async () => {
  expect(await project.cli(['--recrod'])).toMatchObject({
    code: 2,
    output: 'vitest-cua: Unknown flag "--recrod". Did you mean --record?\n',
  })
})

test('every command in the help has a help of its own', async () => {
  const { code, stdout } = await project.cli(['--help'])
  const commands = stdout.split('Commands:')[1]?.match(/(?<=^ {2})\w+/gm) ?? []
  expect(code).toBe(0)
  expect(commands).toEqual(
    expect.arrayContaining(['setup', 'doctor', 'report', 'log', 'show', 'cassettes', 'prune', 'restore']),
  )
  for (const name of commands) {
    expect(await project.cli([name, '--help'])).toMatchObject({
      code: 0,
      stdout: expect.stringContaining(`Usage: vitest-cua ${name}`),
    })
  }
})

test.for<[string, string]>([
  ['log --eror', 'Unknown flag "--eror".'],
  ['log --error', 'Did you mean --errors?'],
  ['log --test --json', '--test needs a value.'],
  ['log --json=no', '--json takes no value.'],
  ['doctor now', 'Unexpected argument "now". See: vitest-cua doctor --help'],
])('the CLI rejects %s', async ([line, message]) => {
  expect(await project.cli(line.split(' '))).toMatchObject({
    code: 2,
    output: expect.stringContaining(message),
  })
})

test('--version names both packages', async () => {
  expect((await project.cli(['--version'])).stdout).toMatch(/^vitest-cua\/\d.*\nvitest\/\d/)
})

test('the CLI requires Node 26 or later', () => {
  const unsupportedVersions = ['22.12.0', '25.9.0', '26.0.0', '27.1.0'].filter((version) =>
    findNodeProblem(version),
  )
  expect(unsupportedVersions).toEqual(['22.12.0', '25.9.0'])
})
