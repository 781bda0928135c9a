import type { WorkerGlobalState } from 'vitest'

/** The state of the Vitest worker, or `undefined` in any other process. Vitest exports its type but no accessor. */
export function getWorkerState(): WorkerGlobalState | undefined {
  return Reflect.get(globalThis, '__vitest_worker__')
}
