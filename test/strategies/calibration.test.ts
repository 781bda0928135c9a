import { expect, test } from 'vitest'
import { readCassette } from '../../src/cassette/cassette.ts'
import { startStandIn } from '../../src/stand-in/index.ts'
import { copyFixtureProject, type Project } from '../support/project.ts'

const CASSETTE = '__cassettes__/notes.test.ts/saves'
const SAVES = ['-t', 'saves']
/** Longer than the 300 ms for which replay may hold back an input, so that a replay without a delay always fails. */
const DEBOUNCED = { DEBOUNCE_MS: '1100' }

async function recordNote(env: Record<string, string>) {
  const script = [
    [
      { action: 'type', text: 'hi' },
      { action: 'key', text: 'Return' },
    ],
    'Saved.',
  ]
  await using standIn = await startStandIn({ scripts: { 'Save a note': script } })
  const project = copyFixtureProject('calibration')
  return {
    project,
    recording: await project.run(['--record', ...SAVES], { env: { ...standIn.env, ...env } }),
  }
}

const readFrames = (project: Project) => readCassette(project.path(CASSETTE)).recording().frames

test('a recording of a debounced field learns a delay before the one input that needs it', async () => {
  const { project, recording } = await recordNote(DEBOUNCED)
  expect(recording.code, recording.output).toBe(0)
  expect(recording.output).toMatch(/calibration learned:\n.*\n +a delay of \d+ ms before step 2 \(key/)
  expect(readFrames(project).map(({ delay }) => delay !== undefined)).toEqual([false, true, false])
  const replay = await project.run(SAVES, { env: DEBOUNCED })
  expect(replay.code, replay.output).toBe(0)
})

test.concurrent('a recording that shows the date and time is pinned to its date, and a wrong word beside the time fails', async () => {
  const { project, recording } = await recordNote({ FOOTER: 'Opened %Y-%m-%d at %H:%M:%S' })
  expect(recording.code, recording.output).toBe(0)
  expect(recording.output).toMatch(/depend on the date[^]*a time of day varies in 3 frames/)
  const { data } = readCassette(project.path(CASSETTE))
  expect(Date.parse(data.recordedAt) - Date.parse(data.desktop.clock!.now)).toBeLessThan(3_600_000)

  const replay = await project.run(SAVES, { env: { FOOTER: 'Opened %Y-%m-%d at 03:04:05' } })
  expect(replay.code, replay.output).toBe(0)
  const regression = await project.run(SAVES, { env: { FOOTER: 'Closed %Y-%m-%d at %H:%M:%S' } })
  expect(regression.tests.saves?.names).toEqual(['ReplayDivergenceError'])
})

test.concurrent('a total that differs between runs fails the recording, and --calibrate keeps it once that is fixed', async () => {
  const { project, recording } = await recordNote({ FOOTER: 'Total: 10{run}.00', REJECT_PRELOAD: '1' })
  expect(recording.tests.saves?.errors).toEqual([
    expect.stringMatching(
      /does not replay[^]*"Total: 100.00" became "Total: 102.00"[^]*--calibrate.*\(free\)/,
    ),
  ])
  expect(project.exists(CASSETTE)).toBe(false)

  const calibration = await project.run(['--calibrate', ...SAVES], {
    env: { FOOTER: 'Total: 100.00', REJECT_PRELOAD: '1' },
  })
  expect(calibration.code, calibration.output).toBe(0)
  expect(calibration.output).toContain('failed with a changed clock, so they keep the real one')
  expect(readCassette(project.path(CASSETTE)).data.desktop.clock).toBeUndefined()
})

test.concurrent('a layout that alternates between runs is stored as an exact alternative, and a third layout fails', async () => {
  const project = copyFixtureProject('calibration')
  const run = (args: string[], env = {}) => project.run([...args, '-t', 'two layouts'], { env })
  const recording = await run(['--record'])
  expect(recording.code, recording.output).toBe(0)
  expect(recording.output).toContain('a second exact appearance of the 28x2 area')
  expect((await run([], { RULE_WIDTH: '128' })).code).toBe(0)
  expect((await run([], { RULE_WIDTH: '127' })).tests['has two layouts']?.names).toEqual([
    'ReplayDivergenceError',
  ])
})

test.concurrent('the clock option applies to an app behind a wrapper script, and to desktop.env', async () => {
  const { tests, output } = await copyFixtureProject('calibration').run(['-t', 'the clock'])
  expect([tests['sets the clock']?.state, tests['freezes the clock']?.state], output).toEqual([
    'passed',
    'passed',
  ])
})
