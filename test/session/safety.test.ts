import { readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { PNG } from 'pngjs'
import { expect } from 'vitest'
import { copyFixtureSpec, type FixtureSpec } from '../support/fixture-spec.ts'
import { createLazy, createScenarioBatch } from '../support/scenarios.ts'
import { createBashCall, createTypeCall, filterByPrompt, SCREENSHOT } from '../support/stand-in-scripts.ts'

const RECORD_ENV = { PASSWORD: 'hunter2-Zebra', USER_NAME: 'Ann' }
const REPLAY_ENV = {
  PASSWORD: 'a-much-longer-Walrus-99',
  USER_NAME: 'Bartholomew Jones',
  DENY_SECOND_STEP: '1',
}
const MASK_COLOR = '4b3f72'
const PRESS_RETURN = { action: 'key', text: 'Return' }

function createScripts(spec: FixtureSpec) {
  const touchCalls = ['first', 'second', 'third'].map((name) =>
    createBashCall(`: ${name}; touch ${spec.path(`out/${name}`)}`),
  )
  return {
    'sign in': [[SCREENSHOT], [createTypeCall('{{password}}'), SCREENSHOT], [PRESS_RETURN, SCREENSHOT]],
    drag: [
      [
        createTypeCall('{{password}}'),
        { action: 'left_click_drag', start_coordinate: [300, 96], coordinate: [330, 200] },
      ],
      [{ action: 'key', text: 'ctrl+a' }, SCREENSHOT],
    ],
    greet: [[SCREENSHOT], [createTypeCall('{{name}}'), SCREENSHOT], [PRESS_RETURN, SCREENSHOT]],
    'read the key': [[createBashCall('cat key')]],
    'create three files': [{ text: 'Touching.', calls: touchCalls }],
    'press Return': [[SCREENSHOT], [PRESS_RETURN]],
  }
}

const testScenario = createScenarioBatch(async (names) => {
  const spec = copyFixtureSpec('safety', 'safety.test.js')
  spec.write('out/.keep', '')
  const recording = await spec.runWithStandIn(names, ['--record'], createScripts(spec), RECORD_ENV)
  const getReplay = createLazy(() => {
    spec.remove('out')
    spec.write('out/.keep', '')
    return spec.runTests(names, [], REPLAY_ENV)
  })
  return { ...recording, spec, getReplay }
})

/** Returns the names of the output and cassette files that contain `text`. */
function findFilesContaining(spec: FixtureSpec, text: string): string[] {
  return ['.cua', '__cassettes__']
    .flatMap((directory) => readdirSync(spec.path(directory), { recursive: true, withFileTypes: true }))
    .filter((entry) => entry.isFile() && readFileSync(join(entry.parentPath, entry.name)).includes(text))
    .map((entry) => entry.name)
}

/** Decodes the images in the last request of the task that contains `substring`. */
function decodeSentImages(requests, substring: string) {
  const matches = JSON.stringify(filterByPrompt(requests, substring).at(-1)).matchAll(/"data":"([^"]+)"/g)
  return Array.from(matches, ([, data]) => PNG.sync.read(Buffer.from(data, 'base64')))
}

const VARIABLE_SCENARIOS = ['typed secret', 'moved window', 'plain variable', 'tool output']

testScenario(
  'a secret reaches the app, and no request, file or message',
  [...VARIABLE_SCENARIOS, 'app output'],
  ({ tests, output, requests, spec }) => {
    for (const name of VARIABLE_SCENARIOS)
      expect(tests[name], name).toMatchObject({ state: 'passed', errors: [] })
    expect(tests['app output'].errors[0]).toContain('bad key [secret]')
    expect(output + JSON.stringify(requests)).not.toContain(RECORD_ENV.PASSWORD)
    expect(findFilesContaining(spec, '{{password}}')).toContain('actions.jsonl')
    expect(findFilesContaining(spec, RECORD_ENV.PASSWORD)).toEqual([])
  },
)

testScenario(
  'a screenshot has a mask over a visible secret, and none once the field is empty',
  'typed secret',
  ({ requests }) => {
    const [before, typed, after] = decodeSentImages(requests, 'sign in').map(({ data }) => data)
    const changedColors = new Set<string>()
    for (let offset = 0; offset < typed.length; offset += 4)
      if (typed.readUInt32BE(offset) !== before.readUInt32BE(offset))
        changedColors.add(typed.toString('hex', offset, offset + 3))
    expect([...changedColors]).toEqual([MASK_COLOR])
    expect(after.equals(before)).toBe(true)
  },
)

testScenario(
  'a secret stays masked when its window has moved and it is selected',
  'moved window',
  ({ requests }) => {
    const [{ data, width }] = decodeSentImages(requests, 'drag')
    const fieldColors = new Set<string>()
    for (let y = 243; y < 260; y++)
      for (let x = 200; x < 500; x++)
        fieldColors.add(data.toString('hex', (y * width + x) * 4, (y * width + x) * 4 + 3))
    expect([...fieldColors]).toEqual([MASK_COLOR])
  },
)

testScenario('an unset secret fails the test before any request', 'unset secret', ({ tests, requests }) => {
  expect(tests['unset secret'].errors[0]).toMatch(/secret for \{\{token\}\} is not set/)
  expect(filterByPrompt(requests, 'use the unset')).toEqual([])
})

testScenario("an approver receives each step with Claude's text and a screenshot", 'approver', ({ spec }) => {
  expect(spec.read('approvals.log')).toMatch(/^(bash .*\|Touching\.\|PNG\n){3}$/)
})

testScenario('askBeforeRisky denies a risky step when there is no terminal', 'no terminal', ({ tests }) => {
  expect(tests['no terminal'].errors[0]).toMatch(/Step 2, key "Return", was not approved/)
})

testScenario(
  'replay accepts other variable values, and stores no secret',
  VARIABLE_SCENARIOS,
  async ({ spec, getReplay }) => {
    const { tests, output } = await getReplay()
    for (const name of VARIABLE_SCENARIOS)
      expect(tests[name], name).toMatchObject({ state: 'passed', errors: [] })
    expect(output).not.toContain(REPLAY_ENV.PASSWORD)
    expect(findFilesContaining(spec, REPLAY_ENV.PASSWORD)).toEqual([])
  },
)

testScenario(
  'replay stops and fails at a denied step, even if the test catches the error',
  'approver',
  async ({ spec, getReplay }) => {
    const { tests } = await getReplay()
    expect(tests.approver.errors[0]).toMatch(/Step 2, .*was not approved/)
    expect(readdirSync(spec.path('out')).toSorted()).toEqual(['.keep', 'first'])
  },
)
