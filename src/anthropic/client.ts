import { isObject, type JsonObject } from '../core/json.ts'
import { now, sleep } from '../core/time.ts'
import { getUsage, type Spend, type Usage } from '../core/usage.ts'
import { runAttempt, type AttemptResult } from './attempt.ts'
import type { Budget, CostLimits } from './budget.ts'
import { ApiError, formatErrorBody, isTransientFailure, type ApiFailure } from './errors.ts'
import { parseObject } from './event-stream.ts'
import { calculateCost, type Price } from './prices.ts'
import { decodeAttempt, estimateFailedUsage, getHeader, type ApiReply } from './reply.ts'
import { createStreamTransport, type SdkClient } from './sdk-transport.ts'
import type { HttpResponse, Transport } from './transport.ts'
import { createWorkerTransport } from './worker-transport.ts'

const MAX_ATTEMPT_COUNT = 3
const INITIAL_RETRY_DELAY_MS = 500
const MAX_RETRY_DELAY_MS = 60_000
/** These errors are caused by the request's content, so the same request always gets them. */
const REQUEST_ERROR_STATUSES = [400, 404, 413, 422]

export interface ApiClientOptions {
  settings: CostLimits & { requestTimeout: number; prices?: Record<string, Price> }
  budget?: Pick<Budget, 'assertAvailable' | 'addCost'>
  /** Any of them cancels the request. */
  signals: AbortSignal[]
  /** Called for each attempt that was answered or billed, failed ones included. */
  onSpend?(spend: Spend): void
}

export interface TimedReply extends ApiReply {
  /** In USD, of the attempt that succeeded. */
  cost: number
  ms: number
}

/** The retry, timeout, budget and error handling of every request to the Claude API. */
export class ApiClient {
  readonly #options: ApiClientOptions

  constructor(options: ApiClientOptions) {
    this.#options = options
  }

  /** Streams one message, with `sdkClient` or else the SDK's default client. Throws on every API error. */
  async createMessage(body: JsonObject, betas: string[], sdkClient?: SdkClient): Promise<TimedReply> {
    const headers: Record<string, string> = betas.length > 0 ? { 'anthropic-beta': betas.join(',') } : {}
    const transport = sdkClient
      ? createStreamTransport(sdkClient, body, { headers, timeoutMs: this.#options.settings.requestTimeout })
      : createWorkerTransport({
          method: 'POST',
          path: '/v1/messages',
          headers,
          body: { ...body, stream: true },
        })
    return this.#sendWithRetries(transport, body, (outcome) => {
      if ('kind' in outcome || outcome.reply.type !== 'error') return outcome
      const { reply } = outcome
      const errorType = isObject(reply.error) && reply.error.type
      return { kind: 'interrupted', detail: formatErrorBody(reply) ?? 'error', errorType }
    })
  }

  /**
   * Sends a request of a user's own agent, whose parsed body is `body`. An error that is caused by the request, and a
   * stream that ends in an `error` event, are returned as replies for the agent to handle.
   */
  forwardMessage(transport: Transport, body: JsonObject): Promise<TimedReply> {
    return this.#sendWithRetries(transport, body, (outcome) => {
      if (!('response' in outcome) || !REQUEST_ERROR_STATUSES.includes(outcome.response.status))
        return outcome
      const reply = parseObject(Buffer.from(outcome.response.body).toString())
      return reply ? { reply, status: outcome.response.status } : outcome
    })
  }

  /** Sends a request to any other endpoint. It may not be idempotent, so it is sent once. */
  async forwardRequest(transport: Transport): Promise<HttpResponse> {
    const { response, error } = await this.#runAttempt(transport)
    this.#throwIfCancelled()
    if (error) throw new ApiError({ kind: error.kind, error }, 1, this.#options.settings.requestTimeout)
    return response!
  }

  async #sendWithRetries(
    transport: Transport,
    body: JsonObject,
    mapOutcome: (outcome: ApiReply | ApiFailure) => ApiReply | ApiFailure,
  ): Promise<TimedReply> {
    const { budget, settings, signals } = this.#options
    for (let attemptCount = 1; ; attemptCount++) {
      budget?.assertAvailable(settings)
      const startTime = now()
      const result = await this.#runAttempt(transport)
      const outcome = mapOutcome(decodeAttempt(result))
      const estimate =
        'kind' in outcome || outcome.reply.type === 'error' ? estimateFailedUsage(result, body) : undefined
      if (!('kind' in outcome)) {
        const cost = this.#chargeUsage(body, estimate ?? getUsage(outcome.reply))
        return { ...outcome, cost: Number(cost.toFixed(6)), ms: Math.round(now() - startTime) }
      }
      if (estimate) this.#chargeUsage(body, estimate)
      this.#throwIfCancelled()
      const delayMs = getRetryDelayMs(outcome, attemptCount)
      if (delayMs === undefined) throw new ApiError(outcome, attemptCount, settings.requestTimeout)
      await sleep(delayMs, AbortSignal.any(signals))
    }
  }

  #runAttempt(transport: Transport): Promise<AttemptResult> {
    this.#throwIfCancelled()
    return runAttempt(transport, this.#options.settings.requestTimeout, this.#options.signals)
  }

  #throwIfCancelled(): void {
    for (const signal of this.#options.signals) if (signal.aborted) throw signal.reason
  }

  #chargeUsage({ model }: JsonObject, usage: Usage): number {
    const cost = calculateCost(String(model), usage, this.#options.settings.prices)
    this.#options.onSpend?.({ usage, cost })
    this.#options.budget?.addCost(cost)
    return cost
  }
}

/** Returns `undefined` if the request must not be retried. */
function getRetryDelayMs(failure: ApiFailure, attemptCount: number): number | undefined {
  if (attemptCount === MAX_ATTEMPT_COUNT || !isTransientFailure(failure)) return undefined
  const readHeader = (name: string) =>
    failure.kind === 'status' ? getHeader(failure.response, name) : undefined
  const requestedMs = Number(readHeader('retry-after-ms') ?? Number(readHeader('retry-after')) * 1000)
  if (readHeader('x-should-retry') === 'false' || requestedMs > MAX_RETRY_DELAY_MS) return undefined
  return requestedMs >= 0 ? requestedMs : INITIAL_RETRY_DELAY_MS * 2 ** (attemptCount - 1)
}
