import { pathToFileURL } from 'node:url'
import { afterAll, expect, onTestFinished, test } from 'vitest'
import { startStandIn } from '../../src/stand-in/index.ts'
import { copyFixtureProject, REPOSITORY, type Project } from '../support/project.ts'
import { launchBrowser } from './browser.ts'

const LIVE_ADDRESS = /http:\/\/127\.0\.0\.1:\d+\/[\w-]{32}\//
const scripts = {
  'Click three times': [
    [50, 100, 150].map((x) => ({ action: 'left_click', coordinate: [x, 60] })),
    'I clicked three times.',
  ],
  'Print the total': [[{ tool: 'bash', input: { command: 'cat total.txt' } }], 'I printed it.'],
  'Save, then type': [
    [
      { action: 'left_click', coordinate: [70, 110] },
      { action: 'left_click', coordinate: [100, 60] },
      { action: 'type', text: 'milk' },
    ],
    'I typed it.',
  ],
}
const [standIn, browser] = await Promise.all([startStandIn({ scripts }), launchBrowser()])
const page = await browser.newPage({ viewport: { width: 800, height: 700 } })
afterAll(() => Promise.all([standIn.close(), browser.close()]))

const expectTexts = (selector: string) =>
  expect.poll(() => page.locator(selector).allTextContents(), { timeout: 60_000 })

async function openReport(project: Project, hash = ''): Promise<void> {
  await page.goto('about:blank')
  await page.goto(`${pathToFileURL(project.path('.cua/report/index.html')).href}${hash}`)
}

test('a spec that fails to load replaces the last passing report, and is shown on the live page', async () => {
  const project = copyFixtureProject('suite-errors')
  project.remove('hook.test.ts')
  expect((await project.run()).code).toBe(0)
  const run = project.exec(process.execPath, [`${REPOSITORY}/node_modules/vitest/vitest.mjs`, '--watch'], {
    env: { CUA_LIVE: '1', IS_BROKEN: '1' },
  })
  onTestFinished(() => void run.child.kill())
  await page.goto((await run.waitFor(LIVE_ADDRESS))[0])
  await expectTexts('.failure-summary h3').toEqual(['Error: The settings module is missing'])
  await run.waitFor('Report: ')
  await openReport(project)
  await expectTexts('.failure-summary h3').toEqual(['Error: The settings module is missing'])
})

test('a merged report shows load errors, hook errors, plain failures and unhandled errors', async () => {
  const project = copyFixtureProject('suite-errors')
  await project.run(['--reporter=blob'], { env: { IS_BROKEN: '1' } })
  project.remove('.cua/report')
  expect((await project.run(['--merge-reports'])).code).toBe(1)
  await openReport(project)
  expect((await page.locator('.tests .subtitle.bad').allTextContents()).toSorted()).toEqual([
    expect.stringContaining('AssertionError: expected 2 to be 3'),
    'Error: Nothing awaited this',
    'Error: The database is down',
    'Error: The settings module is missing',
  ])
})

test('in watch mode, the live page follows removed tests, removed specs and a config restart', async () => {
  const project = copyFixtureProject('live-page')
  project.remove('approval.test.ts')
  const run = project.exec(process.execPath, [`${REPOSITORY}/node_modules/vitest/vitest.mjs`, '--watch'], {
    env: { CUA_LIVE: '1' },
  })
  onTestFinished(() => void run.child.kill())
  await page.goto((await run.waitFor(LIVE_ADDRESS))[0])
  await expectTexts('.summary [role=status]').toEqual(['idle'])
  await page.getByRole('button', { name: '1 failed' }).click()
  const keptLink = page.locator('.tests a', { hasText: 'kept' })
  await page.getByRole('button', { name: '3 all' }).click()
  const keptHash = await keptLink.getAttribute('href')
  await page.getByRole('button', { name: '1 failed' }).click()

  project.write('watch.test.ts', project.read('watch.test.ts').replace(/.*'removed'.*\n/, ''))
  await expectTexts('.filters button').toEqual(['2 all', '2 passed'])
  await expectTexts('.filters [aria-pressed=true]').toEqual(['2 all'])
  expect(await keptLink.getAttribute('href')).toBe(keptHash)

  await expectTexts('.summary [role=status]').toEqual(['idle'])
  project.remove('other.test.ts')
  await expectTexts('.tests .name').toEqual(['kept'])
  const statistics = await page.locator('.summary dl').textContent()
  await page.reload()
  await expectTexts('.tests .name').toEqual(['kept'])
  await expectTexts('.summary dl').toEqual([statistics])

  project.write(
    'vitest.config.ts',
    project.read('vitest.config.ts').replace('plugins:', "test: { name: 'renamed' }, plugins:"),
  )
  await expectTexts('.tests .subtitle').toEqual(['[renamed] watch.test.ts'])
})

