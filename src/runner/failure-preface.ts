import type { TestError } from 'vitest'
import type { Reporter, TestCase, TestModule, Vitest } from 'vitest/node'
import { escapeControls } from '../core/text.ts'
import { writeStderr } from '../session/output.ts'
import { collectResults, findLastArtifact } from './report-tests.ts'
import { groupFailures, type RunChanges } from './run-changes.ts'

/** Prints a run's distinct changes before Vitest's failure details, and shortens the details that repeat. */
export class FailurePreface {
  readonly #vitest: Vitest
  readonly #wrappedReporters = new WeakSet<Reporter>()
  #changes: Promise<RunChanges> | undefined

  constructor(vitest: Vitest) {
    this.#vitest = vitest
  }

  /**
   * Vitest calls every reporter's `onTestRunEnd` without awaiting the previous one, and its terminal reporters print
   * synchronously. They are therefore wrapped to wait for the list. Other reporters keep the full errors.
   */
  onRunStart(): void {
    this.#changes = undefined
    const { reporters = [] } = this.#vitest as { reporters?: Reporter[] }
    for (const reporter of reporters) {
      if (!('reportSummary' in reporter) || !reporter.onTestRunEnd || this.#wrappedReporters.has(reporter))
        continue
      this.#wrappedReporters.add(reporter)
      const onTestRunEnd = reporter.onTestRunEnd.bind(reporter)
      reporter.onTestRunEnd = (modules, ...args) => {
        if (modules.every((module) => module.ok())) return onTestRunEnd(modules, ...args)
        return this.printChanges(modules).then((runChanges) => {
          using _shortened = this.#shortenRepeatedErrors(modules, runChanges)
          return onTestRunEnd(modules, ...args)
        })
      }
    }
  }

  /** Groups and prints the failures once per run. */
  printChanges(modules: readonly TestModule[]): Promise<RunChanges> {
    return (this.#changes ??= groupFailures(collectResults(modules, [])).then((runChanges) => {
      if (runChanges.lines.length > 0) writeStderr(`\n${runChanges.lines.join('\n')}\n`)
      return runChanges
    }))
  }

  /** Until disposed, only the first test with each set of changes has a full message. Vitest merges the others. */
  #shortenRepeatedErrors(modules: readonly TestModule[], { changes }: RunChanges): Disposable {
    const restorations = new DisposableStack()
    const changeIds = new Map<string | undefined, string[]>()
    for (const { id, cassettes } of changes)
      for (const cassette of cassettes) changeIds.getOrInsert(cassette, []).push(id)
    const firstTests = new Map<string, TestCase>()
    for (const test of modules.flatMap((module) => [...module.children.allTests('failed')])) {
      const ids = changeIds.get(findLastArtifact(test)?.trace.cassette)?.join(', ')
      const firstTest = ids && firstTests.getOrInsert(ids, test)
      if (!firstTest || firstTest === test) continue
      const message = escapeControls(`the same difference as in "${firstTest.fullName}" (${ids})`)
      for (const error of this.#listDivergenceErrors(test)) {
        const original = { message: error.message, stack: error.stack, stacks: error.stacks }
        Object.assign(error, { message, stack: `${error.name}: ${message}`, stacks: [] })
        restorations.defer(() => void Object.assign(error, original))
      }
    }
    return restorations
  }

  /** Vitest 5 prints the errors of each attempt, which are copies of the result's errors. */
  #listDivergenceErrors(test: TestCase): TestError[] {
    const { attempts = [], errors = [] } = this.#vitest.state.idMap.get(test.id)?.result ?? {}
    return [...errors, ...attempts.flatMap((attempt) => attempt.errors ?? [])].filter(
      ({ name }) => name === 'ReplayDivergenceError',
    )
  }
}
