import { CuaError, getErrorMessage } from '../core/errors.ts'
import { timers, withRealTimers } from '../core/time.ts'
import { TransportError, type HttpResponse, type ResponseSink, type Transport } from './transport.ts'

export interface AttemptResult {
  /** Absent if no headers arrived. If `error` is set too, the body is partial. */
  response?: HttpResponse
  error?: TransportError
}

/**
 * Runs `transport` once, and aborts it after `timeoutMs` without data or when one of `signals` aborts. A failure of
 * the transport is returned with the data received so far; only a `CuaError` is thrown.
 */
export async function runAttempt(
  transport: Transport,
  timeoutMs: number,
  signals: AbortSignal[],
): Promise<AttemptResult> {
  const controller = new AbortController()
  const interruption = Promise.withResolvers<never>()
  const abortAttempt = (error: TransportError) => {
    interruption.reject(error)
    controller.abort()
  }
  const onCancel = () => abortAttempt(new TransportError('client', 'The request was cancelled.'))
  const timer = timers.setTimeout(
    () => abortAttempt(new TransportError('timeout', 'No data arrived.')),
    timeoutMs,
  )
  let head: Omit<HttpResponse, 'body'> | undefined
  let chunks: Uint8Array[] = []
  const sink: ResponseSink = {
    signal: controller.signal,
    start(status, headers) {
      head = { status, headers }
      chunks = []
      timer.refresh()
    },
    write(chunk) {
      chunks.push(chunk)
      timer.refresh()
    },
    disableTimeout: () => timers.clearTimeout(timer),
  }
  for (const signal of signals) signal.addEventListener('abort', onCancel)
  let error: TransportError | undefined
  try {
    await Promise.race([interruption.promise, withRealTimers(() => transport(sink))])
  } catch (cause) {
    if (cause instanceof CuaError) throw cause
    error =
      cause instanceof TransportError
        ? cause
        : new TransportError('connection', getErrorMessage(cause), { cause })
  } finally {
    timers.clearTimeout(timer)
    for (const signal of signals) signal.removeEventListener('abort', onCancel)
  }
  return { response: head && { ...head, body: Buffer.concat(chunks) }, error }
}
