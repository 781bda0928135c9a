import { expect, test } from 'vitest'
import { startStandIn } from '../../../src/stand-in/index.ts'
import { copyFixtureSpec } from '../../support/fixture-spec.ts'
import { createScenarioBatch } from '../../support/scenarios.ts'
import {
  createBashCall,
  createClickCall,
  filterByPrompt,
  SCREENSHOT,
} from '../../support/stand-in-scripts.ts'

const createEditorCall = (input: object) => ({ tool: 'str_replace_based_edit_tool', input })

const SCRIPTS = {
  'get the cursor': [[SCREENSHOT, { action: 'cursor_position' }]],
  'edit the list': [
    [createEditorCall({ command: 'view', path: '/home/user/list.txt' })],
    [
      createEditorCall({
        command: 'insert',
        path: '/home/user/list.txt',
        insert_line: 1,
        insert_text: 'eggs',
      }),
    ],
    [createBashCall('cp list.txt copy.txt; pwd')],
  ],
  'count the stock': [[{ tool: 'stock', input: {} }]],
  'print the time': [[createBashCall('date +%s%N')]],
  'click the corners': [[SCREENSHOT], [0, 1124].flatMap((y) => [0, 1999].map((x) => createClickCall(x, y)))],
  'loop until': Array.from({ length: 20 }, () => [{ action: 'cursor_position' }]),
  'many images': [
    (request) =>
      JSON.stringify(request).includes('The screen is now as shown')
        ? 'Finished.'
        : Array(60).fill(SCREENSHOT),
    Array(60).fill(SCREENSHOT),
  ],
}
const PASSED = { state: 'passed', errors: [] }

/** Records the scenarios, and then replays them with changed results from the editor and the custom tool. */
const testTool = createScenarioBatch(async (names) => {
  const spec = copyFixtureSpec('tools-and-models', 'tools.test.js')
  await using customApi = await startStandIn({ scripts: SCRIPTS })
  const { tests, requests, refusals } = await spec.runWithStandIn(names, ['--record'], SCRIPTS, {
    CUSTOM_BASE_URL: customApi.url,
  })
  expect(refusals).toEqual([])
  const { tests: replayed } = await spec.runTests(names, [], { TOOL_SUFFIX: '7' })
  const expectBothRunsToPass = (name: string) =>
    expect([tests[name], replayed[name]]).toMatchObject([PASSED, PASSED])
  return {
    spec,
    recorded: tests,
    replayed,
    requests,
    customRequests: customApi.requests,
    expectBothRunsToPass,
  }
})

for (const [model, toolVersion] of [
  ['claude-sonnet-5-6', 'computer_toolset_20260801'],
  ['claude-opus-4-7', 'computer_20251124'],
  ['claude-haiku-4-5', 'computer_20250124'],
]) {
  testTool(
    `${model} records and replays with ${toolVersion}`,
    model,
    ({ requests, expectBothRunsToPass }) => {
      expectBothRunsToPass(model)
      expect(filterByPrompt(requests, `with ${model}`)[0].tools[0].type).toBe(toolVersion)
    },
  )
}

testTool("the toolVersion option overrides the model's tool version", 'version override', (result) => {
  result.expectBothRunsToPass('version override')
  expect(filterByPrompt(result.requests, 'with an override')[0].tools[0].type).toBe('computer_20251124')
})

testTool('a retired model gets computer_20241022 and its beta header', 'retired model', (result) => {
  result.expectBothRunsToPass('retired model')
  expect(JSON.parse(result.spec.read('retired.json'))).toEqual([
    'computer_20241022',
    { 'anthropic-beta': 'computer-use-2024-10-22' },
  ])
})

testTool('the client option receives all requests of its test', 'custom client', (result) => {
  result.expectBothRunsToPass('custom client')
  expect(result.customRequests).toHaveLength(2)
  expect(filterByPrompt(result.requests, 'with a custom client')).toEqual([])
})

for (const [name, title] of [
  ['normalized output', 'a tool result that varies replays with the normalize option'],
  ['undeclared tool', 'a call of an undeclared tool returns an error to Claude'],
  ['scaled screen', 'clicks reach the corners of a 4K screen at scale 2'],
])
  testTool(title, name, ({ expectBothRunsToPass }) => expectBothRunsToPass(name))

for (const [name, subject, changedResult] of [
  ['files', 'bash and the editor', 'milk7'],
  ['custom tool', 'a custom tool', 'left: 37'],
]) {
  testTool(`replay runs ${subject} again, and fails on a changed result`, name, ({ recorded, replayed }) => {
    expect(recorded[name]).toMatchObject(PASSED)
    expect(replayed[name].errors).toEqual([expect.stringContaining(changedResult)])
  })
}

testTool(
  'on a recorded desktop, tool results come from the cassette',
  'normalized output',
  async ({ spec }) => {
    const PLUGIN_OPTIONS = JSON.stringify({ desktop: 'recorded' })
    const { tests } = await spec.runTests(['normalized output'], [], { PLUGIN_OPTIONS, PATH: '/nowhere' })
    expect(tests['normalized output']).toMatchObject(PASSED)
    expect(spec.exists('tools')).toBe(false)
  },
)

const testLimit = createScenarioBatch((names) =>
  copyFixtureSpec('tools-and-models', 'limits.test.js').runWithStandIn(names, ['--record'], SCRIPTS),
)

testLimit('maxSteps stops an endless task', 'loop until maxSteps', ({ tests }) => {
  expect(tests['loop until maxSteps'].errors[0]).toMatch(/after 3 steps \(maxSteps\)/)
})

testLimit('maxCost stops an endless task', 'loop until maxCost', ({ tests, requests }) => {
  expect(tests['loop until maxCost'].errors[0]).toMatch(/maxCost is \$0.0010/)
  expect(filterByPrompt(requests, 'until maxCost')).toHaveLength(1)
})

testLimit(
  "a long task stays within the API's image limit",
  'many images',
  ({ tests, requests, refusals }) => {
    expect(tests['many images']).toMatchObject(PASSED)
    expect(filterByPrompt(requests, 'many images')).toHaveLength(3)
    expect(refusals).toEqual([])
  },
)

test('maxTotalCost stops the run, at the configured prices', async () => {
  const model = 'claude-sonnet-5-6'
  const prices = { [model]: { input: 0, cacheWrite: 0, cacheRead: 0, output: 1e6 } }
  const PLUGIN_OPTIONS = JSON.stringify({ maxCost: 1000, maxTotalCost: 1, prices })
  const spec = copyFixtureSpec('tools-and-models', 'tools.test.js')
  const { tests } = await spec.runWithStandIn([model], ['--record'], SCRIPTS, { PLUGIN_OPTIONS })
  expect(tests[model].errors[0]).toMatch(/maxTotalCost is \$1\.00/)
})
