import { dirname, join } from 'node:path'
import { expect, test } from 'vitest'
import { copyFixtureSpec } from '../support/fixture-spec.ts'
import { copyFixtureProject } from '../support/project.ts'
import { createScenarioBatch } from '../support/scenarios.ts'

const testScenario = createScenarioBatch((names) =>
  copyFixtureSpec('bad-input', 'mistakes.test.js').runTests(names),
)

for (const [name, expectedError] of [
  ['a program that does not exist', /no such program on PATH.\n.*Arguments go in an array/],
  ['an app that exits with an error', /^sh exited with code 4 before it showed a window[^]*no licence/],
  ['an app that exits without a window', /^true exited with code 0 before it showed a window/],
  ['a cwd that does not exist', /nowhere" does not exist/],
  ['a misspelled launch option', /has no option "waitfor". Did you mean "waitFor"/],
  ['an invalid run option', /The option "hold" of agent is wrong/],
  ['an empty task', /needs some words/],
  ['an unknown key', /banana/],
  ['a click outside the screen', /outside the screen/],
  ['an incomplete rectangle', /takes \{ x, y, width, height \}/],
  ['a negated toMatchScreen', /has no \.not/],
  ['a misspelled test option', /^cuaTest has no option "maxStep"\. Did you mean "maxSteps"\?$/],
] as const) {
  testScenario(`a test with ${name} fails with one error that names the cause`, name, ({ tests }) => {
    expect(tests[name].errors).toEqual([expect.stringMatching(expectedError)])
  })
}

test.concurrent.for([
  ['an unknown mode', { CUA_MODE: 'recrod' }, 'CUA_MODE is "recrod". Set it to one of replay, record'],
  ['an unknown plugin option', { CONFIG: 'unknown option' }, 'cua() has no option "colour". It takes model,'],
  ['a function in the config', { CONFIG: 'function option' }, 'Expected the path of a module'],
  ['an oversized screen', { CONFIG: 'oversized screen' }, 'Expected <=8192'],
  ['no plugin', { CONFIG: 'no plugin' }, 'cuaTest needs the plugin'],
  [
    'no credentials',
    { CUA_MODE: 'record' },
    'there are no credentials.\n  Set a key:  export ANTHROPIC_API_KEY',
  ],
  ['no Xvfb', { PATH: dirname(process.execPath) }, 'sudo apt-get install xvfb openbox dbus-daemon'],
] as const)('a run with %s fails with the cause and the remedy', async ([, env, expectedError]) => {
  const { code, output } = await copyFixtureProject('bad-input').run(['valid.test.js'], { env })
  expect(output).toContain(expectedError)
  expect(code).toBe(1)
})

test('a plain Node script can import the package and read a cassette', async () => {
  const args = ['print-step.js', join(import.meta.dirname, '../fixtures/format-1')]
  const { output } = await copyFixtureProject('bad-input').exec(process.execPath, args).finished
  expect(output).toBe('type "milk"\n')
})
