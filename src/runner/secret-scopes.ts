import { getCallSites } from 'node:util'
import { TestRunner, type RunnerTask, type RunnerTestCase, type WorkerGlobalState } from 'vitest'
import { runInSecretScope } from '../core/secret.ts'
import { getWorkerState } from './worker-state.ts'

const MAX_CALL_SITES = 200

/** Secret values that were created outside a test's scope, by the file or suite that was running. */
const valuesByTask = new WeakMap<RunnerTask, Set<string>>()
/** With `isolate: false`, a shared module is evaluated for the first file only, so its values are kept by module ID. */
const valuesByModuleId = new Map<string, Set<string>>()
const testsWithHook = new WeakSet<object>()
const testsInScope = new WeakSet<RunnerTestCase>()

/** Assigns a secret that was created outside any test's scope to the current file, suite or test. */
export function assignSecretToCurrentTask(value: string): void {
  const state = getWorkerState()
  const task = state?.current
  // Vitest's current task is only the most recently started one of the concurrent tests.
  if (!state || !task || (task.type === 'test' && task.concurrent)) return
  valuesByTask.getOrInsertComputed(task, () => new Set()).add(value)
  const isCollecting = task === task.file && !task.result
  const moduleId = isCollecting && !state.config.isolate ? findEvaluatingModuleId(state) : undefined
  if (moduleId) valuesByModuleId.getOrInsertComputed(moduleId, () => new Set()).add(value)
}

/** Runs each attempt of the current suite's tests, with its hooks and fixtures, in a secret scope of its own. */
export function installSecretScopeHook(addedTests: RunnerTestCase[]): void {
  const suite = TestRunner.getCurrentSuite()
  // `aroundEach()` would also move the teardown of automatic fixtures to after `onTestFinished`.
  if (!suite.tasks.some((task) => testsWithHook.has(task)))
    suite.on('aroundEach', (runTest, { task }) => runAttemptInScope(task, runTest))
  for (const test of addedTests) testsWithHook.add(test)
}

async function runAttemptInScope(test: RunnerTestCase, runTest: () => Promise<void>): Promise<void> {
  if (testsInScope.has(test)) return runTest()
  const values = new Set(listImportedValues(test.file.filepath))
  for (let task: RunnerTask | undefined = test; task; task = task.suite)
    for (const value of valuesByTask.get(task) ?? []) values.add(value)
  for (const value of valuesByTask.get(test.file) ?? []) values.add(value)
  testsInScope.add(test)
  try {
    await runInSecretScope(values, runTest)
  } finally {
    testsInScope.delete(test)
  }
}

/** The outermost project module on the synchronous stack. */
function findEvaluatingModuleId({ evaluatedModules }: WorkerGlobalState): string | undefined {
  return getCallSites(MAX_CALL_SITES, { sourceMap: false })
    .map(({ scriptName }) => scriptName)
    .findLast((id) => !id.includes('/node_modules/') && evaluatedModules.getModuleById(id))
}

/** The values created by the modules that `testFile` and the setup files import, directly or transitively. */
function listImportedValues(testFile: string): string[] {
  const state = getWorkerState()
  if (!state || valuesByModuleId.size === 0) return []
  const moduleIds = new Set([testFile, ...state.config.setupFiles])
  for (const id of moduleIds)
    for (const imported of state.evaluatedModules.getModuleById(id)?.imports ?? []) moduleIds.add(imported)
  return [...moduleIds].flatMap((id) => [...(valuesByModuleId.get(id) ?? [])])
}
