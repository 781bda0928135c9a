import { readFileSync } from 'node:fs'
import { PNG } from 'pngjs'
import { expect } from 'vitest'
import { copyFixtureSpec } from '../../support/fixture-spec.ts'
import { clickSave } from '../../support/pad.ts'
import { createScenarioBatch } from '../../support/scenarios.ts'
import {
  createBashCall,
  createClickCall,
  filterByPrompt,
  SCREENSHOT,
} from '../../support/stand-in-scripts.ts'

const SCRIPTS = {
  'Use all': [
    [createBashCall('cat ~/note'), createClickCall(9000, 1), SCREENSHOT],
    [clickSave, SCREENSHOT, { action: 'zoom', region: [0, 0, 400, 200] }],
  ],
  Save: [[SCREENSHOT], [clickSave, SCREENSHOT]],
  'Click at once': [[clickSave]],
  Inspect: ['Seen.'],
}
const PERFORM_AGENTS = ['perform', 'last action']
const ALL_AGENTS = [...PERFORM_AGENTS, 'direct input']
const RECORDED_DESKTOP = { DESKTOP: 'recorded', PATH: '/nowhere' }

const testScenario = createScenarioBatch(async (names) => {
  const spec = copyFixtureSpec('pad-scenarios', 'custom-agent.test.ts')
  const { code, output, requests } = await spec.runWithStandIn(names, ['--record'], SCRIPTS)
  expect(code, output).toBe(0)
  return { spec, requests }
})

testScenario('a screenshot from desktop.perform is stored once, as its frame', 'perform', ({ spec }) => {
  const sentImages = spec
    .readCassette('perform')
    .data.entries.flatMap((entry) => Object.values(entry.sent ?? {}))
  expect(sentImages.map(({ steps, patches }) => [steps, patches])).toEqual([
    [[5], undefined],
    [[6], undefined],
  ])
})

testScenario(
  "a secret is masked in a custom agent's screenshot before it is sent",
  'secret',
  ({ spec, requests }) => {
    const { source } = filterByPrompt(requests, 'Inspect').at(-1).messages[0].content[1]
    const [sent, raw, masked] = [
      Buffer.from(source.data, 'base64'),
      ...['raw.png', 'masked.png'].map((name) => readFileSync(spec.path(name))),
    ].map((bytes) => PNG.sync.read(bytes).data)
    const textOffset = 4 * (1280 * 56 + 40)
    expect(sent.equals(raw)).toBe(false)
    expect(sent.subarray(textOffset, textOffset + 80)).toEqual(masked.subarray(textOffset, textOffset + 80))
  },
)

testScenario(
  "replay delays a custom agent's replies for a slow app, and allows an early screenshot",
  ALL_AGENTS,
  async ({ spec }) => {
    const { code, output } = await spec.runTests(ALL_AGENTS, [], { PAD_MODE: 'lag' })
    expect(code, output).toBe(0)
  },
)

testScenario(
  "replay delays a custom agent's first reply until a new app handles input",
  'immediate click',
  async ({ spec }) => {
    const { code, output } = await spec.runTests(['immediate click'], [], { PAD_MODE: 'slow-start' })
    expect(code, output).toBe(0)
  },
)

testScenario(
  'a wrong digit fails every kind of custom agent, also after its last action',
  ALL_AGENTS,
  async ({ spec }) => {
    const { tests, output } = await spec.runTests(ALL_AGENTS, [], {
      PAD_MODE: 'digit',
      MATCH_TIMEOUT_MS: '1500',
    })
    expect(tests.perform.errors[0] ?? '', output).toMatch(/^the screen differs from the recording at step 6/)
    for (const name of ['last action', 'direct input'])
      expect(tests[name].errors[0]).toMatch(/^the screen differs from the recording at the end of the run/)
  },
)

testScenario(
  'a custom agent replays on a recorded desktop with no program on PATH',
  PERFORM_AGENTS,
  async ({ spec }) => {
    const { code, output } = await spec.runTests(PERFORM_AGENTS, [], RECORDED_DESKTOP)
    expect(code, output).toBe(0)
    expect(output).toContain('2 tests ran on recorded screens, which tests the agent and not the app')
  },
)

testScenario(
  'a recorded desktop fails a custom agent that performs other calls',
  'perform',
  async ({ spec }) => {
    const { tests } = await spec.runTests(['perform'], [], { ...RECORDED_DESKTOP, REVERSE_CALLS: '1' })
    expect(tests.perform.errors[0]).toMatch(/^the test asks for screenshot, where the recording has bash/)
  },
)
