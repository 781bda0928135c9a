import { recordArtifact, vi, type RunnerTestCase } from 'vitest'
import { CuaError } from '../core/errors.ts'
import { getAttempts } from './attempts.ts'
import { askAlways } from '../monitor/approvers.ts'
import { ARTIFACT } from './context.ts'
import type { RunContext, SessionHost } from '../session/host.ts'
import { getIdentities } from './identity.ts'
import { protectNextTick } from './next-tick.ts'
import { getStableTaskId } from './test-id.ts'

/** Adapts the current attempt at a Vitest test to the engine. */
export function createVitestHost(
  task: RunnerTestCase,
  context: RunContext,
  signal: AbortSignal,
): SessionHost {
  const identities = getIdentities(task.file, context)
  const identity = identities.get(task)
  if (!identity)
    throw new CuaError(
      'This fixture belongs to cuaTest. Import cuaTest from vitest-cua, and define the test with it.',
    )
  protectNextTick()
  const attempts = getAttempts(task)
  return {
    context,
    identity,
    testId: getStableTaskId(task),
    signal,
    attempts,
    options: attempts.options,
    repeatIndex: task.result?.repeatCount ?? 0,
    listSpecTests: () => [...identities.values()],
    hasStopped: () => task.result?.state === 'fail' || task.result?.state === 'skip',
    prependError({ name, message, stack }) {
      const { result } = task
      if (result?.state !== 'fail') return
      if (!result.errors?.some((existing) => existing.name === name && existing.message === message))
        result.errors = [{ name, message, stack }, ...(result.errors ?? [])]
    },
    askForApproval: askAlways,
    importModule: (file) => vi.importActual(file),
    async publishResult(result) {
      const artifact = await recordArtifact(task, { type: ARTIFACT, ...result })
      // The main process has its own copy. The worker's would hold the images until the file ends.
      task.artifacts = task.artifacts.filter((recorded) => recorded !== artifact)
    },
  }
}
