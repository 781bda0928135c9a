import path from 'node:path'
import { debuglog } from 'node:util'
import { Worker } from 'node:worker_threads'
import { CuaError } from '../../core/errors.ts'
import type { ReadRequest } from './screen-reader.ts'
import type { ScreenText } from './types.ts'
import type { WorkerResponse } from './worker.ts'

const WORKER_PATH = path.join(import.meta.dirname, `worker${path.extname(import.meta.filename)}`)

const pendingRequests = new Map<number, PromiseWithResolvers<ScreenText>>()
let worker: Worker | undefined
let nextId = 0

/**
 * Reads an image in the worker thread, which takes ownership of its pixels. The thread starts on the first call, has
 * its own globals and timers, and keeps the process alive only while a request is pending.
 */
export function readInWorker(request: ReadRequest): Promise<ScreenText> {
  worker ??= startWorker()
  const id = nextId++
  worker.postMessage({ id, request }, [request.image.pixels.buffer as ArrayBuffer])
  worker.ref()
  return pendingRequests.getOrInsert(id, Promise.withResolvers()).promise
}

function startWorker(): Worker {
  debuglog('vitest-cua')('starting the text reader')
  // Without `execArgv` and NODE_OPTIONS, the test runner's loaders and preloads stay out of the thread.
  const thread = new Worker(WORKER_PATH, { execArgv: [], env: {}, name: 'vitest-cua text reader' })
  let cause: unknown
  thread.on('message', (response: WorkerResponse) => {
    const { resolve, reject } = pendingRequests.get(response.id)!
    pendingRequests.delete(response.id)
    if (pendingRequests.size === 0) thread.unref()
    if ('text' in response) resolve(response.text)
    else reject(response.isUserError ? new CuaError(response.message) : new Error(response.message))
  })
  thread.on('error', (error) => (cause = error))
  thread.on('exit', (exitCode) => {
    worker = undefined
    const error = new Error(`The text reader's worker thread exited with code ${exitCode}.`, { cause })
    for (const { reject } of pendingRequests.values()) reject(error)
    pendingRequests.clear()
  })
  return thread
}