test('repeated clicks on Allow answer one prompt, and Ctrl-C leaves no test running', async () => {
  const project = copyFixtureProject('live-page')
  const run = project.start(['run', 'approval.test.ts', '--record', '--live'], { env: standIn.env })
  await page.goto((await run.waitFor(LIVE_ADDRESS))[0])
  await page.getByRole('button', { name: 'Allow', disabled: false }).waitFor()
  // Clicks each new card in the task that renders it, which is the worst case of a double click.
  await page.evaluate(() => {
    const clickAllow = () => document.querySelector<HTMLElement>('.prompt .primary')?.click()
    new MutationObserver(clickAllow).observe(document.querySelector('main')!, { childList: true })
    clickAllow()
  })
  await expectTexts('.prompt h2').toEqual(['Allow left_click at (100, 60)?'])
  await page.getByRole('button', { name: 'Allow', disabled: false }).waitFor()
  await expectTexts('.prompt h2').toEqual(['Allow left_click at (100, 60)?'])
  expect((await page.getByRole('img', { name: 'The screen', exact: true }).boundingBox())?.width).toBe(400)

  run.child.kill('SIGINT')
  await expectTexts('.filters button').toEqual([
    '1 all',
    expect.stringMatching(/^1 (interrupted|failed|skipped)$/),
  ])
  await expectTexts('.prompt').toEqual([])
  await run.finished
})

test('after --accept, the report shows the old and the new result of a tool', async () => {
  const project = copyFixtureProject('changed-steps')
  const recording = await project.run(['total.test.ts', '--record'], {
    env: { ...standIn.env, TOTAL: '108.00' },
  })
  expect(recording.code, recording.output).toBe(0)
  expect((await project.run(['total.test.ts', '--accept'], { env: { TOTAL: '103.00' } })).code).toBe(0)
  await openReport(project)
  await expectTexts('.change h3').toEqual([expect.stringMatching(/108\.00.* became .*103\.00/)])
  await page.locator('.affected-tests a').click()
  await expectTexts('.notice').toEqual([expect.stringContaining('replaced the cassette: 1 step changed.')])
  await expectTexts('.text-diff pre').toEqual([
    expect.stringContaining('total 108.00'),
    expect.stringContaining('total 103.00'),
  ])
})

test('after --heal, a test opens on the step that diverged and marks the dropped steps', async () => {
  const project = copyFixtureProject('changed-steps')
  expect((await project.run(['save.test.ts', '--record'], { env: standIn.env })).code).toBe(0)
  const healer = await startStandIn({ scripts: { 'Save, then type': ['It is saved already.'] } })
  onTestFinished(() => healer.close())
  const healing = await project.run(['save.test.ts', '--heal'], { env: { ...healer.env, PAD_MODE: 'digit' } })
  expect(healing.code, healing.output).toBe(0)
  await openReport(project)
  await expectTexts('.change h3').toContain('steps removed: left_click at (100, 60), type "milk"')
  await page.locator('.affected-tests a').first().click()
  await expectTexts('.strip .dropped b').toEqual(['2', '3'])
  await expectTexts('.caption').toContain('Oldstep 2: left_click at (100, 60)')
})
