import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect } from 'vitest'
import { readReport } from '../support/report.ts'
import { CHANGED, copyFormSpec, FILL_SCRIPT } from '../support/form.ts'
import { createScenarioBatch } from '../support/scenarios.ts'
import { createAnswerTurn } from '../support/stand-in-scripts.ts'

const SCRIPTS = {
  'Fill the form': FILL_SCRIPT,
  Claim: [createAnswerTurn(true)],
  'Get the version': [[{ tool: 'version', input: {} }], 'Known.'],
}

/** Returns the scenario whose recording `name` starts from. */
function getRecordingName(name: string): string {
  if (name === 'tool error') return 'tool text'
  return ['check', 'screens', 'tool text'].includes(name) ? name : 'unchanged'
}

const testScenario = createScenarioBatch(async (names) => {
  const [original, spec] = [copyFormSpec('accept.test.ts'), copyFormSpec('accept.test.ts')]
  const recordedNames = names.filter((name) => name !== 'no cassette')
  await original.recordTests(recordedNames.map(getRecordingName), SCRIPTS)
  for (const name of recordedNames)
    spec.installCassette(original.getCassetteDirectory(getRecordingName(name)), [name])
  if (names.includes('conflict')) {
    const text = spec.readCassetteText('conflict')
    const conflictedText = text.replace(/^.*"recordedAt".*$/m, '<<<<<<< HEAD\n$&\n=======\n$&\n>>>>>>> other')
    writeFileSync(join(spec.getCassetteDirectory('conflict'), 'cassette.json'), conflictedText)
  }
  const result = await spec.runWithStandIn(names, ['--accept'], SCRIPTS, CHANGED)
  return {
    ...result,
    original,
    spec,
    report: readReport(spec.path('.cua/report/index.html')),
    isCassetteUnchanged: (name: string) =>
      spec.hashCassette(name) === original.hashCassette(getRecordingName(name)),
  }
})

testScenario(
  '--accept sends no request, and leaves no pending recording',
  ['moved', 'check', 'no cassette'],
  ({ requests, spec }) => {
    expect(requests).toEqual([])
    expect(spec.listPendingRecordings()).toEqual([])
  },
)

testScenario('--accept does not modify a cassette that still replays', 'unchanged', (result) => {
  expect(result.tests.unchanged.state).toBe('passed')
  expect(result.isCassetteUnchanged('unchanged')).toBe(true)
})

for (const [name, change] of [
  ['colour', 'a new colour scheme'],
  ['moved', 'a moved button'],
  ['swapped', 'two swapped buttons'],
  ['restyled', 'a moved button in another font'],
  ['conflict', 'a merge conflict'],
  ['rows', 'reordered fields'],
  ['banner', 'a new status text'],
  ['screens', 'a renamed toMatchScreen'],
  ['tool text', 'a new tool result'],
]) {
  testScenario(`--accept updates the cassette for ${change}`, name, ({ tests, output, spec }) => {
    expect(tests[name]).toMatchObject({ state: 'passed', errors: [] })
    expect(output).toContain(`accepted  ${spec.getCassettePath(name)}:`)
  })
}

testScenario(
  '--accept stores a relocated click beside the one that Claude requested',
  'moved',
  ({ spec, output }) => {
    expect(
      spec.readCassette('moved').data.entries.filter((entry) => entry.type === 'step' && entry.moved),
    ).toMatchObject([
      { call: { input: { coordinate: [70, 148] } }, moved: { input: { coordinate: [310, 148] } } },
    ])
    expect(output).toContain('moved: 5 steps, new from step 1, 1 target followed, 0 requests, $0.00')
  },
)

testScenario('--accept adds a new toMatchScreen, and drops a removed one', 'screens', ({ spec }) => {
  expect(spec.readCassette('screens').timeline()).toMatchObject([
    { title: 'toMatchScreen("new")' },
    { title: 'toMatchScreen("kept")' },
  ])
})

