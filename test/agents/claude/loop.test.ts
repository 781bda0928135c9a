import { expect } from 'vitest'
import { getBlocks } from '../../../src/stand-in/index.ts'
import { copyFixtureSpec } from '../../support/fixture-spec.ts'
import { clickField } from '../../support/pad.ts'
import { createScenarioBatch } from '../../support/scenarios.ts'
import { SCREENSHOT } from '../../support/stand-in-scripts.ts'

const POINT = [300, 190]
/** One script for each task of the fixture's loop.test.ts. The first five cover all 17 actions. */
const SCRIPTS = {
  'modified clicks': [
    ['left_click', 'right_click', 'middle_click'].map((action) => ({
      action,
      coordinate: POINT,
      text: 'ctrl',
    })),
  ],
  'repeated clicks': [
    [
      { action: 'double_click', coordinate: POINT },
      { action: 'triple_click', coordinate: null },
      { action: 'scroll', scroll_direction: 'down', scroll_amount: 2 },
    ],
  ],
  'button steps': [
    [
      { action: 'mouse_move', coordinate: POINT },
      { action: 'left_mouse_down' },
      { action: 'left_mouse_up' },
      { action: 'cursor_position' },
    ],
  ],
  drag: [
    [
      { action: 'left_click_drag', start_coordinate: POINT, coordinate: [350, 200] },
      { action: 'wait', duration: 0.1 },
      SCREENSHOT,
      { action: 'zoom', region: [0, 0, 200, 100] },
    ],
  ],
  keys: [
    [
      { action: 'type', text: 'é\n' },
      { action: 'key', text: 'ESC', repeat: 2 },
      { action: 'hold_key', text: 'shift', duration: 0.1 },
    ],
  ],
  'malformed calls': [
    [{ action: 'left_click', coordinate: 'here' }, clickField],
    [{ action: 'left_click', coordinate: [5000, 10] }],
    [{ action: 'key', text: 'ctrl+banana' }],
    [{ action: 'wait', duration: 9999 }],
    {
      raw: [{ type: 'tool_use', id: 'toolu_malformed', name: 'computer', input: { actions: '[]' } }],
      stop_reason: 'tool_use',
    },
  ],
  pause_turn: [{ text: 'Wait', stop_reason: 'pause_turn' }, 'Resumed.'],
  stop_sequence: [{ text: 'Enough.', stop_reason: 'stop_sequence' }],
  refusal: [
    {
      stop_reason: 'refusal',
      stop_details: { type: 'refusal', category: 'cyber', explanation: 'Not that.' },
    },
  ],
  max_tokens: [{ calls: [clickField], stop_reason: 'max_tokens' }],
  'unknown stop reason': [{ calls: [clickField], stop_reason: 'schema_enforcement_failed' }],
  give_up: [[{ tool: 'give_up', input: { reason: 'There is no Print button.\u001b[2J' } }]],
  'endless loop': Array(9).fill([SCREENSHOT]),
  'status 400': [{ error: { status: 400, message: 'No such thing' } }],
  'status 401': [{ error: { status: 401 } }],
  'status 429': [{ error: { status: 429 } }],
  'transient 429': [
    { error: { status: 429, headers: { 'retry-after': '1' }, times: 1 }, text: 'Recovered.' },
  ],
  'status 529': [{ error: { status: 529 } }],
  'transient 529': [{ error: { status: 529, midStream: true, times: 1 }, text: 'Recovered.' }],
  'stalled stream': [{ stall: true, text: 'Never' }],
  'truncated stream': [{ cut: true, text: 'Never' }],
  'transient truncation': [{ cut: 1, text: 'Recovered.' }],
}

const testScenario = createScenarioBatch(async (tasks) => {
  const spec = copyFixtureSpec('pad-scenarios', 'loop.test.ts')
  const { tests, requests } = await spec.runWithStandIn(tasks, ['--record', '--maxConcurrency=8'], SCRIPTS)
  const getToolResults = (task: string) =>
    requests
      .findLast(({ messages }) => getBlocks(messages[0].content)[0].text === task)
      .messages.flatMap(({ content }) => getBlocks(content))
      .filter(({ type }) => type === 'tool_result')
  return { spec, tests, getToolResults }
})

const formatClickEvents = (button, state = 0) => `press ${button} 300 190 ${state},release ${button} 300 190`

