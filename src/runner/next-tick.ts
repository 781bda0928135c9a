import { nextTick as realNextTick } from 'node:process'
import { getCallSites } from 'node:util'
import { isMainThread } from 'node:worker_threads'

type NextTick = typeof realNextTick

/**
 * Keeps Node's own I/O running while a test fakes `process.nextTick`, which Vitest allows in its thread pools. Streams,
 * sockets and child processes schedule their events through that property, so the fake would stall the desktop.
 * Calls from Node's internals go to the real function, and all other calls to the fake.
 */
export function protectNextTick(): void {
  if (isMainThread || Object.getOwnPropertyDescriptor(process, 'nextTick')?.set) return
  let current = exemptNodeInternals(Reflect.get(process, 'nextTick'))
  Object.defineProperty(process, 'nextTick', {
    configurable: true,
    enumerable: true,
    get: () => current,
    set(replacement: NextTick) {
      current = exemptNodeInternals(replacement)
    },
  })
}

function exemptNodeInternals(nextTick: NextTick): NextTick {
  if (nextTick === realNextTick) return nextTick
  return new Proxy(nextTick, {
    apply(fake, receiver, args) {
      const caller = getCallSites(2, { sourceMap: false })[1]
      return Reflect.apply(caller?.scriptName.startsWith('node:') ? realNextTick : fake, receiver, args)
    },
  })
}
