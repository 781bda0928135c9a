import { cpSync } from 'node:fs'
import { join } from 'node:path'
import axe from 'axe-core'
import { expect, test, vi } from 'vitest'
import { startStandIn } from '../../src/stand-in/index.ts'
import { launchBrowser } from '../reporters/browser.ts'
import { copyFixtureProject, REPOSITORY } from '../support/project.ts'
import { createLazy } from '../support/scenarios.ts'
import { createClickCall } from '../support/stand-in-scripts.ts'
import { connectVnc } from './vnc-client.ts'

const SCRIPTS = { 'Click twice': [[createClickCall(50, 50)], [createClickCall(250, 50)], 'I clicked twice.'] }
const LIVE_URL_PATTERN = /http:\/\/127\.0\.0\.1:\d+\/[\w-]{32}\//
const VNC_URL_PATTERN = /vnc:\/\/127\.0\.0\.1:(\d+), password (\S{8})/

const getCassetteDirectory = createLazy(async () => {
  const project = copyFixtureProject('monitor')
  await using api = await startStandIn({ scripts: SCRIPTS })
  const { code, output } = await project.run(['--record', '--maxWorkers=2'], { env: api.env })
  expect(code, output).toBe(0)
  return project.path('__cassettes__')
})

async function copyRecordedProject() {
  const project = copyFixtureProject('monitor')
  cpSync(await getCassetteDirectory(), project.path('__cassettes__'), { recursive: true })
  return project
}

test('--live streams a recording and relays approvals, and --vnc is view-only', async () => {
  await using api = await startStandIn({ scripts: SCRIPTS })
  await using browser = await launchBrowser()
  const project = copyFixtureProject('monitor')
  const run = project.start(['run', 'first.test.ts', '--record', '--live', '--vnc'], {
    env: { ...api.env, REQUIRE_APPROVAL: '1' },
  })
  const [liveUrl] = await run.waitFor(LIVE_URL_PATTERN)
  const page = await browser.newPage()
  await page.goto(liveUrl)
  await page.getByRole('heading', { name: 'Allow left_click at (50, 50)?' }).waitFor()
  await page.getByRole('img', { name: 'The screen now' }).waitFor()
  await page.evaluate(axe.source)
  expect((await page.evaluate(() => window.axe.run())).violations).toEqual([])

  const urlsWithoutToken = [new URL('/', liveUrl), liveUrl.replace(/[\w-]{32}/, 'x'.repeat(32))]
  for (const base of urlsWithoutToken) {
    expect((await fetch(new URL('events', base))).status).toBe(403)
    expect((await fetch(new URL('answer/1/yes', base), { method: 'POST' })).status).toBe(403)
  }

  const [, port, password] = await run.waitFor(VNC_URL_PATTERN)
  await expect(connectVnc(Number(port), 'mistyped')).rejects.toThrow('refused')
  using viewer = await connectVnc(Number(port), password)
  expect(viewer).toMatchObject({ securityTypes: [2], size: { width: 400, height: 300 } })
  await viewer.click(100, 100)

  await page.getByRole('button', { name: 'Allow' }).click()
  await page.getByRole('heading', { name: 'Allow left_click at (250, 50)?' }).waitFor()
  await page.getByTitle('step 1: left_click at (50, 50)').waitFor()
  await page.getByRole('button', { name: 'Allow' }).click()
  // The verification replay prompts too.
  for (const x of [50, 250]) {
    await page.getByRole('heading', { name: `Allow left_click at (${x}, 50)?` }).waitFor()
    await page.getByRole('button', { name: 'Allow' }).click()
  }
  const { code, output } = await run.finished
  expect(code, output).toBe(0)
  expect(project.read('out/clicks.txt')).toBe('2')
  await page.getByText('the run has ended').waitFor()
  await page.getByRole('heading', { name: 'passed first' }).waitFor()
})

test('--pause-at accepts manual input before a step, and resumes on Enter', async () => {
  const project = await copyRecordedProject()
  const run = project.start(['run', 'first.test.ts', '--pause-at', '2', '--testTimeout=1'], {
    env: { BUG: '1' },
  })
  await run.waitFor(/Paused before step 2: left_click at \(250, 50\).*Press Enter/s)
  const waitForClickCount = (count) =>
    vi.waitFor(() => expect(project.read('out/clicks.txt')).toBe(count), 20_000)
  await waitForClickCount('1')

  const [, port, password] = await run.waitFor(VNC_URL_PATTERN)
  using viewer = await connectVnc(Number(port), password)
  await viewer.click(100, 100)
  await waitForClickCount('8')
  const [variables] = await run.waitFor(/DISPLAY=\S+ XAUTHORITY=\S+/)
  await project.exec('env', [...variables.split(' '), 'xdotool', 'mousemove', '200', '200', 'click', '1'])
    .finished
  await waitForClickCount('15')

  run.child.stdin.write('\n')
  const { code, output } = await run.finished
  expect(output).toContain('the screen differs from the recording before step 2')
  expect(code).toBe(1)
  await waitForClickCount('15')
})

test('--pause-at reports a step that is never reached, and rejects a value that is not a step number', async () => {
  const project = await copyRecordedProject()
  const unreached = await project.run(['first.test.ts', '--pause-at', '9'])
  expect(unreached.output).toContain('"first" did not reach step 9')
  expect(unreached.code).toBe(0)
  const invalid = await project.run([], { env: { CUA_PAUSE_AT: 'last' } })
  expect(invalid.output).toContain('CUA_PAUSE_AT is "last"')
  expect(invalid.code).not.toBe(0)
})

test('in a terminal, workers prompt one at a time, and buffered keystrokes answer no prompt', async () => {
  const project = await copyRecordedProject()
  const command = '"$NODE" "$CLI" run --maxWorkers=2 --reporter=verbose'
  const env = { REQUIRE_APPROVAL: '1', NODE: process.execPath, CLI: join(REPOSITORY, 'dist/cli/main.js') }
  const run = project.exec('script', ['--quiet', '--return', '--command', command, '/dev/null'], { env })
  run.child.stdin.write('yyyy')
  for (const [index, key] of ['n', 'y', 'y'].entries()) {
    await vi.waitFor(() => expect(run.output.split('Press y to allow')).toHaveLength(index + 2), 60_000)
    run.child.stdin.write(key)
  }
  const { code, output } = await run.finished
  expect(output.match(/Press y|Allowed\.|Denied\./g).join()).toBe(
    'Press y,Denied.,Press y,Allowed.,Press y,Allowed.',
  )
  expect(output).toMatch(/Tests +1 failed \| 1 passed/)
  expect(code).toBe(1)
})

test('without a terminal, askAlways denies the action before it reaches the app', async () => {
  const project = await copyRecordedProject()
  const { tests } = await project.run(['first.test.ts'], { env: { REQUIRE_APPROVAL: '1' } })
  expect(tests.first.state).toBe('failed')
  expect(tests.first.errors[0]).toMatch(/Step 1, .*was not approved/)
  expect(project.exists('out/clicks.txt')).toBe(false)
})
