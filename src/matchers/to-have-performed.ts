import type { MatcherState } from 'vitest'
import { describeCall } from '../core/call.ts'
import { isObject } from '../core/json.ts'
import type { Run } from '../core/run.ts'

/** Any fields of a step, or just its action's name. A text may be a RegExp or an asymmetric matcher. */
export type StepPattern = string | Record<string, unknown>

const isRun = (value: unknown): value is Run => isObject(value) && Array.isArray(value.steps)

export function toHavePerformed(this: MatcherState, received: unknown, pattern: StepPattern) {
  if (!isRun(received)) throw new TypeError('toHavePerformed takes the result of `await agent.run(...)`.')
  const expectedFields = typeof pattern === 'string' ? { action: pattern } : pattern
  if (!isObject(expectedFields) || Object.keys(expectedFields).length === 0)
    throw new TypeError("toHavePerformed needs a step, such as { action: 'type', text: '9' }.")
  const matchesValue = (actual: unknown, expected: unknown) =>
    expected instanceof RegExp
      ? typeof actual === 'string' && actual.search(expected) >= 0
      : this.equals(actual, expected)
  // A call that failed was not performed, unless the test asks for its error.
  const pass = received.steps.some(
    (step) =>
      (step.error === undefined || 'error' in expectedFields) &&
      Object.entries(expectedFields).every(
        ([key, value]) =>
          matchesValue(step[key], value) ||
          (key === 'text' && step.typed !== undefined && matchesValue(step.typed, value)),
      ),
  )
  const formatSteps = () =>
    received.steps.map(({ tool, action, typed: _typed, result: _result, error, ...input }, index) => {
      const title = describeCall({ tool, input: tool === 'computer' ? { action, ...input } : input })
      return `  ${index + 1}. ${title}${error === undefined ? '' : ' (failed)'}`
    })
  const message = () =>
    [
      `expected the run ${pass ? 'not ' : ''}to have performed ${this.utils.stringify(expectedFields, 5, { min: true })}. Its steps were:`,
      ...formatSteps(),
    ].join('\n')
  return { pass, message }
}
