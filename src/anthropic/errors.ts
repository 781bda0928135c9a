import { CuaError } from '../core/errors.ts'
import { isObject, type JsonObject } from '../core/json.ts'
import { escapeControls, formatSeconds, truncateText } from '../core/text.ts'
import { parseObject } from './event-stream.ts'
import type { HttpResponse, TransportError, TransportErrorKind } from './transport.ts'

/** Why an attempt at a request failed. */
export type ApiFailure =
  | { kind: 'status'; response: HttpResponse }
  /** The response began with a 2xx status, and broke off or ended in an `error` event. */
  | { kind: 'interrupted'; detail: string; errorType?: unknown }
  | { kind: TransportErrorKind; error: TransportError }

const RETRY_LATER =
  'Try again later, with --record=missing: it reuses what has been recorded, and the rest is billed.'

const REMEDIES_BY_STATUS: Record<number, string> = {
  400: 'Check the options model, effort, maxTokens, toolVersion and tools.',
  401: 'Check ANTHROPIC_API_KEY.',
  402: "Check the account's billing.",
  403: 'Check that the key may use this model.',
  404: 'Check the option model, and ANTHROPIC_BASE_URL.',
  413: 'Split the task into several calls of agent.run.',
  429: 'Record fewer tests at once (--maxWorkers), or later. If it keeps failing, the account may have reached its spend cap.',
}

/** A request failed, after any retries. */
export class ApiError extends CuaError {
  readonly #failure: ApiFailure

  constructor(failure: ApiFailure, attemptCount: number, timeoutMs: number) {
    super(escapeControls(describeFailure(failure, attemptCount, timeoutMs).join('\n')))
    this.#failure = failure
  }

  /** An accessor, so that a test runner does not print the response with the error. */
  get failure(): ApiFailure {
    return this.#failure
  }
}

/** Whether the same request may succeed later. */
export function isTransientFailure(failure: ApiFailure): boolean {
  if (failure.kind === 'status')
    return [408, 409, 429].includes(failure.response.status) || failure.response.status >= 500
  if (failure.kind === 'interrupted') return failure.errorType !== 'invalid_request_error'
  return failure.kind === 'connection' || failure.kind === 'timeout'
}

/** Formats the `error` field of an error body or an `error` event. */
export function formatErrorBody({ error }: JsonObject): string | undefined {
  return isObject(error)
    ? [error.type, error.message].filter((part) => typeof part === 'string').join(': ')
    : undefined
}

function describeFailure(
  failure: ApiFailure,
  attemptCount: number,
  timeoutMs: number,
): [cause: string, remedy: string] {
  switch (failure.kind) {
    case 'status': {
      const { status, body } = failure.response
      const text = Buffer.from(body).toString()
      const detail = truncateText(formatErrorBody(parseObject(text) ?? {}) ?? text, 1000)
      return [`The API answered ${status} (${detail}).`, REMEDIES_BY_STATUS[status] ?? RETRY_LATER]
    }
    case 'interrupted':
      return [
        `The API's reply was cut short${attemptCount > 1 ? `, ${attemptCount} times` : ''}: ${failure.detail}`,
        RETRY_LATER,
      ]
    case 'credentials':
      return [
        'Recording calls Claude, and there are no credentials.',
        [
          '  Set a key:  export ANTHROPIC_API_KEY=...',
          'The tasks of agent.run can also be recorded with no key:',
          '  By your coding agent:  npx vitest-cua drive start  (`npx vitest-cua setup --skill` teaches it)',
          '  By hand:  npx vitest-cua run --record --manual',
          'Nothing was billed. A replay needs no key.',
        ].join('\n'),
      ]
    case 'timeout':
      return [`The API was silent for ${formatSeconds(timeoutMs)} (requestTimeout).`, RETRY_LATER]
    case 'connection':
      return [`Can't reach the API: ${failure.error.message}`, 'Check the network, and ANTHROPIC_BASE_URL.']
    case 'client':
      return [
        `The API client failed: ${failure.error.message}`,
        'Check the option client, and the ANTHROPIC_ environment variables.',
      ]
  }
}
