import { expect, test } from 'vitest'
import { startStandIn } from '../../src/stand-in/index.ts'
import { copyFixtureProject } from '../support/project.ts'

test('a plain Node script records, verifies and replays through its own SessionHost, without Vitest', async () => {
  const project = copyFixtureProject('plain-script')
  project.remove('node_modules/vitest')
  const runScript = (args: string[], env = {}) =>
    project.exec(process.execPath, ['run.js', ...args], { env }).finished
  await using api = await startStandIn({
    scripts: {
      'Save the form': [
        [{ action: 'left_click', coordinate: [70, 148] }, { action: 'screenshot' }],
        'Saved.',
      ],
    },
  })

  const recording = await runScript(['record'], api.env)
  expect(recording.code, recording.output).toBe(0)
  expect(JSON.parse(recording.stdout)).toEqual([
    { passed: true, requestCount: 2 },
    { passed: true, requestCount: 2 },
  ])
  expect(api.requests).toHaveLength(2)
  expect(project.exists('cassette/cassette.json')).toBe(true)

  const replay = await runScript(['replay'])
  expect(replay.code, replay.output).toBe(0)
  expect(JSON.parse(replay.stdout)).toEqual([{ passed: true, requestCount: 0 }])

  const regression = await runScript(['replay', 'renamed'])
  expect(regression.code).toBe(1)
  expect(regression.output).toContain('ReplayDivergenceError')
})
