import { debuglog } from 'node:util'
import { CuaError } from './errors.ts'
import { now, timers } from './time.ts'

const debug = debuglog('vitest-cua')

/** Node fires a timer with a larger delay after 1 ms. */
const MAX_TIMER_DELAY_MS = 2 ** 31 - 1
const MAX_CALL_LOG_LENGTH = 20

/** A `Deadline` expired. The message names the operation and the timeout, followed by the call log. */
export class TimeoutError extends CuaError {}

/**
 * The time limit, abort signal and call log of one wait. Declare it with `using`, so that `NODE_DEBUG=vitest-cua`
 * prints its duration. It holds a timer and an abort listener only while `wait` or `waitOrTimeout` is pending.
 */
export class Deadline implements Disposable {
  /** Completes the phrase "waiting for". It is printed without redaction, so it must not contain user text. */
  readonly subject: string
  readonly signal: AbortSignal | undefined
  readonly startTime = now()
  readonly #callLog: string[] = []
  #timeoutMs: number

  constructor(subject: string, timeoutMs: number, signal?: AbortSignal) {
    this.subject = subject
    this.signal = signal
    this.#timeoutMs = timeoutMs
    if (debug.enabled) debug('waiting for %s (timeout %d ms)', subject, Math.round(timeoutMs))
  }

  get elapsedMs(): number {
    return now() - this.startTime
  }

  get remainingMs(): number {
    return Math.max(0, this.#timeoutMs - this.elapsedMs)
  }

  get expired(): boolean {
    return this.remainingMs === 0
  }

  /** Moves the expiry to `remainingMs` from now. A pending `wait` keeps its earlier expiry. */
  reset(remainingMs: number): void {
    this.#timeoutMs = this.elapsedMs + remainingMs
  }

  /** Appends to the call log, which the timeout error includes. */
  log(message: string): void {
    const entry = `${message} (at ${Math.round(this.elapsedMs)} ms)`
    if (this.#callLog.push(entry) > MAX_CALL_LOG_LENGTH) this.#callLog.shift()
    debug('%s: %s', this.subject, entry)
  }

  /** Throws the signal's reason if it has aborted, or a `TimeoutError` if the deadline has expired. */
  throwIfExpired(): void {
    this.signal?.throwIfAborted()
    if (this.expired) throw this.createTimeoutError()
  }

  createTimeoutError(): TimeoutError {
    const headline = `Timed out after ${Math.round(this.#timeoutMs)} ms waiting for ${this.subject}.`
    const callLog = this.#callLog.map((entry) => `\n  - ${entry}`).join('')
    return new TimeoutError(callLog ? `${headline}\nCall log:${callLog}` : headline)
  }

  /** Awaits `promise`. Rejects with `createError()` on expiry, and with the signal's reason on abort. */
  wait<Result>(
    promise: PromiseLike<Result>,
    createError: () => Error = () => this.createTimeoutError(),
  ): Promise<Result> {
    return this.#race(promise, () => Promise.reject(createError()))
  }

  /** Like `wait`, but resolves to `undefined` on expiry. */
  waitOrTimeout<Result>(promise: PromiseLike<Result>): Promise<Result | undefined> {
    return this.#race<Result | undefined>(promise, () => undefined)
  }

  [Symbol.dispose](): void {
    if (!debug.enabled) return
    const outcome = this.signal?.aborted ? ' (aborted)' : this.expired ? ' (expired)' : ''
    debug('waited %d ms for %s%s', Math.round(this.elapsedMs), this.subject, outcome)
  }

  async #race<Result>(
    promise: PromiseLike<Result>,
    onExpiry: () => Result | Promise<Result>,
  ): Promise<Result> {
    const { signal } = this
    const outcome = Promise.withResolvers<Result>()
    let immediate: NodeJS.Immediate | undefined
    const timer = timers.setTimeout(
      // After this process stalls, timers fire before pending I/O is read. Poll once before reporting expiry.
      () => (immediate = timers.setImmediate(() => outcome.resolve(onExpiry()))),
      Math.min(Math.ceil(this.remainingMs), MAX_TIMER_DELAY_MS),
    )
    const onAbort = () => outcome.reject(signal?.reason)
    if (signal?.aborted) onAbort()
    signal?.addEventListener('abort', onAbort)
    promise.then(outcome.resolve, outcome.reject)
    try {
      return await outcome.promise
    } finally {
      timers.clearTimeout(timer)
      timers.clearImmediate(immediate)
      signal?.removeEventListener('abort', onAbort)
    }
  }
}

/** Awaits one promise under its own `Deadline`, and resolves to `undefined` on expiry. */
export async function waitOrTimeout<Result>(
  subject: string,
  timeoutMs: number,
  promise: PromiseLike<Result>,
): Promise<Result | undefined> {
  using deadline = new Deadline(subject, timeoutMs)
  return await deadline.waitOrTimeout(promise)
}