for (const [task, expectedEvents] of [
  [
    'modified clicks',
    [1, 3, 2].map((button) => `key Control_L,${formatClickEvents(button, 4)},up Control_L`).join(','),
  ],
  ['repeated clicks', [1, 1, 1, 1, 1, 5, 5].map((button) => formatClickEvents(button)).join(',')],
  ['button steps', formatClickEvents(1)],
  ['drag', 'press 1 300 190 0,release 1 350 200'],
  [
    'keys',
    'key eacute,up eacute,key Return,up Return,key Escape,up Escape,key Escape,up Escape,key Shift_L,up Shift_L',
  ],
  ['malformed calls', ''],
]) {
  testScenario(
    `the app receives exactly the expected events for ${task}, in replay too`,
    task,
    ({ tests, spec }) => {
      expect(tests[task]).toMatchObject({ state: 'passed', errors: [] })
      expect(spec.read(`${task}.events`)).toBe(expectedEvents)
    },
  )
}

testScenario("cursor_position returns the pointer's coordinates", 'button steps', ({ getToolResults }) => {
  expect(getToolResults('button steps').at(-1).content).toEqual([{ type: 'text', text: 'X=300,Y=190' }])
})

testScenario('screenshot and zoom return images of the expected sizes', 'drag', ({ getToolResults }) => {
  const images = getToolResults('drag')
    .slice(2)
    .map(({ content }) => Buffer.from(content[0].source.data, 'base64'))
  expect(images.map((png) => [png.readUInt32BE(16), png.readUInt32BE(20)])).toEqual([
    [1280, 800],
    [800, 400],
  ])
})

testScenario(
  'a malformed call returns an error that names its cause, and halts its batch',
  'malformed calls',
  ({ getToolResults }) => {
    const errors = getToolResults('malformed calls')
    expect(errors.map(({ is_error }) => is_error)).toEqual(Array(6).fill(true))
    expect(errors.map(({ content }) => content[0].text)).toEqual([
      expect.stringContaining('Invalid "coordinate" for left_click'),
      'Not executed: an earlier computer action in this turn failed.',
      '(5000, 10) is outside the screen, which is 1280x800.',
      expect.stringContaining('banana'),
      expect.stringContaining('Invalid "duration" for wait'),
      expect.any(String),
    ])
    expect(errors.at(-1)).not.toHaveProperty('toolset_name')
  },
)

for (const [task, expectedText] of [
  ['pause_turn', 'Resumed.'],
  ['stop_sequence', 'Enough.'],
  ['transient 429', 'Recovered.'],
  ['transient 529', 'Recovered.'],
  ['transient truncation', 'Recovered.'],
]) {
  testScenario(`agent.run completes after a ${task}`, task, ({ tests, spec }) => {
    expect(tests[task]).toMatchObject({ state: 'passed', errors: [] })
    expect(spec.exists(spec.getCassettePath(task))).toBe(true)
    expect(JSON.parse(spec.read(`${task}.json`))).toMatchObject({ text: expectedText, steps: [] })
  })
}

for (const [task, expectedError] of [
  ['refusal', /^Claude refused the task: cyber: Not that\./],
  ['max_tokens', /was cut off \(max_tokens, completion msg_/],
  ['unknown stop reason', /schema_enforcement_failed/],
  ['give_up', /^Claude could not do the task: There is no Print button\.\\u001b\[2J$/],
  ['endless loop', /not finished after 8 steps \(maxSteps\)/],
  ['status 400', /^The API answered 400 \(invalid_request_error: No such thing\)/],
  ['status 401', /^The API answered 401[^]*ANTHROPIC_API_KEY/],
  ['status 429', /^The API answered 429[^]*spend cap/],
  ['status 529', /^The API answered 529[^]*later/],
  ['stalled stream', /^The API was silent for 3\.0 s/],
  ['truncated stream', /^The API's reply was cut short, 3 times/],
] as const) {
  testScenario(
    `agent.run fails with one error, no input and no cassette on: ${task}`,
    task,
    ({ tests, spec }) => {
      expect(tests[task].errors).toEqual([expect.stringMatching(expectedError)])
      expect(spec.read(`${task}.events`)).toBe('')
      expect(spec.exists(spec.getCassettePath(task))).toBe(false)
    },
  )
}
