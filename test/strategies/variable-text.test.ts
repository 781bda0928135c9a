import { expect, test } from 'vitest'
import { startStandIn } from '../../src/stand-in/index.ts'
import { copyFixtureProject } from '../support/project.ts'

type Env = Record<string, string>

const SCREENSHOT = { action: 'screenshot' }
const SCRIPTS = {
  'have been done already': ['Done.'],
  'Create an order': [[{ action: 'left_click', coordinate: [400, 140] }, SCREENSHOT], 'Created.'],
  'Add ': [
    [{ action: 'type', text: '{{customer}}' }, { action: 'key', text: 'Return' }, SCREENSHOT],
    'Added.',
  ],
}
/** Longer than the toast's 2.5 s. */
const OUTLAST_TOAST = { MATCH_TIMEOUT: '4500' }

/** Records the fixture test `name`, and returns a function that runs it again and gives its errors. */
async function recordTest(name: string, recordingEnv: Env = {}) {
  const project = copyFixtureProject('variable-text')
  async function runTest(env: Env, ...flags: string[]): Promise<string> {
    await using api = await startStandIn({ scripts: SCRIPTS })
    const { tests, code, output } = await project.run([...flags, '-t', name], { env: { ...api.env, ...env } })
    return code === 0 ? '' : tests[name]?.errors.join('\n') || output
  }
  expect(await runTest(recordingEnv, '--record')).toBe('')
  return runTest
}

test('text patterns of the project and the test let ids and times vary, and failures quote the rest', async () => {
  const runTest = await recordTest('status', { STATUS: 'At 09:15 ORD-4821 totals 108.00' })
  expect(await runTest({ STATUS: 'At 23:40 ORD-9935770 totals 108.00' })).toBe('')

  const wrongTotal = await runTest({ STATUS: 'At 09:15 ORD-77 totals 103.00' })
  expect(wrongTotal).toContain('"At 09:15 ORD-4821 totals 108.00" became "At 09:15 ORD-77 totals 103.00"')
  expect(wrongTotal).not.toContain('desktop.ignore')

  const withoutPattern = await runTest({ STATUS: 'At 09:15 ORD-77 totals 108.00', NO_PROJECT_PATTERN: '1' })
  expect(withoutPattern.match(/desktop\.ignore.*/g)).toEqual([
    String.raw`desktop.ignore({ text: /ORD-\d+\b/ })`,
  ])
})

test('a message that the recording never showed fails until it is accepted, and a loading state passes', async () => {
  const runTest = await recordTest('toast')
  expect(await runTest({ ...OUTLAST_TOAST, TOAST: 'Loading orders' })).toBe('')

  const env = { ...OUTLAST_TOAST, TOAST: 'Your trial has ended' }
  expect(await runTest(env)).toMatch(/never showed[^]*"Your trial has ended" appeared/)
  expect(await runTest(env, '--accept')).toBe('')
  expect(await runTest(env)).toBe('')
})

test.for(['--accept', '--heal'])('%s stores a reworded toast that has gone by the timeout', async (flag) => {
  const runTest = await recordTest('toast', { TOAST: 'Order created' })
  const env = { ...OUTLAST_TOAST, TOAST: 'We have your order' }
  expect(await runTest(env, flag)).toBe('')
  expect(await runTest(env)).toBe('')
  expect(await runTest({ ...env, TOAST: 'Order lost' })).toContain('"We have your order" became "Order lost"')
})

test('a placeholder value that is redrawn in bold must be the current value', async () => {
  const runTest = await recordTest('greeting')
  expect(await runTest({ CUSTOMER: 'Bartholomew' })).toBe('')
  expect(await runTest({ CUSTOMER: 'Bob', GREETED: 'Eve' })).toContain(
    '"Ann was created" became "Eve was created"',
  )
  expect(await runTest({ CUSTOMER: 'Bob', GREETED: 'Ann' })).toContain('the recorded value of {{customer}}')
})
