import { readdirSync } from 'node:fs'
import { expect, test } from 'vitest'
import { copyFixtureSpec } from '../support/fixture-spec.ts'
import { getNoteRecording, NOTE_TEST_NAME } from '../support/note-recording.ts'
import { clickField, clickSave } from '../support/pad.ts'

const copyRecordSpec = () => copyFixtureSpec('pad-scenarios', 'record.test.ts')

test('--record prints its progress, verifies the recording by a replay and stores the cassette', async () => {
  const { spec, output } = await getNoteRecording()
  expect(output).toMatch(/saves a note: step 3: type "milk" +\[[\d,]+ tokens, \$0\.\d+ so far\]/)
  expect(output).toContain(`recorded  ${spec.getCassettePath(NOTE_TEST_NAME)}: 5 steps, 3 requests`)
  const logLines = spec.read('.cua/actions.jsonl').trim().split('\n')
  expect(logLines.map((line) => JSON.parse(line).mode)).toEqual([
    ...Array(7).fill('record'),
    ...Array(7).fill('replay'),
  ])
  expect(readdirSync(spec.path('.cua/pending'))).toEqual([])
})

test('--record sends the toolset, caches the prompt, and only appends to the message history', async () => {
  const { requests, refusals } = await getNoteRecording()
  expect(refusals).toEqual([])
  expect(requests).toHaveLength(3)
  const [first, second, third] = requests
  expect(first.model).toBe('claude-sonnet-5-6')
  const { cache_control: cacheControl, ...lastBlock } = second.messages[2].content.at(-1)
  expect(cacheControl).toEqual({ type: 'ephemeral' })
  expect(first.tools[0]).toEqual({ type: 'computer_toolset_20260801' })
  expect(third.messages.slice(0, 3)).toEqual(
    second.messages.with(2, { role: 'user', content: second.messages[2].content.with(-1, lastBlock) }),
  )
  expect(second.messages[1].content[0]).toMatchObject({ type: 'thinking', signature: expect.any(String) })
})

test('a cassette contains no API key, base URL, project path or thinking signature', async () => {
  const { spec, standInEnv } = await getNoteRecording()
  for (const value of [...Object.values(standInEnv), spec.root, 'signature'])
    expect(spec.readCassetteText(NOTE_TEST_NAME)).not.toContain(value)
})

test('a double click is delayed until the app has processed the previous input', async () => {
  const scripts = { Select: [[clickSave, { ...clickField, action: 'double_click' }]] }
  const { code, output } = await copyRecordSpec().runWithStandIn(['double click'], ['--record'], scripts)
  expect(code, output).toBe(0)
})

test('--record waits for a blank window to be drawn, so the cassette replays after a fast start', async () => {
  const spec = copyRecordSpec()
  const recording = await spec.runTests(['first screen'], ['--record'], { PAD_MODE: 'blank' })
  expect(recording.code, recording.output).toBe(0)
  expect(recording.output).toContain('starting with a blank window')
  const replay = await spec.runTests(['first screen'])
  expect(replay.code, replay.output).toBe(0)
  expect(replay.output).not.toContain('starting with a blank window')
})

test('a recording that fails verification stays pending, and the error suggests an area to ignore', async () => {
  const spec = copyRecordSpec()
  const [verified, unverified] = ['verified clock', 'unverified clock']
  const { code, tests, output, requests } = await spec.runWithStandIn([verified, unverified], ['--record'], {
    '': ['Seen.'],
  })
  expect([code, tests[verified].state, tests[unverified].state, requests.length]).toEqual([
    1,
    'failed',
    'passed',
    2,
  ])
  const [error] = tests[verified].errors
  expect(error).toMatch(/^the new recording does not replay: the screen differs[^]*\.cua\/pending/)
  expect(output).toContain(`pending   ${verified}`)
  expect(spec.exists(spec.getCassettePath(verified))).toBe(false)

  // The log refers to each frame at its current path, whether pending or promoted.
  const log = JSON.parse((await spec.cli(['log', '--tool', 'screen', '--json'])).stdout)
  const getFrameDirectory = (name) => log.find((entry) => entry.test === name).before.split('#')[0]
  expect(getFrameDirectory(unverified)).toBe(spec.getCassettePath(unverified))
  expect(getFrameDirectory(verified)).toMatch(/^\.cua\/pending\//)
  expect((await spec.cli(['show', `${getFrameDirectory(verified)}#0`])).code).toBe(0)

  // The suggested area covers the whole clock, and not only the digits that differed in this run.
  const IGNORED_AREA = /desktop\.ignore\((.*)\)/.exec(error)[1].replaceAll(/(\w+):/g, '"$1":')
  expect(JSON.parse(IGNORED_AREA).width).toBeGreaterThan(150)
  expect((await spec.runTests([unverified], [], { IGNORED_AREA })).tests[unverified].state).toBe('passed')
})
