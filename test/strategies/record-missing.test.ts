import { expect, test } from 'vitest'
import { startStandIn, type Turn } from '../../src/stand-in/index.ts'
import { CHANGED, copyFormSpec } from '../support/form.ts'
import { createScenarioBatch } from '../support/scenarios.ts'
import { createAnswerTurn, getPromptText, SCREENSHOT } from '../support/stand-in-scripts.ts'

const INSPECT_SCRIPT: Turn[] = [[SCREENSHOT], 'Seen.']
const FAILING_SCRIPTS = {
  '': INSPECT_SCRIPT,
  'Inspect E': [[SCREENSHOT], { error: { status: 400 } }],
  'Inspect F': [[SCREENSHOT], { stop_reason: 'refusal', text: 'No.' }],
}
const WORKING_SCRIPTS = { '': INSPECT_SCRIPT, Claim: [createAnswerTurn(true)], 'Go on from there': ['Seen.'] }

/** The scenarios that start from the cassette of "unchanged". */
const SHARED_CASSETTE_NAMES = ['unchanged', 'changed screen', 'edited task', 'removed task', 'new check']
/** The scenarios whose first recording fails. */
const FAILED_RECORDING_NAMES = ['no request', 'failed assertion', 'api error', 'refusal']

const testScenario = createScenarioBatch(async (names) => {
  const spec = copyFormSpec('record-missing.test.ts')
  const sharingNames = names.filter((name) => SHARED_CASSETTE_NAMES.includes(name))
  const recordedNames = names.filter((name) => FAILED_RECORDING_NAMES.includes(name))
  if (sharingNames.length > 0) recordedNames.push('unchanged')
  const recording =
    recordedNames.length > 0 && (await spec.runWithStandIn(recordedNames, ['--record'], FAILING_SCRIPTS))
  if (sharingNames.length > 0) expect(recording.tests.unchanged.state, recording.output).toBe('passed')
  spec.installCassette(spec.getCassetteDirectory('unchanged'), sharingNames)
  const originalHash = sharingNames.length > 0 ? spec.hashCassette('unchanged') : undefined
  const pendingNames = spec.listPendingRecordings().map((key) => key.replace(/-\w+$/, ''))
  const { tests, requests } = await spec.runWithStandIn(names, ['--record=missing'], WORKING_SCRIPTS, CHANGED)
  const countRequests = (task: string) =>
    requests.filter((request) => getPromptText(request).startsWith(task)).length
  return { spec, tests, originalHash, pendingNames, countRequests }
})

const PASSED = { state: 'passed', errors: [] }

testScenario('--record=missing replays an unchanged test, and keeps its cassette', 'unchanged', (result) => {
  expect(result.tests.unchanged).toMatchObject(PASSED)
  expect(['Inspect A', 'Inspect B'].map(result.countRequests)).toEqual([0, 0])
  expect(result.spec.hashCassette('unchanged')).toBe(result.originalHash)
})

testScenario(
  '--record=missing records only an edited task, and replays the next',
  'edited task',
  (result) => {
    expect(result.tests['edited task']).toMatchObject(PASSED)
    expect(['Inspect again', 'Inspect A', 'Inspect B'].map(result.countRequests)).toEqual([2, 0, 0])
    const tasks = result.spec
      .readCassette('edited task')
      .timeline()
      .map(({ task }) => task)
    expect(tasks).toEqual(['Inspect again', 'Inspect again', 'Inspect B', 'Inspect B'])
  },
)

testScenario('--record=missing records a repeated test without a cassette once', 'no cassette', (result) => {
  expect(result.tests['no cassette']).toMatchObject(PASSED)
  expect(result.countRequests('Inspect C')).toBe(2)
})

for (const [name, cause, expectedError] of [
  ['changed screen', 'a changed screen, in a retry too', 'the screen differs from the recording'],
  ['new check', 'a changed screen after a new agent.check', 'the screen differs from the recording'],
  ['removed task', 'a removed task', 'of the recording unused'],
]) {
  testScenario(
    `--record=missing keeps the cassette and fails on ${cause}`,
    name,
    ({ tests, spec, originalHash }) => {
      expect(tests[name].state).toBe('failed')
      expect(tests[name].errors.at(-1)).toContain(expectedError)
      expect(spec.hashCassette(name)).toBe(originalHash)
    },
  )
}

testScenario(
  'a failed recording stays pending only if it has a billed request',
  FAILED_RECORDING_NAMES,
  ({ pendingNames }) => {
    expect(pendingNames.toSorted()).toEqual(['api-error', 'failed-assertion', 'refusal'])
  },
)

testScenario(
  '--record=missing promotes a pending recording that replays, with no request',
  'failed assertion',
  (result) => {
    expect(result.tests['failed assertion']).toMatchObject(PASSED)
    expect(result.countRequests('Inspect D')).toBe(0)
    expect(result.spec.readCassette('failed assertion').recording().completions).toHaveLength(2)
  },
)

for (const [name, cause, task] of [
  ['api error', 'an API error', 'Inspect E'],
  ['refusal', 'a refusal', 'Inspect F'],
]) {
  testScenario(`--record=missing resumes a pending recording that ended in ${cause}`, name, (result) => {
    expect(result.tests[name]).toMatchObject(PASSED)
    expect(result.countRequests(task)).toBe(1)
  })
}

test('watch --record records in its first run only', async () => {
  const spec = copyFormSpec('watch.test.ts')
  await using standIn = await startStandIn({ scripts: { '': INSPECT_SCRIPT } })
  const running = spec.start(['watch', 'watch.test.ts', '--record'], { env: standIn.env })
  await running.waitFor(/^(?=[^]*1 cassette changed)[^]*Waiting for file changes/)
  const recordedHash = spec.hashCassette('watched')
  spec.write('watch.test.ts', spec.read('watch.test.ts').replace('Inspect A', 'Inspect B'))
  await running.waitFor('the task differs from the recording')
  running.child.kill()
  await running.finished
  expect(standIn.requests).toHaveLength(2)
  expect(running.output.match(/RERUN/g)).toHaveLength(1)
  expect(spec.hashCassette('watched')).toBe(recordedHash)
})
