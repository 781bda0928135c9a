import { globSync } from 'node:fs'
import { PNG } from 'pngjs'
import { expect, test } from 'vitest'
import { getRecordedRequests } from '../../../src/agents/custom/http/requests.ts'
import { startStandIn } from '../../../src/stand-in/index.ts'
import { copyFixtureSpec } from '../../support/fixture-spec.ts'
import { createScenarioBatch } from '../../support/scenarios.ts'

const SCRIPTS = {
  Hello: ['Hi.'],
  Think: [{ thinking: 'Hm, ünï.', text: 'Thought.' }],
  Slow: [{ text: 'Late.', thinkMs: 300 }],
  'Use the clock': [[{ tool: 'clock', input: {} }], 'It is noon.'],
  Busy: [{ text: 'At last.', error: { status: 529, times: 1 } }],
  Limited: [{ text: 'At last.', error: { status: 429, times: 2, headers: { 'retry-after': '0' } } }],
  Cut: [{ text: 'At last.', cut: 1 }],
  Break: [{ text: 'A long reply. '.repeat(20), error: { status: 529, midStream: true } }],
}

function copyRequestsSpec() {
  const spec = copyFixtureSpec('custom-agent-requests', 'requests.test.js')
  for (const name of ['msw', 'pngjs']) spec.link(name)
  return spec
}

/** Records the scenarios, and then replays each with its change, with a reachable API but no key. */
const testScenario = createScenarioBatch(async (names) => {
  const spec = copyRequestsSpec()
  await using standIn = await startStandIn({ scripts: SCRIPTS })
  const recording = await spec.runTests(names, ['--record'], standIn.env)
  expect(recording.code, recording.output).toBe(0)
  const recordedRequests = standIn.requests.splice(0)
  const { tests } = await spec.runTests(names, [], { ANTHROPIC_BASE_URL: standIn.url, CHANGED: '1' })
  return { spec, tests, recordedRequests, replayedRequests: standIn.requests }
})

for (const name of [
  'passes > plain and streamed',
  'passes > key order and cache_control',
  'passes > volatile text',
  'passes > another encoder',
  'passes > tool runner with threads true',
  'passes > tool runner with threads false',
  'passes > custom client',
  'passes > child process Think',
  'passes > child process Hello',
  'passes > private proxy',
  'passes > parallel requests',
  'passes > transient error Busy',
  'passes > transient error Limited',
  'passes > transient error Cut',
  'passes > errors that the agent handles',
  'passes > other endpoint',
  'passes > secret',
  'msw > concurrent > Hello',
  'msw > concurrent > Slow',
]) {
  const title = `a custom agent replays with no key and no request: ${name.replace('passes > ', '')}`
  testScenario(title, name, ({ tests, replayedRequests }) => {
    expect(tests[name]).toMatchObject({ state: 'passed', errors: [] })
    expect(replayedRequests).toEqual([])
  })
}

for (const [change, expectedError] of [
  ['model', /^model differs.*"claude-sonnet-5-6".*"claude-opus-5-6"/s],
  ['system', /^system\.0\.text differs.*"Be brief".*"Be long"/s],
  ['tool', /^tools\.0\.description differs.*"The time".*"The date"/s],
  ['result', /^messages\.2\.content\.0\.content\.0\.text differs.*"noon".*"night"/s],
  [
    'pixel',
    /^the image at messages\.2\.content\.0\.content\.1 differs.*1 other pixel, in a 1x1 area at \(5, 3\)/s,
  ],
  ['size', /a 64x64 image.*a 65x65 image/s],
  ['no image', /^messages\.2\.content\.0\.content\.0\.type differs/],
  ['fewer', /^the test ended with 1 completion and 0 steps of the recording unused/],
  ['more', /^the test asks for a request to the model, which was not recorded/],
  ['order', /^messages\.0\.content\.0\.text differs/],
  ['through the proxy', /"Hello".*"Hello there"/s],
] as const) {
  testScenario(
    `a changed request fails the test although the agent catches the error: ${change}`,
    `fails > ${change}`,
    ({ tests }) => {
      const { names, errors } = tests[`fails > ${change}`]
      expect(names).toEqual(['ReplayDivergenceError'])
      expect(errors[0]).toMatch(expectedError)
      expect(errors[0]).toMatch(/completion msg_/)
      expect(errors[0].length).toBeLessThan(800)
    },
  )
}

