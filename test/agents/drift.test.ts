import { expect } from 'vitest'
import type { Turn } from '../../src/stand-in/index.ts'
import { readReport } from '../support/report.ts'
import { CLICK_NAME, CLICK_SAVE, copyFormSpec, FILL_SCRIPT, TYPE_NAME } from '../support/form.ts'
import { createScenarioBatch } from '../support/scenarios.ts'
import { createAnswerTurn, createClickCall, SCREENSHOT } from '../support/stand-in-scripts.ts'

const RECORDED_SCRIPTS = {
  'Fill the form': FILL_SCRIPT,
  Claim: [createAnswerTurn(true)],
  Question: [createAnswerTurn({ fields: 'two' }), createAnswerTurn({ fields: 2 })],
  'Pick one': [[{ tool: 'pick', input: { item: 1 } }]],
}
const RECORDED_NAMES = ['task', 'questions', 'custom agent']

const testScenario = createScenarioBatch(async (names) => {
  const spec = copyFormSpec('drift.test.ts')
  await spec.recordTests(names, RECORDED_SCRIPTS)
  spec.remove('test-body-ran')
  return spec
})

async function runDrift(spec, names: string[], scripts: Record<string, Turn[]>, args: string[] = []) {
  const result = await spec.runWithStandIn(names, ['--drift', ...args], { ...RECORDED_SCRIPTS, ...scripts })
  expect(result.refusals).toEqual([])
  const report = readReport(spec.path('.cua/report/index.html'))
  const getRows = (name: string) => report.tests.find((reported) => reported.name === name).trace.drift.rows
  return { ...result, getRows }
}

testScenario(
  '--drift accepts other text, batches and points on the same controls, and runs no test body',
  RECORDED_NAMES,
  async (spec) => {
    const originalHash = spec.hashCassette('task')
    const { code, output, requests } = await runDrift(spec, [...RECORDED_NAMES, 'no cassette'], {
      'Fill the form': [
        { text: 'First the name.', calls: [SCREENSHOT, createClickCall(280, 52)] },
        [createClickCall(30, 140)],
        'All done.',
      ],
      Claim: [createAnswerTurn(true, 'Plainly.')],
      Question: [createAnswerTurn({ fields: 2 }), createAnswerTurn({ fields: 2 })],
    })
    expect(code, output).toBe(0)
    expect(output).toMatch(/the model agrees with 7 of 7 recorded turns; 7 requests, [\d,]+ tokens, \$0\.\d+/)
    expect(output).toContain('1 test had no cassette')
    expect(JSON.stringify(requests.map(({ messages }) => messages))).not.toContain('"thinking"')
    expect(spec.exists('test-body-ran')).toBe(false)
    expect(spec.hashCassette('task')).toBe(originalHash)
  },
)

testScenario(
  '--drift fails where the model acts differently, and names both completions',
  RECORDED_NAMES,
  async (spec) => {
    const clickDelete = createClickCall(190, 148)
    const { code, tests, getRows } = await runDrift(spec, RECORDED_NAMES, {
      'Fill the form': [
        [CLICK_NAME, TYPE_NAME, CLICK_SAVE],
        [clickDelete],
        [SCREENSHOT],
        [SCREENSHOT],
        [SCREENSHOT],
      ],
      Claim: [createAnswerTurn(false)],
      'Pick one': [[{ tool: 'pick', input: { item: 2 } }]],
    })
    expect(code).toBe(1)
    expect(RECORDED_NAMES.map((name) => getRows(name).map(({ agrees }) => agrees))).toEqual([
      [true, false, false],
      [false, true, true],
      [false],
    ])
    const { recorded, live } = getRows('task')[1]
    expect(recorded).toBe(spec.readCassette('task').recording().completions[1].id)
    expect(tests.task.errors[0]).toContain(
      `Recorded  left_click at (70, 148), screenshot (completion ${recorded})`,
    )
    expect(tests.task.errors[0]).toContain(`Live      left_click at (190, 148) (completion ${live})`)
  },
)

testScenario("--drift --model sends the history in that model's tool version", 'task', async (spec) => {
  const { code, output, requests } = await runDrift(spec, ['task'], {}, ['--model', 'claude-sonnet-4-5'])
  expect(code, output).toBe(0)
  expect(requests.at(-1)).toMatchObject({
    model: 'claude-sonnet-4-5',
    tools: [{ type: 'computer_20250124' }, { name: 'task_complete' }, { name: 'give_up' }],
  })
  expect(requests.at(-1).messages[3].content[0]).toMatchObject({ name: 'computer', input: CLICK_SAVE })
})
