import { AsyncLocalStorage } from 'node:async_hooks'
import { performance } from 'node:perf_hooks'
import * as nodeTimers from 'node:timers'
import * as nodePromises from 'node:timers/promises'
import { markPromiseAsHandled } from 'node:util'

// Node 26 has this function, but @types/node does not declare it.
declare module 'node:util' {
  function markPromiseAsHandled(promise: Promise<unknown>): void
}

// Captured at load from `node:timers`, so that a test's fake timers do not affect them.
export const timers = { ...nodeTimers }
const setTimeoutPromise = nodePromises.setTimeout
export const now: () => number = performance.now.bind(performance)

/** The current date and time, even if a test has mocked `Date`. */
export const getRealDate = (): Date => new Date(performance.timeOrigin + now())

const realTimersScope = new AsyncLocalStorage<true>()
const timerProxies = new WeakSet<object>()

/**
 * Runs code that uses the global timers, as the SDK and `fetch` do. If the test has faked them, the real timers apply
 * within the async context of `work` only.
 */
export function withRealTimers<Result>(work: () => Result): Result {
  const fakedNames = (['setTimeout', 'clearTimeout', 'setImmediate', 'clearImmediate'] as const).filter(
    (name) => globalThis[name] !== timers[name],
  )
  for (const name of fakedNames.filter((name) => !timerProxies.has(globalThis[name]))) {
    const timerProxy = new Proxy(globalThis[name], {
      apply: (fake, self, args) =>
        Reflect.apply(realTimersScope.getStore() ? timers[name] : fake, self, args),
    })
    timerProxies.add(timerProxy)
    Reflect.set(globalThis, name, timerProxy)
  }
  return fakedNames.length > 0 ? realTimersScope.run(true, work) : work()
}

/** Waits, and rejects with the signal's own reason once it aborts. */
export async function sleep(ms: number, signal?: AbortSignal): Promise<void> {
  await setTimeoutPromise(ms, undefined, { signal }).catch(() => signal?.throwIfAborted())
}

/** What `work` resolves to, or undefined if that takes more than `ms`. */
export async function resolveOrTimeout<Result>(
  ms: number,
  work: Promise<Result>,
): Promise<Result | undefined> {
  const expiry = Promise.withResolvers<undefined>()
  const timer = timers.setTimeout(expiry.resolve, Math.max(0, Math.ceil(ms)), undefined)
  try {
    return await Promise.race([work, expiry.promise])
  } finally {
    timers.clearTimeout(timer)
  }
}

/** Marks a promise that may be awaited later, or never, so that its rejection is not reported as unhandled. */
export function inBackground<Result>(work: Promise<Result>): Promise<Result> {
  markPromiseAsHandled(work)
  return work
}
