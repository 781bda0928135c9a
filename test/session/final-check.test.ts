import { expect, test } from 'vitest'
import { copyFixtureSpec } from '../support/fixture-spec.ts'
import { createLazy, createScenarioBatch } from '../support/scenarios.ts'

const copyNotesSpec = () => copyFixtureSpec('final-check', 'notes.test.ts')

const getRecording = createLazy(async () => {
  const spec = copyNotesSpec()
  await spec.recordTests(['saves', 'writes a file'])
  return spec
})

function convertToFormat1(cassetteText: string): string {
  const cassette = JSON.parse(cassetteText, (key, value) => (key === 'laterChanges' ? undefined : value))
  return JSON.stringify({ ...cassette, format: 1 })
}

const testScenario = createScenarioBatch(async (names) => {
  const spec = copyNotesSpec()
  for (const name of names.filter((name) => !/^(direct steps|exit:)/.test(name))) {
    const sourceName = name.startsWith('writes a file') ? 'writes a file' : 'saves'
    spec.installCassette((await getRecording()).getCassetteDirectory(sourceName), [name])
    if (name.endsWith('in format 1'))
      spec.write(`${spec.getCassettePath(name)}/cassette.json`, convertToFormat1(spec.readCassetteText(name)))
  }
  return (await spec.runTests(names)).tests
})

for (const [name, fault, expectedError] of [
  ['late error', 'an error 400 ms after the last input', /but then changed|differs/],
  [
    'error before close in format 1',
    'an error before app.close(), with a format 1 cassette',
    /but then changed|differs/,
  ],
  ['crash before close', 'a crash before app.close()', /^wish was ended by SIGSEGV/],
  ['balloon', 'an error balloon', /but then changed|differs/],
  ['freeze', 'a frozen app', /^The app is frozen: its window "Notes"/],
  [
    'direct steps only',
    'a crash after the last direct step, with no cassette',
    /^wish was ended by SIGSEGV during the test/,
  ],
] as const) {
  testScenario(`the final check fails on ${fault}`, name, (tests) => {
    expect(tests[name].errors.join('\n')).toMatch(expectedError)
  })
}

for (const [name, title] of [
  ['hover tooltip', 'the final check allows a hover tooltip'],
  ['balloon in format 1', 'the final check allows a balloon with a format 1 cassette, which hides it'],
  [
    'ignored late error',
    'the final check allows a change under an ignore that is disposed when the test ends',
  ],
  ['writes a file', 'the final check allows a change that the test causes after its last check'],
  [
    'writes a file in format 1',
    'the final check allows a change that the test causes, with a format 1 cassette',
  ],
  ['exit: awaited after it happened', 'awaiting app.exited allows a non-zero exit code'],
  ['exit: leaves a helper running', 'app.exited resolves although a background process keeps running'],
]) {
  testScenario(title, name, (tests) => expect(tests[name]).toMatchObject({ state: 'passed', errors: [] }))
}

test.for([
  ['--record', 'crash'],
  ['--heal', 'crash'],
  ['--accept', 'late-crash'],
])('%s fails on the fault %s and keeps the cassette', async ([flag, FAULT]) => {
  const [recording, spec] = [await getRecording(), copyNotesSpec()]
  spec.installCassette(recording.getCassetteDirectory('saves'), ['saves'])
  const error = (await spec.runTests(['saves'], [flag], { FAULT })).tests.saves.errors.join('\n')
  expect(error).toMatch(/^wish (exited with code 3|was ended by SIGSEGV)/)
  expect(error).not.toContain('--heal')
  expect(spec.readCassetteText('saves')).toBe(recording.readCassetteText('saves'))
})
