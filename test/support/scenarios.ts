import { test, type RunnerTask } from 'vitest'

declare module 'vitest' {
  interface TaskMeta {
    /** The inner tests that this outer test reads, and the batch that runs them. */
    scenarios?: { batchId: number; names: string[] }
  }
}

/** Covers a recording and the run that uses it. Each `project.run` has a shorter timeout of its own. */
const BATCH_TIMEOUT_MS = 240_000

let batchCount = 0

/** Returns a function that calls `create` on first use, and gives every caller that result. */
export function createLazy<T>(create: () => Promise<T>): () => Promise<T> {
  let result: Promise<T> | undefined
  return () => (result ??= create())
}

/** Returns the Vitest arguments that select exactly the tests with these full names. */
export function createNameFilter(...names: string[]): string[] {
  return ['-t', `^(${names.map((name) => RegExp.escape(name)).join('|')})$`]
}

function listSelectedNames(task: RunnerTask, batchId: number): string[] {
  if (task.mode === 'skip' || task.mode === 'todo') return []
  if (task.type === 'suite') return task.tasks.flatMap((child) => listSelectedNames(child, batchId))
  const { scenarios } = task.meta
  return scenarios?.batchId === batchId ? scenarios.names : []
}

/**
 * Lets the tests of one file share one inner Vitest run. A scenario is a test of a fixture project.
 *
 * Returns a function that declares an outer test and names the scenarios that it reads. The first such test to start
 * calls `runScenarios` with the scenarios of all selected tests, so a full run starts Vitest once, and `-t` on one
 * title runs that test's scenarios only.
 *
 * @example
 * const testScenario = createScenarioBatch((names) => copyFixtureProject('replay').run(createNameFilter(...names)))
 * testScenario('replay fails when the app crashes', 'crash', ({ tests }) => expect(tests.crash.state).toBe('failed'))
 */
export function createScenarioBatch<Result>(runScenarios: (names: string[]) => Promise<Result>) {
  const batchId = ++batchCount
  let result: Promise<Result> | undefined
  return (title: string, names: string | string[], check: (result: Result) => unknown): void => {
    const meta = { scenarios: { batchId, names: [names].flat() } }
    test(title, { meta, timeout: BATCH_TIMEOUT_MS }, async ({ task }) => {
      result ??= runScenarios([...new Set(listSelectedNames(task.file, batchId))])
      await check(await result)
    })
  }
}
