import { expect, test } from 'vitest'
import { copyFixtureSpec } from '../support/fixture-spec.ts'
import { clickSave } from '../support/pad.ts'
import { SCREENSHOT } from '../support/stand-in-scripts.ts'

const copyTimersSpec = () => copyFixtureSpec('pad-scenarios', 'fake-timers.test.ts')

test('a test records and replays under fake timers that a setup file installed', async () => {
  const spec = copyTimersSpec()
  const args = ['--record', '--config=fake-timers.config.ts']
  const { code, output } = await spec.runWithStandIn(['faked in setup'], args, {
    Save: [[clickSave, SCREENSHOT]],
  })
  expect(code, output).toBe(0)
  const logEntries = spec
    .read('.cua/actions.jsonl')
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line))
  expect(new Set(logEntries.map(({ mode }) => mode))).toEqual(new Set(['record', 'replay']))
  const { recordedAt } = spec.readCassette('faked in setup').data
  expect([recordedAt, ...logEntries.map(({ time }) => time)].join()).not.toContain('1970-')
})

test('a test records under fake timers over an open connection, and through a retry', async () => {
  const scripts = { Save: [[clickSave, SCREENSHOT], { error: { status: 529, times: 1 }, text: 'Saved.' }] }
  const { tests } = await copyTimersSpec().runWithStandIn(
    ['real timers', 'faked in test'],
    ['--record'],
    scripts,
  )
  for (const name of ['real timers', 'faked in test'])
    expect(tests[name]).toMatchObject({ state: 'passed', errors: [] })
})
