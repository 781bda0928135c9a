import { globSync } from 'node:fs'
import { pathToFileURL } from 'node:url'
import { expect, test } from 'vitest'
import { startStandIn } from '../../src/stand-in/index.ts'
import { launchBrowser } from '../reporters/browser.ts'
import { hashDirectory } from '../support/pad.ts'
import { copyFixtureProject } from '../support/project.ts'

async function recordFlakyTest() {
  const project = copyFixtureProject('baselines')
  const { code, output } = await project.run(['--record', 'flaky.test.js'])
  expect(code, output).toBe(0)
  return project
}

test('a test that passes on a retry is shown as flaky, with the evidence', async () => {
  const project = await recordFlakyTest()
  const { code, output } = await project.run(['flaky.test.js'], { env: { FLAKY: '1' } })
  expect(code, output).toBe(0)
  expect(output).toMatch(/flaky +flaky.test.js > is drawn: .*the screen differs from the recording/)
  expect(project.exists(/Evidence: (\S+)/.exec(output)![1])).toBe(true)

  await using browser = await launchBrowser()
  const page = await browser.newPage()
  await page.goto(pathToFileURL(project.path('.cua/report/index.html')).href)
  expect(await page.locator('[data-tag=flaky]').textContent()).toBe('1 flaky')
  expect(await page.locator('.failure-summary h3').textContent()).toContain('differs from the recording')
  await page.getByRole('button', { name: 'Show the attempt that passed' }).click()
  await page.locator('.failure-summary').waitFor({ state: 'detached' })
})

test('a run replaces the evidence and the logged actions of its own tests only', async () => {
  const project = await recordFlakyTest()
  const listEvidence = () => globSync('.cua/evidence/*/*-actual.png', { cwd: project.root })
  const readLog = () => project.read('.cua/actions.jsonl')
  await project.run(['flaky.test.js'], { env: { FORM_MODE: 'renamed' } })
  const failureLog = readLog()
  expect(failureLog).toContain('"error"')

  await project.run(['unit.test.js'])
  await using api = await startStandIn({ scripts: { '': ['Seen.'] } })
  await project.run(['--record', 'form.test.js'], { env: api.env })
  expect(listEvidence()).toHaveLength(1)
  expect(readLog().startsWith(failureLog)).toBe(true)

  await project.run(['flaky.test.js'])
  expect(listEvidence()).toEqual([])
  expect(readLog()).not.toContain('"error"')
  expect(readLog()).toContain('"test":"inspects"')
})

test('saving the config in watch --record does not record again', async () => {
  const project = copyFixtureProject('baselines')
  await using api = await startStandIn({ scripts: { '': ['Seen.'] } })
  const running = project.start(['watch', '--record', 'form.test.js'], { env: api.env })
  await running.waitFor(/^(?=[^]*1 cassette changed)[^]*Waiting for file changes/)
  const readState = () => [
    hashDirectory(project.path('__cassettes__/form.test.js/inspects')),
    api.requests.length,
  ]
  const recordedState = readState()
  project.write('apps/form.tcl', project.read('apps/form.tcl').replace('Ready', 'Error'))
  project.write('vitest.config.ts', `${project.read('vitest.config.ts')}\n`)
  await running.waitFor(/Restarting[^]*for file changes/)
  running.child.kill()
  await running.finished
  expect(running.output).toContain('the screen differs from the recording')
  expect(readState()).toEqual(recordedState)
})
