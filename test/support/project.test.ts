import { expect, test } from 'vitest'
import { copyFixtureProject } from './project.ts'

test('project.run rejects with a process dump once timeoutMs has passed', async () => {
  await expect(copyFixtureProject('never-ends').run([], { timeoutMs: 200 })).rejects.toThrow(
    /^Timed out after 200 ms waiting for vitest-cua run to exit\.[^]*Its processes:\n.*dist\/cli\/main\.js run/,
  )
})
