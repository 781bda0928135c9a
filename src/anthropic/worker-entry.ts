import { parentPort } from 'node:worker_threads'
import Anthropic from '@anthropic-ai/sdk'
import { getErrorMessage } from '../core/errors.ts'
import { createRequestTransport } from './sdk-transport.ts'
import { TransportError, type ResponseSink } from './transport.ts'
import type { WorkerEvent, WorkerRequest } from './worker-transport.ts'

// The worker thread of `createWorkerTransport`.

async function sendRequest({ request, apiKey, env, port }: WorkerRequest): Promise<void> {
  const postEvent = (event: WorkerEvent) => port.postMessage(event)
  const controller = new AbortController()
  port.on('close', () => controller.abort())
  let hasStarted = false
  const sink: ResponseSink = {
    signal: controller.signal,
    start(status, headers) {
      hasStarted = true
      postEvent({ type: 'start', status, headers })
    },
    // Posting a view would copy the whole buffer behind it.
    write: (chunk) => postEvent({ type: 'chunk', chunk: new Uint8Array(chunk) }),
    disableTimeout() {},
  }
  try {
    // The SDK reads its credentials and base URL from variables that a test may have changed since the last request.
    process.env = env
    await createRequestTransport(new Anthropic(apiKey ? { apiKey } : {}), request)(sink)
    postEvent({ type: 'end' })
  } catch (error) {
    const kind = error instanceof TransportError ? error.kind : hasStarted ? 'connection' : 'client'
    postEvent({ type: 'error', kind, message: getErrorMessage(error) })
  }
}

parentPort?.on('message', (request: WorkerRequest) => void sendRequest(request))
