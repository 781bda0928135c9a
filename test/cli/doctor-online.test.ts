import { expect, test } from 'vitest'
import { startStandIn } from '../../src/stand-in/index.ts'
import { copyFixtureProject } from '../support/project.ts'

test.for([
  [
    'the cost',
    { model: 'claude-haiku-4-5' },
    'OK',
    /^ok +API +claude-haiku-4-5 accepts computer_20250124\..* about \$0\.\d{4}/m,
  ],
  ['a rejected key', {}, { error: { status: 401 } }, /^problem +API +The key was rejected/m],
  [
    'an unknown model',
    { model: 'claude-sonet-5' },
    'OK',
    /^problem +API +The model claude-sonet-5 was not found/m,
  ],
  [
    'a wrong tool version',
    { toolVersion: 'computer_20250124' },
    'OK',
    /^problem +API +.* tool version computer_20250124/m,
  ],
])('doctor --online sends one request, and reports %s', async ([, options, turn, expected]) => {
  await using api = await startStandIn({ scripts: { '': [turn] } })
  const project = copyFixtureProject('doctor-online')
  // An empty PATH skips starting a desktop.
  const { output } = await project.cli(['doctor', '--online'], {
    env: { ...api.env, PATH: project.root, PLUGIN_OPTIONS: JSON.stringify(options) },
  })
  expect(output).toMatch(expected)
  expect(api.requests).toHaveLength(1)
})
