import { isObject } from '../../../core/json.ts'

// The only module that depends on undici's internals. test/contract/undici.test.ts verifies them.

/** Node's `fetch` reads its dispatcher from one of these globals on every call. */
const DISPATCHER_KEYS = [1, 2].map((version) => Symbol.for(`undici.globalDispatcher.${version}`))

interface DispatchOptions {
  origin: string
  path: string
  headers?: object
}

/** Returns the destination to use instead of `url`, or `undefined` to send the request unchanged. */
type FetchRouter = (
  url: URL,
  headers: object,
) => Promise<Pick<DispatchOptions, 'origin' | 'path'>> | undefined

/** Routes every `fetch` of this thread, including references taken earlier. Returns the uninstall function. */
export function interceptFetch(routeRequest: FetchRouter): () => void {
  // Node creates the dispatcher on the first use of any Fetch API class.
  Reflect.construct(Headers, [])
  const patches = new DisposableStack()
  for (const key of DISPATCHER_KEYS) {
    const dispatcher: unknown = Reflect.get(globalThis, key)
    const dispatch = isObject(dispatcher) && dispatcher.dispatch
    if (!isObject(dispatcher) || typeof dispatch !== 'function') continue
    dispatcher.dispatch = (options: DispatchOptions, handler: unknown): unknown => {
      const route = routeRequest(new URL(options.path, options.origin), options.headers ?? {})
      if (!route) return dispatch.call(dispatcher, options, handler)
      void route.then((destination) => dispatch.call(dispatcher, { ...options, ...destination }, handler))
      return true
    }
    patches.defer(() => void (dispatcher.dispatch = dispatch))
  }
  return () => patches.dispose()
}
