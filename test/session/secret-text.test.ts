import { expect, test } from 'vitest'
import { startStandIn } from '../../src/stand-in/index.ts'
import { copyFixtureProject } from '../support/project.ts'

const TOKEN = 'dummy-7c1e9a54b2f04d6e8a3b5c7d9e1f20486a'

test('a secret is redacted in errors, console output and annotations, in the terminal and in JUnit', async () => {
  const project = copyFixtureProject('secret-output')
  const args = ['--reporter=verbose', '--reporter=junit', '--outputFile.junit=junit.xml', '--maxWorkers=1']
  const { output } = await project.run(args, { env: { TOKEN } })
  const junit = project.read('junit.xml')
  for (const text of [output, junit]) {
    expect(text).not.toMatch(/dummy-|9a54b2f0/)
    for (const prefix of ['rejected', 'logged', 'Basic', 'annotated', 'plain', 'hook', 'collection'])
      expect(text).toContain(`${prefix} [secret]`)
    expect(text).toContain('token=[secret]…')
  }
  expect(output).toContain('written [secret]')
  expect(output).toContain('unhandled [secret]')
})

test('a request is redacted with the secrets of its own test, suites, file and imports only', async () => {
  await using api = await startStandIn({ scripts: { '': ['Received.'] } })
  const project = copyFixtureProject('secret-scopes')
  const recorded = await project.run(['--record', '--no-isolate', '--maxWorkers=1'], { env: api.env })
  expect(recorded.code, recorded.output).toBe(0)
  const sentTexts = api.requests.map(({ messages }) => /\w+: [^"]+/.exec(JSON.stringify(messages))[0])
  expect(sentTexts.toSorted()).toEqual([
    'hooks: [secret] [secret] [secret] [secret] left-value right-value',
    'importer: [secret] file-value suite-value hook-value left-value right-value',
    'later: [secret] [secret] suite-value hook-value left-value right-value',
    'left: [secret] [secret] suite-value hook-value [secret] right-value',
    'right: [secret] [secret] suite-value hook-value left-value [secret]',
    'unrelated: shared-value file-value suite-value hook-value left-value right-value',
  ])
  const filtered = await project.run(['first', '-t', 'later'])
  expect(filtered.tests.later).toMatchObject({ state: 'passed' })
})

test("a task and its summary are stored unchanged when they contain an earlier test's secret", async () => {
  await using api = await startStandIn({ scripts: { 'Open invoice 1234': ['Opened 1234.'] } })
  const project = copyFixtureProject('secret-in-task')
  const recorded = await project.run(['--record'], { env: api.env })
  expect(recorded.code, recorded.output).toBe(0)
  const cassette = project.read('__cassettes__/task.test.ts/opens-an-invoice/cassette.json')
  expect(cassette).toContain('Opened 1234.')
  expect(cassette).not.toContain('[secret]')
  const filtered = await project.run(['-t', 'opens an invoice'])
  expect(filtered.tests['opens an invoice']).toMatchObject({ state: 'passed' })
})
