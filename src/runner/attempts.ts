import type { RunnerTestCase, TestContext } from 'vitest'
import type { PreviousAttempt } from '../session/host.ts'
import type { TestOptions } from '../session/options.ts'

/** The state that all attempts at a test share. Vitest recreates fixtures for each retry and repeat. */
export interface Attempts {
  options?: TestOptions
  /** Set by an attempt that has ended. */
  last?: PreviousAttempt
}

const attempts = new WeakMap<object, Attempts>()

export function getAttempts(task: object): Attempts {
  return attempts.getOrInsertComputed(task, () => ({}))
}

/**
 * Runs each calibration trial as one repeat of `task`, which runs the test's hooks and fixtures again. Vitest reads
 * `repeats` before it is known whether there is a recording, but compares with it before each repeat, so the value
 * is an object whose `valueOf` returns the current count. `vitest-internals.test.ts` holds this contract.
 */
export function repeatToVerify(task: RunnerTestCase): void {
  const userRepeatCount = task.repeats ?? 0
  class Repeats {
    valueOf(): number {
      const { last } = getAttempts(task)
      if (!last) return Math.max(userRepeatCount, task.result?.state === 'run' ? 1 : 0)
      const needsRepeat = last.needsVerification && task.result?.state === 'pass' && !task.fails
      return Math.max(userRepeatCount, last.repeat + (needsRepeat ? 1 : 0))
    }
  }
  Object.assign(task, { repeats: new Repeats() })
}

/** Removes the failure of this attempt if calibration continues after it, so that only the last trial can fail the test. */
export function discardInconclusiveFailure({
  task,
  onTestFinished,
}: Pick<TestContext, 'task' | 'onTestFinished'>): void {
  const attemptState = getAttempts(task)
  const previous = attemptState.last
  const previousErrors = task.result?.errors?.slice()
  onTestFinished(() => {
    const { last } = attemptState
    if (task.result?.state !== 'fail' || task.fails || last === previous || !last?.isInconclusive) return
    Object.assign(task.result, { state: 'pass', errors: previousErrors })
  })
}
