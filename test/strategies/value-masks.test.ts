import { expect, test } from 'vitest'
import { startStandIn } from '../../src/stand-in/index.ts'
import { copyFixtureProject } from '../support/project.ts'

test('replay accepts another password, and fails on clear text or a wrong label beside a field', async () => {
  const screenshot = { action: 'screenshot' }
  await using api = await startStandIn({
    scripts: { '': [[screenshot], [{ action: 'type', text: '{{value}}' }, screenshot], 'Entered.'] },
  })
  const project = copyFixtureProject('value-masks')
  const recorded = await project.run(['--record'], {
    env: { ...api.env, PASSWORD: 'dummy-Pass-2046', QUANTITY: '120' },
  })
  expect(recorded.code, recorded.output).toBe(0)
  const env = { PASSWORD: 'another-longer-dummy', QUANTITY: '450' }

  const unchanged = await project.run(['-t', 'password'], { env })
  expect(unchanged.tests.password).toMatchObject({ errors: [], state: 'passed' })

  const clearText = await project.run(['-t', 'password'], { env: { ...env, FAULT: 'clear-text' } })
  expect(clearText.tests.password.names).toEqual(['ReplayDivergenceError'])

  expect(clearText.tests.password.errors[0]).toContain('shows clear text or nothing')
  expect(clearText.output).not.toContain('desktop.ignore')

  const wrongLabel = await project.run([], { env: { ...env, FAULT: 'label' } })
  expect(wrongLabel.tests.password.names).toEqual(['ReplayDivergenceError'])
  expect(wrongLabel.tests.quantity.names).toEqual(['ReplayDivergenceError'])

  const accepted = await project.run(['-t', 'password', '--accept'], { env: { ...env, FAULT: 'clear-text' } })
  expect(accepted.code, accepted.output).toBe(0)
  expect(accepted.output).toContain('the field of the secret "value" no longer shows bullets')
})