testScenario(
  '--accept changes few lines and one image for a new status text',
  'banner',
  ({ spec, original }) => {
    const originalLines = new Set(original.readCassetteText('unchanged').split('\n'))
    const newLines = spec
      .readCassetteText('banner')
      .split('\n')
      .filter((line) => !originalLines.has(line))
    expect(newLines.length).toBeLessThan(8)
    const originalImages = new Set(original.readCassette('unchanged').imageNames())
    expect(new Set(spec.readCassette('banner').imageNames()).difference(originalImages).size).toBe(1)
  },
)

testScenario('the report of --accept has the previous run beside the new one', 'moved', ({ report }) => {
  const { trace } = report.tests.find(({ name }) => name === 'moved')
  expect(trace.previous.steps[3].title).toBe('left_click at (70, 148)')
  expect(trace.recording.steps[3].title).toBe('left_click at (310, 148)')
})

for (const [name, change, expectedError] of [
  ['renamed', 'a renamed button', 'its target is not on the screen exactly once'],
  ['duplicate target', 'a button that appears twice', 'its target is not on the screen exactly once'],
  ['dialog', 'an unexpected dialog', 'a window or a panel came or went'],
  ['stolen focus', 'a field that loses the focus', 'the text did not go where it did'],
]) {
  testScenario(`--accept stops at ${change} before any wrong input, and suggests --heal`, name, (result) => {
    expect(result.tests[name].errors[0]).toContain(expectedError)
    expect(result.tests[name].errors[0]).toContain('--heal')
    expect(result.spec.readEvents(name)).toBe('')
    expect(result.isCassetteUnchanged(name)).toBe(true)
  })
}

for (const [name, cause, expectedError] of [
  ['crash', 'a crash', 'wish exited with code 3'],
  ['failed assertion', 'a failed assertion', 'expected 1 to be 2'],
  ['edited task', 'an edited task', 'the task differs from the recording'],
  ['check', 'an agent.check whose screen changed', 'never carries an answer over'],
  ['tool error', 'a tool that now throws', '(an error) gone'],
]) {
  testScenario(`--accept fails on ${cause}, and keeps the cassette`, name, (result) => {
    expect(result.tests[name].errors[0]).toContain(expectedError)
    expect(result.isCassetteUnchanged(name)).toBe(true)
  })
}

testScenario('an error of --accept names the point that was clicked', 'moved crash', ({ tests }) => {
  expect(tests['moved crash'].errors[0]).toContain('left_click at (310, 148)')
  expect(tests['moved crash'].errors[0]).not.toContain('(70, 148)')
})

testScenario(
  '--accept --recheck asks a changed agent.check with one request',
  'check',
  async ({ original }) => {
    const spec = copyFormSpec('accept.test.ts')
    spec.installCassette(original.getCassetteDirectory('check'), ['check'])
    const { code, output, requests } = await spec.runWithStandIn(
      ['check'],
      ['--accept', '--recheck'],
      SCRIPTS,
      CHANGED,
    )
    expect(code, output).toBe(0)
    expect(requests).toHaveLength(1)
    expect(spec.readCassette('check').data.entries.map(({ type }) => type)).toEqual([
      'run',
      'screen',
      'completion',
    ])
  },
)

testScenario('--accept does not record a test that has no cassette', 'no cassette', ({ tests }) => {
  expect(tests['no cassette'].errors[0]).toContain('has no cassette yet')
})

testScenario(
  '--accept under CI exits with 0 if it changes no cassette',
  ['swapped', 'tool text'],
  async ({ spec }) => {
    const acceptedHash = spec.hashCassette('swapped')
    const { code, output } = await spec.runTests(['swapped', 'tool text'], ['--accept'], {
      ...CHANGED,
      CI: '1',
    })
    expect(code, output).toBe(0)
    expect(spec.hashCassette('swapped')).toBe(acceptedHash)
  },
)

testScenario('--accept under CI exits with 1 if it changes a cassette', 'moved', async ({ spec }) => {
  const env = { ...CHANGED, CI: '1', FORM_CHANGES: 'moved banner' }
  const { code, output, tests } = await spec.runTests(['moved'], ['--accept'], env)
  expect(tests.moved.state, output).toBe('passed')
  expect(code).toBe(1)
  expect(output).toContain('Under CI')
  expect(spec.readCassette('moved').timeline()[3].title).toBe('left_click at (310, 148)')
})
