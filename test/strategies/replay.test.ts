import { readFileSync } from 'node:fs'
import { PNG } from 'pngjs'
import { expect, test } from 'vitest'
import { startStandIn } from '../../src/stand-in/index.ts'
import { copyFixtureSpec } from '../support/fixture-spec.ts'
import { getNoteRecording, NOTE_TEST_NAME } from '../support/note-recording.ts'
import { createScenarioBatch } from '../support/scenarios.ts'

const CASSETTE_EDITS = {
  'spliced cassette': ({ entries }) =>
    (entries.findLast(({ type }) => type === 'completion').previous = 'msg_other'),
  'edited reply': ({ entries }) => (entries[3].reply.content[1].input.text = 'beer'),
}

const testScenario = createScenarioBatch(async (names) => {
  const { spec: source } = await getNoteRecording()
  const spec = copyFixtureSpec('pad-scenarios', 'replay.test.ts')
  spec.installCassette(
    source.getCassetteDirectory(NOTE_TEST_NAME),
    names.filter((name) => name !== 'no cassette'),
  )
  for (const name of names.filter((name) => name in CASSETTE_EDITS)) {
    const cassette = JSON.parse(spec.readCassetteText(name))
    CASSETTE_EDITS[name](cassette)
    spec.write(`${spec.getCassettePath(name)}/cassette.json`, JSON.stringify(cassette))
  }
  const { tests, output } = await spec.runTests(names)
  const getOnlyError = (name: string) => {
    expect(tests[name].errors).toHaveLength(1)
    return tests[name].errors[0]
  }
  return { spec, tests, output, getOnlyError }
})

test('replay needs no key, sends no request and writes no cassette, even with -u', async () => {
  const { spec } = await getNoteRecording()
  await using standIn = await startStandIn()
  const originalHash = spec.hashCassette(NOTE_TEST_NAME)
  const { code } = await spec.runTests([NOTE_TEST_NAME], ['-u'], { ANTHROPIC_BASE_URL: standIn.url })
  expect([code, standIn.requests.length, spec.hashCassette(NOTE_TEST_NAME)]).toEqual([0, 0, originalHash])
})

for (const [name, condition] of [
  ['slow app', 'the app responds 2 s late'],
  ['late handler', 'the app paints before it handles input'],
  ['late handler after slow start', 'the app starts slowly, and then paints before it handles input'],
  ['slower pace', 'the pace option delays each input'],
  ['ignored digit', 'a wrong digit is in an ignored area'],
  ['tolerated digit', 'a wrong digit is within the tolerance'],
]) {
  testScenario(`replay passes when ${condition}`, name, ({ tests }) => {
    expect(tests[name]).toMatchObject({ state: 'passed', errors: [] })
  })
}

testScenario('replay fails on a wrong digit, with the evidence and the remedies', 'wrong digit', (result) => {
  const { spec, tests, output } = result
  const error = result.getOnlyError('wrong digit')
  const { id } = spec.readCassette('wrong digit').data.entries[3]
  const testLine =
    spec
      .read('replay.test.ts')
      .split('\n')
      .findIndex((line) => line.includes("'wrong digit'")) + 1
  const evidencePath = /\.cua\/evidence\/\S+/.exec(error)[0].slice(0, -1)
  expect(tests['wrong digit'].names).toEqual(['ReplayDivergenceError'])
  expect(error.replaceAll(/\d+\.\d s|\d+ captures?/g, '…')).toBe(
    [
      'the screen differs from the recording at step 5 of 5',
      `  Test        wrong digit (replay.test.ts:${testLine})`,
      `  Cassette    __cassettes__/replay.test.ts/wrong-digit (completion ${id})`,
      '  Last done   step 4: left_click at (70, 110)',
      '  Not done    step 5: screenshot',
      '  Text        "Saved 108" became "Saved 103"',
      '  Difference  64 px in a 8x11 area at (83, 159)',
      '  Waited      …, …; the screen was still after …',
      `  Evidence    ${evidencePath}, with -expected.png and -diff.png beside it`,
      'The screen had settled, so a longer timeout is unlikely to help.',
      '  See what changed:    npx vitest-cua report',
      '  If it is flaky:      npx vitest-cua run --calibrate replay.test.ts -t "wrong digit"  (free)',
      '  If it is a new look: npx vitest-cua run --accept replay.test.ts -t "wrong digit"  (free)',
      '  If the steps change: npx vitest-cua run --heal replay.test.ts -t "wrong digit"  (calls Claude, billed)',
      '  Or with no API key:  npx vitest-cua drive start --heal replay.test.ts -t "wrong digit"  (by your coding agent)',
    ].join('\n'),
  )
  const [actual, expected] = ['actual', 'expected'].map(
    (kind) => PNG.sync.read(readFileSync(spec.path(evidencePath.replace('actual', kind)))).data,
  )
  const differingPixels = new Set(
    actual
      .keys()
      .filter((index) => actual[index] !== expected[index])
      .map((index) => index >> 2),
  )
  expect(error).toContain(`Difference  ${differingPixels.size} px`)
  expect(output).toMatch(/wrong digit: waiting up to \d\.\d s for the recorded screen/)
  expect(output).toContain(`❯ replay.test.ts:${testLine + 2}`)
})

for (const [name, condition, expectedError] of [
  [
    'moved button',
    'a button has moved, before any input and although the test catches the error',
    /^the screen differs from the recording at step 1 of 5/,
  ],
  ['disposed ignore', 'a wrong digit is in an area that is no longer ignored', /^the screen differs/],
  [
    'relapse',
    'the last screen changes during the hold time',
    /^the screen equalled the recording at the end of the run, but then changed/,
  ],
  [
    'crash',
    'the app crashes',
    /^wish exited with code 3 .*, which it did not in the recording[^]*It printed +out of cheese/,
  ],
  [
    'edited task',
    'the task was edited',
    /^the task differs from the recording[^]*Expected +"Save a note"\n +Actual +"Save a note twice"[^]*--record=missing/,
  ],
  [
    'new system prompt',
    'a system prompt was added',
    /^"system" differs[^]*Expected +"\(not set\)"\n +Actual +"Hurry"/,
  ],
  [
    'extra run',
    'the test has one more agent.run than the cassette',
    /^the test asks for agent.run\("Save a note"\), which was not recorded/,
  ],
  [
    'omitted run',
    'the test omits a recorded agent.run',
    /^the test ended with 3 completions, 5 steps and 1 screen check of the recording unused/,
  ],
  [
    'spliced cassette',
    'a completion comes from another conversation',
    /^a recorded reply was given to another request/,
  ],
  [
    'edited reply',
    'a recorded reply was edited',
    /^the test asks for type "beer", where the recording has type "milk"/,
  ],
  [
    'other screen size',
    'the screen has another size',
    /^on a desktop unlike the recording's, .*\n +Changed +the screen was 1280x800, and is now 1024x768/,
  ],
] as const) {
  testScenario(`replay fails, naming the completion, when ${condition}`, name, ({ getOnlyError }) => {
    expect(getOnlyError(name)).toMatch(expectedError)
    expect(getOnlyError(name)).toContain('(completion msg_')
  })
}

testScenario(
  'replay without a cassette fails with the command that records it',
  'no cassette',
  ({ getOnlyError }) => {
    expect(getOnlyError('no cassette')).toMatch(
      /has no cassette yet[^]*npx vitest-cua run --record replay.test.ts -t "no cassette"/,
    )
  },
)

testScenario('replay fails when agent.run is not awaited', 'missing await', ({ getOnlyError }) => {
  expect(getOnlyError('missing await')).toMatch(/Is an `await` missing/)
})
