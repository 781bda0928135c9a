import { globSync } from 'node:fs'
import { expect, onTestFinished, test } from 'vitest'
import { readCassette } from '../../src/cassette/cassette.ts'
import { launchBrowser } from '../reporters/browser.ts'
import { copyFixtureProject } from '../support/project.ts'

test('--record --manual records the input of the live page, after a restart', async () => {
  const project = copyFixtureProject('drive')
  const run = project.start(['run', '--record', '--manual', '-t', 'enters a city'])
  const [address] = await run.waitFor(/http:\/\/127\.0\.0\.1:\S+/)
  const browser = await launchBrowser()
  onTestFinished(() => browser.close())
  const page = await browser.newPage()
  page.setDefaultTimeout(60_000)
  await page.goto(address)
  const screen = page.getByRole('application')
  const clickButton = (name: string) => page.getByRole('button', { name, exact: true }).click()

  const firstScreen = await screen.elementHandle()
  const body = JSON.stringify({ taskId: 1, command: { type: 'fail', reason: 'Not from the page' } })
  expect((await fetch(`${address}manual`, { method: 'POST', body })).status).toBe(403)
  await screen.click({ position: { x: 190, y: 148 } })
  await clickButton('Restart the test')
  await firstScreen?.waitForElementState('hidden')

  await screen.click({ position: { x: 200, y: 58 } })
  await screen.hover({ position: { x: 350, y: 200 } })
  await page.keyboard.type('Ada')
  await page.keyboard.press('Tab')
  await clickButton('Type {{city}}')
  await screen.click({ position: { x: 70, y: 148 } })
  await clickButton('Finish the task')
  await clickButton('True')

  const { code, output } = await run.finished
  expect({ code, output }).toEqual({ code: 0, output: expect.not.stringMatching(/vitest-cua:.*flaky/) })
  const { entries } = readCassette(project.path(globSync('**/cassette.json', { cwd: project.root })[0]!)).data
  const inputs = entries.flatMap((entry) => (entry.type === 'step' ? entry.call.input : []))
  expect(inputs.filter(({ action }) => action !== 'type').map(({ action }) => action)).toEqual([
    'left_click',
    'key',
    'left_click',
  ])
  expect(inputs.at(-2)).toEqual({ action: 'type', text: '{{city}}' })
  expect(entries.find((entry) => entry.type === 'completion')?.reply.model).toBe('manual')
})
