import { cpSync, mkdirSync } from 'node:fs'
import { pathToFileURL } from 'node:url'
import { expect, onTestFinished, test } from 'vitest'
import { startStandIn } from '../../src/stand-in/index.ts'
import { copyFixtureProject } from '../support/project.ts'
import { readReport } from '../support/report.ts'
import { createLazy } from '../support/scenarios.ts'
import { createClickCall } from '../support/stand-in-scripts.ts'
import { launchBrowser } from './browser.ts'

const REPORT = '.cua/report/index.html'
const SCRIPTS = { 'Click twice': [[createClickCall(50, 50)], [createClickCall(250, 50)], 'I clicked twice.'] }

const getRecordedProject = createLazy(async () => {
  const recorded = copyFixtureProject('ci-report')
  await using api = await startStandIn({ scripts: SCRIPTS })
  const { code, output } = await recorded.run(['--record', '--maxWorkers=2'], { env: api.env })
  expect(code, output).toBe(0)
  return recorded
})

async function createCheckout() {
  const recorded = await getRecordedProject()
  const project = copyFixtureProject('ci-report')
  cpSync(recorded.path('__cassettes__'), project.path('__cassettes__'), { recursive: true })
  return project
}

test("a divergence reaches the config's JUnit and GitHub reporters with the spec's line, and the HTML report is written", async () => {
  const project = await createCheckout()
  const { code, output } = await project.cli(['run', 'a.test.ts'], {
    env: { BUG: '1', CI: 'true', CI_REPORTERS: '1' },
  })
  expect(code).toBe(1)
  expect(output).toMatch(
    /^::error file=\S*\/a\.test\.ts,.*line=5,.*::ReplayDivergenceError: the screen differs/m,
  )
  expect(project.read('junit.xml')).toMatch(
    /<failure message="the screen differs.*type="ReplayDivergenceError">.*❯ a\.test\.ts:5:/s,
  )
  expect(readReport(project.path(REPORT)).tests).toMatchObject([
    { name: 'first', file: 'a.test.ts', state: 'failed' },
  ])
})

test('shards from separate checkouts merge into one report with all its images', async () => {
  const merger = copyFixtureProject('ci-report')
  const codes = await Promise.all(
    [{}, { BUG: '1' }].map(async (env, index) => {
      const [shard, blob] = [await createCheckout(), `blobs/${index}.json`]
      const { code } = await shard.cli(
        ['run', `--shard=${index + 1}/2`, '--reporter=blob', `--outputFile.blob=${blob}`],
        { env },
      )
      cpSync(shard.path(blob), merger.path(blob))
      shard.remove('.')
      return code
    }),
  )
  expect(codes).toEqual([0, 1])

  const merged = await merger.cli([
    'run',
    '--merge-reports=blobs',
    '--reporter=junit',
    '--outputFile.junit=junit.xml',
  ])
  expect(merged.code, merged.output).toBe(1)
  expect(merger.read('junit.xml')).toMatch(/tests="2" failures="1".*\.test\.ts:5:/s)
  expect(merger.exists('__cassettes__')).toBe(false)
  const { tests, images } = readReport(merger.path(REPORT))
  expect(tests.map(({ file }) => file).toSorted()).toEqual(['a.test.ts', 'b.test.ts'])
  for (const { trace, state } of tests) {
    const imageNames = trace.recording.frames.flatMap(({ patches }) => patches.map(({ image }) => image))
    expect(imageNames.length).toBeGreaterThanOrEqual(3)
    expect(Object.keys(images)).toEqual(
      expect.arrayContaining(state === 'failed' ? [...imageNames, trace.actual] : imageNames),
    )
  }

  const browser = await launchBrowser()
  onTestFinished(() => browser.close())
  const page = await browser.newPage()
  await page.goto(pathToFileURL(merger.path(REPORT)).href)
  await page.locator('.affected-tests a').first().click()
  for (const name of ['Expected, close up', 'Actual, close up'])
    await page.getByRole('img', { name }).waitFor()
})

test('a report that cannot be written only warns', async () => {
  const project = await createCheckout()
  mkdirSync(project.path(`${REPORT}/subdirectory`), { recursive: true })
  const { code, output, tests } = await project.run(['a.test.ts'])
  expect(output).toMatch(/report.*EISDIR/i)
  expect(tests.first.state).toBe('passed')
  expect(code).toBe(0)
})
