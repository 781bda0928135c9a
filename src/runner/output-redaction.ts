import { isObject } from '../core/json.ts'
import { redact } from '../core/secret.ts'
import { getWorkerState } from './worker-state.ts'

/** The RPC methods by which a worker sends errors, console output and annotations to the reporters. */
const REPORTING_METHODS = new Set<unknown>([
  'onCollected',
  'onTaskArtifactRecord',
  'onTaskUpdate',
  'onUserConsoleLog',
])
/** The properties of their arguments that hold free text. IDs and states must stay intact. */
const TEXT_PROPERTIES = new Set(['content', 'errors', 'message', 'note'])
/** The properties that lead to those. */
const CONTAINER_PROPERTIES = new Set(['annotation', 'attempts', 'result', 'tasks'])

const patchedObjects = new WeakSet<object>()

/** Redacts all known secrets in everything that this Vitest worker reports or prints from now on. Idempotent. */
export function installOutputRedaction(): void {
  const state = getWorkerState()
  if (!state || patchedObjects.has(state.rpc)) return
  state.rpc = new Proxy(state.rpc, {
    get(rpc, name) {
      const method: unknown = Reflect.get(rpc, name)
      const redactArgument =
        name === 'onUnhandledError' ? redactDeep : REPORTING_METHODS.has(name) ? redactReport : undefined
      if (typeof method !== 'function' || !redactArgument) return method
      return new Proxy(method, {
        apply: (_, self, args: unknown[]) =>
          Reflect.apply(
            method,
            self,
            args.map((argument) => redactArgument(argument)),
          ),
      })
    },
  })
  patchedObjects.add(state.rpc)
  for (const stream of [process.stdout, process.stderr]) redactWrites(stream)
}

/** Covers direct writes, and the console when `disableConsoleIntercept` is set. */
function redactWrites(stream: NodeJS.WriteStream): void {
  if (patchedObjects.has(stream)) return
  patchedObjects.add(stream)
  const write = stream.write.bind(stream)
  stream.write = (chunk: string | Uint8Array, ...rest: unknown[]): boolean => {
    const text = typeof chunk === 'string' ? chunk : new TextDecoder().decode(chunk)
    const redacted = redact(text)
    return Reflect.apply(write, stream, [redacted === text ? chunk : redacted, ...rest])
  }
}

function redactReport(report: unknown): unknown {
  if (Array.isArray(report)) return report.map((item: unknown) => redactReport(item))
  if (!isObject(report)) return report
  // Tasks refer to each other cyclically, so `report` is updated in place.
  for (const [key, value] of Object.entries(report)) {
    if (TEXT_PROPERTIES.has(key)) report[key] = redactDeep(value)
    else if (CONTAINER_PROPERTIES.has(key)) redactReport(value)
  }
  return report
}

/** A copy of `value` with every string redacted. Serialized errors may be cyclic. */
function redactDeep(value: unknown, copies = new Map<object, object>()): unknown {
  if (typeof value === 'string') return redact(value)
  if (typeof value !== 'object' || value === null) return value
  const existingCopy = copies.get(value)
  if (existingCopy) return existingCopy
  const copy = Array.isArray(value) ? [] : {}
  copies.set(value, copy)
  for (const [key, inner] of Object.entries(value)) Reflect.set(copy, key, redactDeep(inner, copies))
  return copy
}
