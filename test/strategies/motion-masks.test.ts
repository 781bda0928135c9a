import { cpSync } from 'node:fs'
import { expect, test } from 'vitest'
import { startStandIn } from '../../src/stand-in/index.ts'
import { copyFixtureProject } from '../support/project.ts'
import { createLazy } from '../support/scenarios.ts'

const CASSETTE = '__cassettes__/selection.test.ts/updates-the-total'
const TEST_NAME = 'updates the total'
/** The selection's outline, and the clock's word. */
const MASK_LINES =
  /361x101 at \(\d+, \d+\), only the 920 pixels in motion \(frames 0-2\)\n.* \d\dx\d\d at .* in motion/
const WRONG_TOTAL = { env: { TOTAL: '90.08' } }

const getRecording = createLazy(async () => {
  const script = [[{ action: 'screenshot' }], [{ action: 'left_click', coordinate: [300, 180] }], 'Updated.']
  await using standIn = await startStandIn({ scripts: { 'Update the total': script } })
  const project = copyFixtureProject('motion-masks')
  const recording = await project.run(['--record'], { env: standIn.env })
  expect(recording.code, recording.output).toBe(0)
  return { project, recording }
})

test('motion masks are listed, pass a clock at another hour, and catch a wrong digit inside a selection', async () => {
  const { project, recording } = await getRecording()
  expect(recording.output).toMatch(MASK_LINES)
  expect((await project.cli(['show', CASSETTE])).output).toMatch(MASK_LINES)

  const replay = await project.run([], { env: { CLOCK_START: '86277' } })
  expect(replay.code, replay.output).toBe(0)
  expect(replay.output).toMatch(MASK_LINES)
  expect(replay.output).not.toContain('format 1')
  expect((await project.run([], WRONG_TOTAL)).tests[TEST_NAME]?.names).toEqual(['ReplayDivergenceError'])
})

test('a run names a cassette with format 1 bounding boxes, and --accept narrows them on an unchanged app', async () => {
  const project = copyFixtureProject('motion-masks')
  cpSync((await getRecording()).project.path(CASSETTE), project.path(CASSETTE), { recursive: true })
  const file = `${CASSETTE}/cassette.json`
  project.write(
    file,
    JSON.stringify(JSON.parse(project.read(file)), (key, value) => (key === 'pixels' ? undefined : value)),
  )
  const replay = await project.run()
  expect(replay.code, replay.output).toBe(0)
  expect(replay.output).toContain(`npx vitest-cua run --accept\n  ${CASSETTE}\n`)

  const accept = await project.run(['--accept'])
  expect(accept.code, accept.output).toBe(0)
  expect(accept.output).toMatch(MASK_LINES)
  const [summary, review] = accept.output.split('vitest-cua: stored ')
  expect(summary).not.toContain('format 1')
  expect(review).toContain('a 361x101 mask was removed: in motion (a format 1 bounding box)')
  expect((await project.run([], WRONG_TOTAL)).tests[TEST_NAME]?.names).toEqual(['ReplayDivergenceError'])
})
