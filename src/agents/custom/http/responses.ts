import type { ApiReply } from '../../../anthropic/reply.ts'
import type { HttpResponse } from '../../../anthropic/transport.ts'
import { isObject } from '../../../core/json.ts'
import { toStreamEvents, formatEvent } from '../../../core/stream.ts'

const NO_RETRY_HEADERS = { 'x-should-retry': 'false' }

/** Builds a JSON or event-stream response, regardless of the form in which the reply was recorded. */
export function toResponse({ reply, status, events }: ApiReply, isStreaming: boolean): Response {
  if (status) return Response.json(reply, { status, headers: NO_RETRY_HEADERS })
  if (isStreaming) {
    const text = (events ?? toStreamEvents(reply)).map((event) => formatEvent(event)).join('')
    return new Response(text, { headers: { 'content-type': 'text/event-stream; charset=utf-8' } })
  }
  const { type, error } = reply
  if (type !== 'error') return Response.json(reply)
  const isOverloaded = isObject(error) && error.type === 'overloaded_error'
  return Response.json({ type, error }, { status: isOverloaded ? 529 : 500, headers: NO_RETRY_HEADERS })
}

/** Builds an error response in the API's format, with a header that disables SDK retries. */
export function createErrorResponse(message: string, status = 400): Response {
  const error = { type: 'invalid_request_error', message: `vitest-cua: ${message}` }
  return Response.json({ type: 'error', error }, { status, headers: NO_RETRY_HEADERS })
}

/** `fetch` has already decoded the body, so the encoding and length headers are dropped. */
export function relayResponse({ status, headers, body }: HttpResponse): Response {
  const relayedHeaders = headers.filter(
    ([name]) => !/^(content-(encoding|length)|transfer-encoding|connection|keep-alive)$/.test(name),
  )
  return new Response([204, 205, 304].includes(status) ? null : body, { status, headers: relayedHeaders })
}
