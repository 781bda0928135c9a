import { expect, test } from 'vitest'
import { startStandIn } from '../../src/stand-in/index.ts'
import { copyFixtureProject } from '../support/project.ts'

test("recording is independent of a test's globals, interceptors and fake timers", async () => {
  await using api = await startStandIn({
    scripts: { Work: [{ error: { status: 529, times: 1 }, text: 'Finished.' }] },
  })
  const project = copyFixtureProject('test-globals')
  project.link('msw')
  const { tests, output } = await project.run(['--record', '--pool=threads'], { env: api.env })
  expect(
    Object.values(tests).map(({ state }) => state),
    output,
  ).toEqual(Array(4).fill('passed'))
  expect(output).not.toContain('opened in unmanaged mode')
})
