import { isObject, type JsonObject } from '../core/json.ts'
import { NO_USAGE, getUsage, type Usage } from '../core/usage.ts'
import type { AttemptResult } from './attempt.ts'
import type { ApiFailure } from './errors.ts'
import {
  assembleMessage,
  IncompleteStreamError,
  parseEvents,
  parseObject,
  readEvents,
} from './event-stream.ts'
import type { HttpResponse } from './transport.ts'

/** What the API answered, in the form that a cassette stores. */
export interface ApiReply {
  /** The message, or the body of an error. */
  reply: JsonObject
  /** Set if `reply` is an HTTP error. */
  status?: number
  /** The events of a stream, if `reply` does not hold all that they contain. */
  events?: JsonObject[]
}

const CHARACTERS_PER_TOKEN = 4
const TOKENS_PER_IMAGE = 1600

export function getHeader({ headers }: HttpResponse, name: string): string | undefined {
  return headers.find(([key]) => key.toLowerCase() === name)?.[1]
}

const isEventStream = (response: HttpResponse) =>
  getHeader(response, 'content-type')?.includes('text/event-stream')

/** Parses a response that is JSON or a stream of events. */
export function decodeAttempt({ response, error }: AttemptResult): ApiReply | ApiFailure {
  if (!response)
    return error ? { kind: error.kind, error } : { kind: 'interrupted', detail: 'There was no response.' }
  if (response.status >= 300) return { kind: 'status', response }
  const text = Buffer.from(response.body).toString()
  let detail = 'The reply is not a JSON object.'
  try {
    // A complete message has been billed, so it is used even if the connection failed after it.
    if (isEventStream(response)) return assembleMessage(parseEvents(text))
    const reply = parseObject(text)
    if (reply) return { reply }
  } catch (parseError) {
    if (!(parseError instanceof IncompleteStreamError)) throw parseError
    detail = parseError.message
  }
  if (error?.kind === 'timeout') return { kind: 'timeout', error }
  return { kind: 'interrupted', detail: error?.message ?? detail }
}

/**
 * Estimates the billed tokens of an attempt that produced no complete message, or returns `undefined` if the API did
 * not accept the request. The input is exact if the stream's `message_start` event arrived.
 */
export function estimateFailedUsage(
  { response, error }: AttemptResult,
  request: JsonObject,
): Usage | undefined {
  if (response ? response.status >= 300 : error?.kind !== 'timeout') return undefined
  const events =
    response && isEventStream(response) ? [...readEvents(Buffer.from(response.body).toString())] : []
  const message = events.find((event) => event?.type === 'message_start')?.message
  const usage = isObject(message) ? getUsage(message) : { ...NO_USAGE, input: estimateInputTokens(request) }
  const deltas = events.map((event) => (isObject(event?.delta) ? event.delta : {}))
  const outputText = deltas
    .map(({ text, thinking, partial_json }) => text ?? thinking ?? partial_json)
    .join('')
  return { ...usage, output: Math.max(usage.output, Math.ceil(outputText.length / CHARACTERS_PER_TOKEN)) }
}

function estimateInputTokens(request: JsonObject): number {
  let imageCount = 0
  const json = JSON.stringify(request, (_key, value: unknown) => {
    if (!isObject(value) || value.type !== 'image') return value
    imageCount++
    return undefined
  })
  return Math.ceil(json.length / CHARACTERS_PER_TOKEN) + imageCount * TOKENS_PER_IMAGE
}
