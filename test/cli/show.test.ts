import { chmodSync, cpSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'
import { chromium } from 'playwright-core'
import { PNG } from 'pngjs'
import { expect, test, vi } from 'vitest'
import { readCassette } from '../../src/cassette/cassette.ts'
import { findProgram } from '../../src/executor/process/managed-process.ts'
import { makeProject, REPOSITORY } from '../support/project.ts'

const FORM = '__cassettes__/gtk-form.test.ts/fill-form'
const project = makeProject({
  browser: '#!/bin/sh\necho "$1" > "$0.tmp" && mv "$0.tmp" "$0.url"\n',
  'sub/file': '',
})
cpSync(join(REPOSITORY, 'examples/__cassettes__'), project.path('__cassettes__'), { recursive: true })
chmodSync(project.path('browser'), 0o755)

const timeline = readCassette(project.path(FORM)).timeline()
const saveStep = timeline.findLast(({ call }) => call?.input.action === 'left_click')!

async function getOpenedUrl(args: string[]): Promise<string> {
  await project.cli(args, { env: { BROWSER: project.path('browser') } })
  const url = await vi.waitFor(() => project.read('browser.url').trim(), 30_000)
  project.remove('browser.url')
  return url
}

test('show prints the timeline of a cassette given by directory, file or name', async () => {
  const { code, stdout } = await project.cli(['show', FORM])
  expect(code).toBe(0)
  expect(stdout).toMatch(/^Task +Save an invoice for Ada Lovelace/m)
  expect(stdout).toMatch(/^ +2 +type "Ada Lovelace"/m)
  expect((await project.cli(['show', 'GTK-form'])).stdout).toBe(stdout)
  expect(JSON.parse((await project.cli(['show', `${FORM}/cassette.json`, '--json'])).stdout)).toEqual(
    timeline,
  )
})

test('show exports a frame given by its log reference, from any directory', async () => {
  const { stdout } = await project.cli(['show', `${FORM}#${saveStep.before}`], { cwd: 'sub' })
  await project.cli(['show', FORM, '--step', String(saveStep.step), '--png', 'out/step.png'])
  await project.cli(['show', `${FORM}#0`, '--png', 'first.png'])
  const [byReference, byStep, first] = [`sub/${stdout.trim()}`, 'out/step.png', 'first.png'].map((file) =>
    PNG.sync.read(readFileSync(project.path(file))),
  )
  expect(byReference).toMatchObject({ width: 1280, height: 800 })
  expect([byReference.data.equals(byStep.data), byReference.data.equals(first.data)]).toEqual([true, false])
})

test.runIf(findProgram('chromium'))('show opens the viewer at a step', async () => {
  const url = await getOpenedUrl(['show', FORM, '--step', String(saveStep.step)])
  const args = [
    '--disable-background-networking',
    '--disable-component-update',
    '--disable-sync',
    '--disable-quic',
    '--no-first-run',
  ]
  await using browser = await chromium.launch({ executablePath: findProgram('chromium'), args })
  const page = await browser.newPage()
  await page.goto(url)
  await page.getByText('All is filled in').first().waitFor()
  expect(page.url()).toContain(`step=${saveStep.index}`)
  expect(project.exists('.cua/report')).toBe(false)
})

test('report opens the page of the last run', async () => {
  project.write('.cua/report/index.html', '')
  expect(fileURLToPath(await getOpenedUrl(['report']))).toBe(project.path('.cua/report/index.html'))
})

test.for<[string[], number, string]>([
  [[], 2, 'Name a cassette'],
  [['fill form'], 1, `2 cassettes match "fill form". Name one:`],
  [['nothing'], 1, 'No cassette matches "nothing"'],
  [[FORM, '--step', '99'], 1, 'There is no step "99"'],
  [[`${FORM}#99`], 1, 'no frame 99'],
  [[FORM, '--png', 'a.png'], 2, '--png needs a frame'],
  [[FORM, '--open', '--json'], 2, 'Choose one output'],
])('show rejects the arguments %j', async ([args, code, message]) => {
  expect(await project.cli(['show', ...args])).toMatchObject({
    code,
    output: expect.stringContaining(message),
  })
})
