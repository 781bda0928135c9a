import { getErrorMessage } from '../core/errors.ts'
import { isObject } from '../core/json.ts'

export type HeaderList = [name: string, value: string][]

/** A complete HTTP response, as plain data. */
export interface HttpResponse {
  status: number
  headers: HeaderList
  body: Uint8Array<ArrayBuffer>
}

/** Receives the response to one attempt at a request. */
export interface ResponseSink {
  /** Aborts when the attempt times out or is cancelled. */
  readonly signal: AbortSignal
  /** Begins a response, and discards any earlier one. */
  start(status: number, headers: HeaderList): void
  /** Appends to the body, and restarts the idle timeout. */
  write(chunk: Uint8Array): void
  /** Stops the idle timeout, for a transport that enforces it by itself. */
  disableTimeout(): void
}

/** Sends one attempt at a request, without retries, and resolves once the response has ended. */
export type Transport = (sink: ResponseSink) => Promise<void>

/** `client`: the client failed for a reason that a retry would not change, such as invalid configuration. */
export type TransportErrorKind = 'credentials' | 'connection' | 'timeout' | 'client'

export class TransportError extends Error {
  readonly kind: TransportErrorKind

  constructor(kind: TransportErrorKind, message: string, options?: ErrorOptions) {
    super(message, options)
    this.kind = kind
  }
}

export async function pipeResponse(response: Response, sink: ResponseSink): Promise<void> {
  sink.start(response.status, [...response.headers])
  for await (const chunk of response.body ?? []) sink.write(chunk)
}

export function writeJsonResponse(
  sink: ResponseSink,
  status: number,
  body: unknown,
  headers: HeaderList = [],
): void {
  sink.start(status, [
    ...headers.filter(([name]) => name !== 'content-type'),
    ['content-type', 'application/json'],
  ])
  sink.write(Buffer.from(JSON.stringify(body)))
}

const KINDS_BY_CLASS_NAME = new Map<unknown, TransportErrorKind>([
  ['CredentialsError', 'credentials'],
  ['APIConnectionError', 'connection'],
  ['APIConnectionTimeoutError', 'timeout'],
])

/**
 * Writes an SDK's error for an HTTP status to `sink` as that response, and throws any other as a `TransportError`.
 * A user's client may come from another copy of the SDK, so errors are recognized by shape and not by `instanceof`.
 */
export function handleSdkError(error: unknown, sink: ResponseSink, defaultKind: TransportErrorKind): void {
  const { status, headers, error: body, name, constructor } = Object(error)
  if (typeof status === 'number') {
    const headerList: HeaderList =
      Symbol.iterator in Object(headers) ? [...headers] : Object.entries(headers ?? {})
    const fallbackBody = { type: 'error', error: { message: getErrorMessage(error) } }
    return writeJsonResponse(sink, status, isObject(body) ? body : fallbackBody, headerList)
  }
  const kind =
    KINDS_BY_CLASS_NAME.get(name) ?? KINDS_BY_CLASS_NAME.get(Reflect.get(Object(constructor), 'name'))
  throw new TransportError(kind ?? defaultKind, getErrorMessage(error), { cause: error })
}
