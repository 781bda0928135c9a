// Contract tests for the undocumented Vitest behaviour that src/runner relies on. They run on the installed Vitest.
import { join } from 'node:path'
import { afterAll, describe, expect, recordArtifact, test, TestRunner } from 'vitest'
import type { RunnerTestCase } from 'vitest'
import { NO_USAGE } from '../../src/core/usage.ts'
import { discardInconclusiveFailure, getAttempts, repeatToVerify } from '../../src/runner/attempts.ts'
import { getWorkerState } from '../../src/runner/worker-state.ts'

function getLastDefinedTest(): RunnerTestCase {
  const task = TestRunner.getCurrentSuite().tasks.at(-1)
  if (task?.type !== 'test')
    throw new Error('The current suite does not list the test that was just defined.')
  return task
}

describe.for([0, 1, 3])('a calibration of %i trials', (trialCount) => {
  const repeatIndexes: number[] = []
  test('repeats the test once for each, and discards the failure of all but the last', ({
    task,
    onTestFinished,
  }) => {
    discardInconclusiveFailure({ task, onTestFinished })
    const repeat = task.result?.repeatCount ?? 0
    repeatIndexes.push(repeat)
    const needsVerification = repeat < trialCount
    const isInconclusive = repeat > 0 && needsVerification
    const spent = { usage: NO_USAGE, cost: 0, requests: 0 }
    getAttempts(task).last = { repeat, needsVerification, isInconclusive, spent }
    if (isInconclusive) throw new Error(`Trial ${repeat} is inconclusive.`)
  })
  repeatToVerify(getLastDefinedTest())
  afterAll(() => expect(repeatIndexes).toEqual([...Array(trialCount + 1).keys()]))
})

describe('__vitest_worker__', () => {
  const taskAtCollection = getWorkerState()?.current

  test('holds the current test, and the file during collection', ({ task }) => {
    expect(getWorkerState()?.current).toBe(task)
    expect(taskAtCollection).toBe(task.file)
  })

  test('holds the isolation setting, the setup files and the import graph', ({ task }) => {
    const { config, evaluatedModules } = getWorkerState()!
    expect(config.isolate).toBeTypeOf('boolean')
    expect(config.setupFiles).toContain(join(import.meta.dirname, '../support/clean-up.ts'))
    expect(evaluatedModules.getModuleById(task.file.filepath)?.imports).toContain(
      join(import.meta.dirname, '../../src/runner/worker-state.ts'),
    )
  })

  test('sends console output and annotations through a replaceable rpc', async ({
    annotate,
    onTestFinished,
  }) => {
    const state = getWorkerState()!
    const { rpc } = state
    const methodNames = new Set<unknown>()
    state.rpc = new Proxy(rpc, {
      get(target, name) {
        methodNames.add(name)
        return name === 'onUserConsoleLog' ? async () => {} : Reflect.get(target, name)
      },
    })
    onTestFinished(() => void (state.rpc = rpc))
    console.log('intercepted output')
    await annotate('contract test')
    const expectedNames: (keyof typeof rpc)[] = ['onUserConsoleLog', 'onTaskArtifactRecord']
    await expect
      .poll(() => [...methodNames], { timeout: 30_000 })
      .toEqual(expect.arrayContaining(expectedNames))
  })
})

describe('the suite collector', () => {
  let hookTask: unknown
  TestRunner.getCurrentSuite().on('aroundEach', (runTest, { task }) => {
    hookTask = task
    return runTest()
  })

  test('runs an aroundEach hook that was added with on()', ({ task }) => {
    expect(hookTask).toBe(task)
  })
})

test.extend({ fixtureValue: 1 })(
  'a fixture is a deletable property of task.context',
  ({ task, fixtureValue }) => {
    expect(Reflect.get(task.context, 'fixtureValue')).toBe(fixtureValue)
    Reflect.deleteProperty(task.context, 'fixtureValue')
    expect(task.context).not.toHaveProperty('fixtureValue')
  },
)

test('recordArtifact returns the object that it appends to task.artifacts', async ({ task }) => {
  const artifact = await recordArtifact(task, { type: 'contract:artifact' })
  expect(task.artifacts).toContain(artifact)
})

declare module 'vitest' {
  interface TestArtifactRegistry {
    'contract:artifact': { type: 'contract:artifact' }
  }
}
