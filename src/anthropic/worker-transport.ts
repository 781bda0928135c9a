import path from 'node:path'
import { MessageChannel, Worker, type MessagePort } from 'node:worker_threads'
import { getErrorMessage } from '../core/errors.ts'
import type { HttpRequest } from './sdk-transport.ts'
import { TransportError, type HeaderList, type Transport, type TransportErrorKind } from './transport.ts'

export interface WorkerRequest {
  request: HttpRequest
  /** Replaces the SDK's own credential lookup. */
  apiKey?: string
  env: NodeJS.ProcessEnv
  /** Carries the `WorkerEvent`s. Closing it aborts the request. */
  port: MessagePort
}

export type WorkerEvent =
  | { type: 'start'; status: number; headers: HeaderList }
  | { type: 'chunk'; chunk: Uint8Array }
  | { type: 'end' }
  | { type: 'error'; kind: TransportErrorKind; message: string }

let sharedWorker: Worker | undefined

function getWorker(): Worker {
  if (sharedWorker) return sharedWorker
  const entryPath = path.join(import.meta.dirname, `worker-entry${path.extname(import.meta.filename)}`)
  const worker = new Worker(entryPath, { execArgv: [] }).setMaxListeners(0)
  const forgetWorker = () => sharedWorker === worker && (sharedWorker = undefined)
  worker.on('error', forgetWorker).on('exit', forgetWorker).unref()
  return (sharedWorker = worker)
}

/**
 * Sends `request` with the SDK's default client, in a worker thread. That thread has its own globals and modules, so
 * it is unaffected by a test's DOM environment, stubbed `fetch`, network interceptors and fake timers.
 */
export function createWorkerTransport(request: HttpRequest, apiKey?: string): Transport {
  return async (sink) => {
    const worker = getWorker()
    const { port1: port, port2: workerPort } = new MessageChannel()
    const { promise, resolve, reject } = Promise.withResolvers<void>()
    const onAbort = () => reject(sink.signal.reason)
    const onCrash = (error: unknown) =>
      reject(new TransportError('client', getErrorMessage(error), { cause: error }))
    port.on('message', (event: WorkerEvent) => {
      if (event.type === 'start') sink.start(event.status, event.headers)
      else if (event.type === 'chunk') sink.write(event.chunk)
      else if (event.type === 'end') resolve()
      else reject(new TransportError(event.kind, event.message))
    })
    sink.signal.addEventListener('abort', onAbort)
    worker.on('error', onCrash)
    try {
      const message: WorkerRequest = { request, apiKey, env: { ...process.env }, port: workerPort }
      worker.postMessage(message, [workerPort])
      await promise
    } finally {
      worker.off('error', onCrash)
      port.close()
    }
  }
}
