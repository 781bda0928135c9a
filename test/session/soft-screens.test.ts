import { expect, test } from 'vitest'
import { CuaError } from '../../src/core/errors.ts'
import { FailureTracker } from '../../src/session/failure-tracker.ts'
import { copyFixtureProject } from '../support/project.ts'

test('expect.soft compares two screens, and reports each mismatch with its own evidence', async () => {
  const project = copyFixtureProject('soft-screens')
  const recording = await project.run(['--record'])
  expect(recording.code, recording.output).toBe(0)

  const { code, tests } = await project.run([], { env: { PAGE_SUFFIX: 'sheet' } })
  expect(code).toBe(1)
  expect(tests.pages.errors).toEqual([
    expect.stringContaining('"first"'),
    expect.stringContaining('"second"'),
  ])
  const evidencePaths = tests.pages.errors.map((message) => /\.cua\/\S+-actual\.png/.exec(message)[0])
  expect(new Set(evidencePaths.filter(project.exists)).size).toBe(2)
})

test('a soft failure allows later calls, and a fatal failure after it rejects them', async () => {
  const tracker = new FailureTracker(new AbortController().signal, async (error) => ({ error }))
  const [softError, fatalError] = [new CuaError('soft'), new CuaError('fatal')]
  await tracker.recordSoftFailure(softError)

  await expect(tracker.guard(() => Promise.reject(softError))).rejects.toBe(softError)
  await expect(tracker.guard(async () => 1)).resolves.toBe(1)
  await expect(tracker.guard(() => Promise.reject(fatalError))).rejects.toBe(fatalError)
  await expect(tracker.guard(async () => 1)).rejects.toBe(fatalError)
  expect(tracker.failure.error).toBe(softError)
})
