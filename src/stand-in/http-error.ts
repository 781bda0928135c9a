const ERROR_TYPES: Record<number, string> = {
  400: 'invalid_request_error',
  401: 'authentication_error',
  402: 'billing_error',
  403: 'permission_error',
  404: 'not_found_error',
  409: 'conflict_error',
  413: 'request_too_large',
  429: 'rate_limit_error',
  504: 'timeout_error',
  529: 'overloaded_error',
}

/** Thrown to send an HTTP error response in the API's format. */
export class HttpError extends Error {
  readonly status: number
  readonly headers: Record<string, string>

  constructor(status: number, message: string, headers: Record<string, string> = {}) {
    super(message)
    this.status = status
    this.headers = headers
  }

  get body() {
    return { type: 'error', error: { type: ERROR_TYPES[this.status] ?? 'api_error', message: this.message } }
  }
}

/** Throws a 400 error if `isInvalid` is truthy. As in the API, the message starts with the field's path. */
export function rejectIf(isInvalid: unknown, path: string, problem: string): void {
  if (isInvalid) throw new HttpError(400, `${path}: ${problem}`)
}
