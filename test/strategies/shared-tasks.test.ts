import { readdirSync, rmSync } from 'node:fs'
import { expect, test } from 'vitest'
import { CHANGED, CLICK_NAME, CLICK_SAVE, copyFormSpec, FILL_SCRIPT, TYPE_NAME } from '../support/form.ts'
import { createLazy } from '../support/scenarios.ts'
import { createClickCall, getPromptText, SCREENSHOT } from '../support/stand-in-scripts.ts'

const PASSED = { state: 'passed', errors: [] }

const getRecording = createLazy(async () => {
  const spec = copyFormSpec('sharing.test.ts')
  const names = ['first', 'second', 'other worker']
  const args = ['sharing-worker.test.ts', '--record', '--maxWorkers=2']
  return { spec, names, ...(await spec.runWithStandIn(names, args, { 'Fill the form': FILL_SCRIPT })) }
})

test('a task that concurrent tests and workers share is requested once, and each cassette is complete', async () => {
  const { spec, names, tests, requests, output } = await getRecording()
  for (const name of names) expect(tests[name], output).toMatchObject(PASSED)
  expect(requests).toHaveLength(FILL_SCRIPT.length)
  expect(readdirSync(spec.path('.cua')).filter((name) => name.startsWith('shared-tasks'))).toEqual([])

  const otherSpec = copyFormSpec('sharing.test.ts')
  otherSpec.installCassette(spec.getCassetteDirectory('second'), ['second'])
  rmSync(spec.getCassetteDirectory('second'), { recursive: true })
  expect((await otherSpec.runTests(['second'])).tests.second).toMatchObject(PASSED)
})

test('--heal requests a shared repair once, and calls Claude where the shared steps do not replay', async () => {
  const names = ['first', 'second', 'other result']
  const spec = copyFormSpec('sharing.test.ts')
  spec.installCassette((await getRecording()).spec.getCassetteDirectory('first'), names)
  const scripts = {
    'No step has been done yet': [[CLICK_NAME, TYPE_NAME, createClickCall(310, 148), SCREENSHOT], 'Saved.'],
    'have been done already': ['Saved.'],
  }
  const { tests, requests, output } = await spec.runWithStandIn(
    names,
    ['--heal', '--maxConcurrency=1'],
    scripts,
    CHANGED,
  )
  for (const name of names) expect(tests[name], output).toMatchObject(PASSED)
  expect(requests.map((request) => getPromptText(request).includes('No step'))).toEqual([true, true, false])
})

test('--heal replays the next task although the healed one leaves the pointer elsewhere', async () => {
  const spec = copyFormSpec('sharing.test.ts')
  await spec.recordTests(['two tasks'], { 'Fill the form': FILL_SCRIPT, Inspect: [[SCREENSHOT], 'Seen.'] })
  const moveAway = { action: 'mouse_move', coordinate: [350, 230] }
  const scripts = { 'Complete the form': [[CLICK_NAME, TYPE_NAME, CLICK_SAVE, moveAway], 'Saved.'] }
  const { tests, requests, output } = await spec.runWithStandIn(['two tasks'], ['--heal'], scripts, CHANGED)
  expect(tests['two tasks'], output).toMatchObject(PASSED)
  expect(requests).toHaveLength(2)
  expect(spec.readCassette('two tasks').data.entries.findLast(({ type }) => type === 'run')).toMatchObject({
    pointer: { x: 70, y: 148 },
  })
})