testScenario(
  'a divergence is reported before the assertion error that it causes',
  'fails > consequent assertion',
  ({ tests }) => {
    expect(tests['fails > consequent assertion'].names).toEqual(['ReplayDivergenceError', 'AssertionError'])
  },
)

// The concurrent suite calls server.listen.
testScenario(
  'a client that was created before server.listen of msw is blocked, with the cause',
  ['msw > concurrent > Hello', 'msw > early client'],
  ({ tests }) => {
    expect(tests['msw > early client'].errors[0]).toMatch(/went past msw.*after server\.listen/s)
  },
)

testScenario(
  'cassettes contain no key, secret, base64 image or transient error, and requests contain no secret',
  [
    'secret',
    'another encoder',
    'transient error Busy',
    'transient error Limited',
    'errors that the agent handles',
  ].map((name) => `passes > ${name}`),
  ({ spec, recordedRequests }) => {
    const cassetteTexts = globSync('__cassettes__/*/*/cassette.json', { cwd: spec.root }).map(spec.read)
    expect(cassetteTexts.join()).not.toMatch(/dummy|hunter2|iVBOR|rate_limit_error|authorization/i)
    expect(cassetteTexts.filter((text) => text.includes('overloaded_error'))).toHaveLength(1)
    expect(JSON.stringify(recordedRequests)).toContain('The password is [secret]')
    expect(JSON.stringify(recordedRequests)).not.toContain('hunter2')
  },
)

testScenario(
  'a request is stored as a delta of the previous one, and is restored in full',
  'fails > pixel',
  async ({ spec }) => {
    const cassette = spec.readCassette('fails > pixel')
    const [first, second] = cassette.data.entries
    expect(second.request).toEqual({ 'messages.1': { reply: first.id }, 'messages.2': expect.anything() })
    const [, { body }] = await Array.fromAsync(getRecordedRequests(cassette))
    expect(body).toMatchObject({ tools: [{ name: 'clock' }], messages: [{}, { role: 'assistant' }, {}] })
    const pixelValues = body.messages[2].content[0].content.map(
      ({ source }) => PNG.sync.read(Buffer.from(source.data, 'base64')).data[4 * (64 * 3 + 5)],
    )
    expect(pixelValues).toEqual([0, 9])
  },
)

testScenario(
  'replay names an edited request or a missing cassette as the cause',
  'fails > system',
  async ({ spec: source }) => {
    const spec = copyRequestsSpec()
    spec.installCassette(source.getCassetteDirectory('fails > system'), ['fails > system'])
    const editedText = spec.readCassetteText('fails > system').replace('Be brief', 'Be long')
    spec.write(`${spec.getCassettePath('fails > system')}/cassette.json`, editedText)
    const { tests } = await spec.runTests(['fails > system', 'fails > tool'], [], { CHANGED: '1' })
    expect(tests['fails > system'].errors[0]).toMatch(/edited or spliced/)
    expect(tests['fails > tool'].errors[0]).toMatch(/has no cassette yet/)
  },
)

test('recording a custom agent without credentials fails with that cause, through the proxy too', async () => {
  await using standIn = await startStandIn({ scripts: SCRIPTS })
  const names = ['fails > model', 'fails > through the proxy']
  const { tests } = await copyRequestsSpec().runTests(names, ['--record'], {
    ANTHROPIC_BASE_URL: standIn.url,
  })
  for (const name of names) expect(tests[name].errors[0]).toMatch(/no credentials/)
})
