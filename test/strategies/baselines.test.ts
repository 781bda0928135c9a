import { cpSync, renameSync } from 'node:fs'
import { expect, test } from 'vitest'
import { startStandIn } from '../../src/stand-in/index.ts'
import { hashDirectory } from '../support/pad.ts'
import { copyFixtureProject } from '../support/project.ts'
import { SCREENSHOT } from '../support/stand-in-scripts.ts'

const CASSETTE = '__cassettes__/form.test.js/inspects'

let recordedCassette: string | undefined

/** A project with the cassette of `form.test.js`. The first call records it, and later calls copy it. */
async function recordFormTest() {
  const project = copyFixtureProject('baselines')
  const api = await startStandIn({ scripts: { '': [[SCREENSHOT], 'Seen.'] } })
  const runFormTest = (flag: string, env = {}) =>
    project.run([flag, 'form.test.js'], { env: { ...api.env, ...env } })
  if (!recordedCassette) {
    const recording = await runFormTest('--record')
    expect(recording.code, recording.output).toBe(0)
    renameSync(project.path(CASSETTE), project.path('recorded'))
    recordedCassette = project.path('recorded')
  }
  cpSync(recordedCassette, project.path(CASSETTE), { recursive: true })
  const hashCassette = () => hashDirectory(project.path(CASSETTE))
  return {
    project,
    api,
    runFormTest,
    hashCassette,
    [Symbol.asyncDispose]: () => api[Symbol.asyncDispose](),
  }
}

test('--record=missing overwrites no baseline after a changed task, even from a pending recording', async () => {
  await using recorded = await recordFormTest()
  const original = recorded.hashCassette()
  const env = { FIRST_TASK: 'Look again', FORM_MODE: 'renamed' }
  const requestCounts: number[] = []
  for (const CI of ['true', undefined]) {
    const { tests, output } = await recorded.runFormTest('--record=missing', { ...env, CI })
    expect(tests.inspects?.errors[0], output).toContain('the screen differs from the recording')
    expect(recorded.hashCassette()).toBe(original)
    requestCounts.push(recorded.api.requests.length)
  }
  expect(requestCounts[1]).toBe(requestCounts[0])
})

test('a test that returns early keeps its cassette under --heal, --accept and --record=missing', async () => {
  await using recorded = await recordFormTest()
  const original = recorded.hashCassette()
  for (const [flag, RETURN_AT] of [
    ['--heal', 'start'],
    ['--heal', 'middle'],
    ['--accept', 'middle'],
    ['--record=missing', 'middle'],
  ]) {
    const { tests, output } = await recorded.runFormTest(flag, { RETURN_AT })
    expect(tests.inspects?.errors[0], output).toContain('It may have returned early')
    expect(recorded.hashCassette()).toBe(original)
  }
})

test('--accept drops a deleted last toMatchScreen, passes under CI=false, and can be undone', async () => {
  await using recorded = await recordFormTest()
  const { project } = recorded
  const original = recorded.hashCassette()
  project.write('form.test.js', project.read('form.test.js').replace(/.*toMatchScreen.*/, ''))
  const { code, output } = await recorded.runFormTest('--accept', { CI: 'false' })
  expect(code, output).toBe(0)
  expect(project.read(`${CASSETTE}/cassette.json`)).not.toContain('"ready"')
  await project.cli(['restore', 'inspects'])
  expect(recorded.hashCassette()).toBe(original)
})
