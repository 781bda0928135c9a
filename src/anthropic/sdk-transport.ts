import type Anthropic from '@anthropic-ai/sdk'
import type { MessageStream } from '@anthropic-ai/sdk/lib/MessageStream'
import { isObject, type JsonObject } from '../core/json.ts'
import { formatEvent } from '../core/stream.ts'
import {
  handleSdkError,
  pipeResponse,
  TransportError,
  writeJsonResponse,
  type Transport,
} from './transport.ts'

/** An `Anthropic` client, or one for Bedrock, Vertex or Foundry. */
export interface SdkClient {
  messages: { stream(...args: never[]): unknown }
}

export interface HttpRequest {
  method: string
  /** From `/v1`, with the query. */
  path: string
  /** `null` removes a header that the SDK would add. */
  headers: Record<string, string | null>
  body?: string | Uint8Array | JsonObject
}

const METHODS = ['get', 'post', 'put', 'patch', 'delete'] as const
/** The largest delay that a timer accepts. `ApiClient` enforces the real timeout. */
const NO_TIMEOUT_MS = 2 ** 31 - 1

/** Sends `request` with the base URL and credentials of `client`. */
export function createRequestTransport(client: SdkClient, { method, ...request }: HttpRequest): Transport {
  return async (sink) => {
    const sendRequest: Anthropic['request'] | undefined = Reflect.get(client, 'request')
    if (typeof sendRequest !== 'function')
      throw new TransportError('client', 'the "client" option has no request() method')
    const options = {
      ...request,
      method: METHODS.find((name) => name === method.toLowerCase()) ?? 'get',
      maxRetries: 0,
      timeout: NO_TIMEOUT_MS,
      signal: sink.signal,
    }
    const response = await Promise.try(() => sendRequest.call(client, options).asResponse()).catch(
      (error: unknown) => handleSdkError(error, sink, 'client'),
    )
    if (response) await pipeResponse(response, sink)
  }
}

/** Sends `body` through `client.messages.stream`, which is all that the `client` option has to implement. */
export function createStreamTransport(
  client: SdkClient,
  body: JsonObject,
  { headers, timeoutMs }: { headers: Record<string, string>; timeoutMs: number },
): Transport {
  return async (sink) => {
    const options = {
      headers,
      signal: sink.signal,
      maxRetries: 0,
      timeout: timeoutMs,
      streamIdleTimeout: timeoutMs,
    }
    let hasStarted = false
    const writeEvent = (event: object) => {
      if (!hasStarted) sink.start(200, [['content-type', 'text/event-stream']])
      hasStarted = true
      sink.write(Buffer.from(formatEvent({ ...event })))
      // The SDK emits no event for a ping, so only its own idle timeout can tell a long pause from a stall.
      if (typeof Reflect.get(client, 'streamIdleTimeout') === 'number') sink.disableTimeout()
    }
    try {
      // The SDK's types know neither the older computer tools, nor a client for another platform.
      const stream: MessageStream = Reflect.apply(Reflect.get(client.messages, 'stream'), client.messages, [
        body,
        options,
      ])
      writeJsonResponse(sink, 200, await stream.on('streamEvent', writeEvent).finalMessage())
    } catch (error) {
      const { status, error: event } = Object(error)
      const isErrorEvent =
        isObject(event) && event.type === 'error' && (status === undefined || status === 200)
      if (isErrorEvent) writeEvent(event)
      else handleSdkError(error, sink, hasStarted ? 'connection' : 'client')
    }
  }
}
