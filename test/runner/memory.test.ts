import { expect, test } from 'vitest'
import { copyFixtureProject } from '../support/project.ts'

test('a worker retains neither the desktop nor the trace of a passed, failed or retried test', async () => {
  const { tests } = await copyFixtureProject('memory').run()
  expect(tests).toMatchObject({
    'passes with a fixture of its own': { state: 'passed' },
    fails: { state: 'failed', errors: [expect.stringContaining('NoSuchKey')] },
    'passes on a retry': { state: 'passed' },
    'the desktops of finished tests are collected': { state: 'passed', errors: [] },
  })
})
