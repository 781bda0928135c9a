import { expect, test } from 'vitest'
import type { Turn } from '../../src/stand-in/index.ts'
import { CHANGED, CLICK_NAME, copyFormSpec, FILL_SCRIPT, TYPE_NAME } from '../support/form.ts'
import { createLazy, createScenarioBatch } from '../support/scenarios.ts'
import {
  createAnswerTurn,
  createClickCall,
  filterByPrompt,
  getPromptText,
  SCREENSHOT,
} from '../support/stand-in-scripts.ts'

const SCRIPTS = {
  'the form': FILL_SCRIPT,
  'the new form': FILL_SCRIPT,
  'Claim: The form': [createAnswerTurn(true)],
  'Claim: The version': [createAnswerTurn(true)],
  'Get the version': [[{ tool: 'version', input: {} }], 'Known.'],
}

const getFillRecording = createLazy(async () => {
  const spec = copyFormSpec('heal.test.ts')
  await spec.recordTests(['unchanged'], SCRIPTS)
  return { directory: spec.getCassetteDirectory('unchanged'), hash: spec.hashCassette('unchanged') }
})

/** Runs `--heal`. The stand-in serves `handoverScript` to each conversation that resumes a task. */
function healTests(spec, names: string[], handoverScript: Turn[], env = {}) {
  const scripts = { ...SCRIPTS, 'Go on from there, and': handoverScript }
  return spec.runWithStandIn(names, ['--heal'], scripts, { ...CHANGED, ...env })
}

/** Heals the test `name` from the shared recording, in a run of its own, whose exit code is that test's. */
async function healFillTest(name: string, handoverScript: Turn[], env = {}) {
  const spec = copyFormSpec('heal.test.ts')
  const { directory, hash } = await getFillRecording()
  spec.installCassette(directory, [name])
  const result = await healTests(spec, [name], handoverScript, env)
  expect(result.tests[name].state, result.output).toBe('passed')
  return { ...result, spec, originalHash: hash }
}

const testScenario = createScenarioBatch(async (names) => {
  const spec = copyFormSpec('heal.test.ts')
  await spec.recordTests(
    names.filter((name) => ['several calls', 'tool result'].includes(name)),
    SCRIPTS,
  )
  if (names.includes('renamed')) spec.installCassette((await getFillRecording()).directory, ['renamed'])
  const giveUp = [{ tool: 'give_up', input: { reason: 'There is no Save button.' } }]
  const chooseReply = (request) => (getPromptText(request).startsWith('Fill the form') ? giveUp : 'Done.')
  return { ...(await healTests(spec, names, [chooseReply])), spec }
})

test('--heal sends no request, changes nothing and passes under CI if the cassette replays', async () => {
  const { code, requests, spec, originalHash } = await healFillTest('unchanged', [], { CI: '1' })
  expect(requests).toEqual([])
  expect(spec.hashCassette('unchanged')).toBe(originalHash)
  expect(code).toBe(0)
})

test('--heal sends one request, with the completed steps, for a change after the last input, and fails under CI', async () => {
  const { code, output, requests } = await healFillTest('banner', ['Saved.'], { CI: '1' })
  expect(requests).toMatchObject([{ messages: [{ content: [{ type: 'text' }, { type: 'image' }] }] }])
  expect(getPromptText(requests[0])).toContain(
    '1. left_click at (200, 58)\n2. type "Ada"\n3. left_click at (70, 148)',
  )
  expect(getPromptText(requests[0])).toContain('- "Saved" became "All saved"')
  expect(output).toMatch(/healed +\S+banner: 4 steps, new from .*, 1 request, \$0\.\d+/)
  expect(code).toBe(1)
})

test('--heal skips a recorded click whose screen has changed, and does not heal the result again', async () => {
  const handoverScript = [[CLICK_NAME, TYPE_NAME, createClickCall(310, 148), SCREENSHOT], 'Saved.']
  const { code, spec } = await healFillTest('moved', handoverScript)
  expect(code).toBe(0)
  expect(spec.readEvents('moved')).toBe('save Ada|\n')
  const entryTypes = spec.readCassette('moved').data.entries.map(({ type }) => type)
  expect(entryTypes.slice(0, 3)).toEqual(['run', 'completion', 'handover'])

  const healedHash = spec.hashCassette('moved')
  const secondRun = await healTests(spec, ['moved'], [])
  expect(secondRun.code, secondRun.output).toBe(0)
  expect(secondRun.requests).toEqual([])
  expect(spec.hashCassette('moved')).toBe(healedHash)
})

testScenario('--heal records a test that has no cassette', 'no cassette', ({ tests, requests }) => {
  expect(tests['no cassette']).toMatchObject({ state: 'passed', errors: [] })
  expect(filterByPrompt(requests, 'Fill the new form')).toHaveLength(FILL_SCRIPT.length)
})

testScenario('--heal keeps the old cassette if Claude gives up', 'renamed', async ({ tests, spec }) => {
  expect(tests.renamed.errors[0]).toContain('There is no Save button.')
  expect(spec.hashCassette('renamed')).toBe((await getFillRecording()).hash)
})

testScenario(
  '--heal repeats only the agent.check whose screen has changed',
  'several calls',
  ({ tests, requests }) => {
    expect(tests['several calls']).toMatchObject({ state: 'passed', errors: [] })
    const headlines = requests.map((request) => getPromptText(request).split('\n')[0])
    expect(headlines.filter((line) => /^(Complete the|Claim: The) form/.test(line))).toEqual([
      'Complete the form',
      'Claim: The form is saved',
    ])
  },
)

testScenario(
  "--heal sends a tool's new result without a second call, and resumes replay after the task",
  'tool result',
  ({ tests, requests }) => {
    expect(tests['tool result']).toMatchObject({ state: 'passed', errors: [] })
    expect(filterByPrompt(requests, 'he version').map(getPromptText)).toEqual([
      expect.stringContaining('1. version, which gave "two"'),
    ])
  },
)
