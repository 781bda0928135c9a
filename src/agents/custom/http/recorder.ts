import { AsyncLocalStorage } from 'node:async_hooks'
import { ApiError, isTransientFailure } from '../../../anthropic/errors.ts'
import { parseObject } from '../../../anthropic/event-stream.ts'
import type { Transport } from '../../../anthropic/transport.ts'
import type { EntryOf } from '../../../cassette/schema.ts'
import { CuaError, getErrorMessage } from '../../../core/errors.ts'
import type { Frame } from '../../../core/frame.ts'
import type { JsonObject } from '../../../core/json.ts'
import { redact } from '../../../core/secret.ts'
import { quoteText } from '../../../core/text.ts'
import { createApiClient } from '../../calls/api-client.ts'
import type { Normalizer } from '../../../session/options.ts'
import type { CustomAgent } from '../custom-agent.ts'
import { assertNoHandover } from '../../../strategies/handover.ts'
import type { CustomAgentRequest, CompletionRequest, RecordingContext } from '../../../strategies/strategy.ts'
import { loadOption } from '../../../session/user-modules.ts'
import { mayCallApi } from './api.ts'
import { RequestHistory } from './history.ts'
import { resemblesScreen } from './live-images.ts'
import { RequestMatcher } from './match.ts'
import { findImageHashes, toRequestParts, type RequestParts } from './parts.ts'
import { createErrorResponse, relayResponse, toResponse } from './responses.ts'
import { RequestRedactor } from './secrets.ts'

export const RECORDED_PATH = /\/v1\/messages(\/count_tokens)?$/

/** Set during the recorder's upstream requests, so that they are not intercepted as agent requests. */
export const upstreamScope = new AsyncLocalStorage<true>()

/** An agent request, from the middleware, the proxy or an msw handler. */
export interface IncomingRequest {
  method: string
  path: string
  headers: Headers
  /** The body. It is read only on the paths that are recorded. */
  text(): string | Promise<string>
  /** Aborts when the agent cancels the request. */
  signal?: AbortSignal | null
  /** Creates the upstream transport. `body` replaces the original body. Replay never calls this. */
  createTransport(body?: string): Transport | Promise<Transport>
}

interface PendingRequest {
  parts: RequestParts
  body: JsonObject
  createTransport: () => Transport | Promise<Transport>
  signal: IncomingRequest['signal']
}

/** Records and replays a custom agent's requests. Each one receives a reply or an error response, or fails the test. */
export class Recorder {
  readonly #agent: CustomAgent
  readonly #history = new RequestHistory()
  readonly #redactor: RequestRedactor
  #matcher: RequestMatcher | undefined
  #generatedIdCount = 0

  constructor(agent: CustomAgent) {
    this.#agent = agent
    this.#redactor = new RequestRedactor(agent)
  }

  /** Rejects with the test's failure, or with a transient `ApiError` if the API is unreachable. */
  async handleRequest(incoming: IncomingRequest): Promise<Response> {
    const agent = this.#agent
    const { method, path, headers } = incoming
    agent.assertActive()
    const route = method === 'POST' ? RECORDED_PATH.exec(path) : null
    if (!route) return this.#forwardUnrecorded(incoming)
    try {
      const text = await incoming.text()
      const originalBody = parseObject(text)
      if (!originalBody)
        throw new CuaError(
          `The agent sent ${path} a body that is not a JSON object: ${quoteText(redact(text))}`,
        )
      const body = await this.#redactor.redact(originalBody)
      const betas = (headers.get('anthropic-beta') ?? '').split(/\s*,\s*/)
      const requestParts = toRequestParts(body, betas, (data) => agent.images.register(data))
      const parts = {
        ...(route[1] && { endpoint: 'count_tokens' }),
        ...this.#history.expandThread(requestParts),
      }
      const createTransport = () =>
        incoming.createTransport(body === originalBody ? text : JSON.stringify(body))
      const entry = await this.#requestCompletion(
        { parts, body, createTransport, signal: incoming.signal },
        'thread' in requestParts,
      )
      return toResponse(entry, body.stream === true)
    } catch (error) {
      // The agent decides whether a transient failure, or a request that it cancelled, fails the test.
      if (
        [incoming.signal, agent.session.signal].some((signal) => signal?.aborted && signal.reason === error)
      )
        throw error
      if (!isTransientApiError(error)) throw await agent.fail(error)
      if (error.failure.kind === 'status') return relayResponse(error.failure.response)
      throw error
    }
  }

  async #forwardUnrecorded(incoming: IncomingRequest): Promise<Response> {
    if (!mayCallApi(this.#agent.session.mode)) {
      return createErrorResponse(
        `${incoming.method} ${incoming.path} is not recorded, and a replay never reaches the API. Only POST /v1/messages and /v1/messages/count_tokens are recorded. Mock this call, or leave it out of the test.`,
      )
    }
    const { session } = this.#agent
    const client = createApiClient(session, session.settings, incoming.signal)
    const transport = await incoming.createTransport()
    return relayResponse(await upstreamScope.run(true, () => client.forwardRequest(transport)))
  }

  /** The entry and its screen check share one lock acquisition, so that no concurrent request runs between them. */
  async #requestCompletion(
    pendingRequest: PendingRequest,
    isThreaded: boolean,
  ): Promise<EntryOf<'completion'>> {
    const agent = this.#agent
    const { parts } = pendingRequest
    let releaseLock: (() => void) | undefined
    const acquireLock = async () => void (releaseLock ??= await agent.acquireLock())
    try {
      const entry = await agent.session.requestCompletion(
        await this.#buildCompletionRequest(pendingRequest, acquireLock),
      )
      assertNoHandover(entry)
      await acquireLock()
      this.#history.add({ entry, parts, isThreaded })
      await agent.handleReply(parts, entry)
      return entry
    } finally {
      releaseLock?.()
    }
  }

  async #buildCompletionRequest(
    pendingRequest: PendingRequest,
    acquireLock: () => Promise<void>,
  ): Promise<CompletionRequest> {
    const agent = this.#agent
    const { session, images, sendsInputDirectly } = agent
    const { settings, logger } = session
    const { parts } = pendingRequest
    const normalize = await loadOption<Normalizer | undefined>('normalize', settings.normalize, session.host)
    let recordingContext: RecordingContext | undefined
    let screen: Frame | undefined
    const customAgent: CustomAgentRequest = {
      mayHaveSentInput: sendsInputDirectly,
      reorderTimeoutMs: settings.matchTimeout,
      async prepare(context) {
        recordingContext = context
        await agent.withLock(async () => {
          if (sendsInputDirectly) await session.strategy.interrupt()
          screen = await session.captureScreen()
          await context.startFrameRecorder()
        })
      },
      findDifference: (entry, cassette) => {
        if (this.#matcher?.cassette !== cassette) this.#matcher = new RequestMatcher(cassette, images)
        const ignored = logger.ignored
          .filter(({ to }) => to > logger.durations.length)
          .map(({ rect }) => rect)
        return this.#matcher.findDifference(entry, parts, {
          normalize,
          tolerance: settings.tolerance,
          masker: session.desktop?.drawnSecrets,
          ignored,
          patterns: session.desktop?.ignoredPatterns ?? [],
          capturesDesktop: sendsInputDirectly,
        })
      },
    }
    const send: CompletionRequest['send'] = async () => {
      const result = await this.#sendUpstream(pendingRequest)
      await acquireLock()
      const stored = this.#history.toStoredRequest(parts)
      const isScreen = (frame: Frame) =>
        screen !== undefined && (agent.hasZoomed || resemblesScreen(frame, screen))
      const sent =
        recordingContext && (await images.store(findImageHashes(stored.request), recordingContext, isScreen))
      return { ...stored, sent, ...result, check: agent.selectScreenCheck(result.reply) }
    }
    return { previous: null, digest: '', customAgent, send }
  }

  async #sendUpstream({ parts, body, createTransport, signal }: PendingRequest) {
    const { session } = this.#agent
    const client = createApiClient(session, session.settings, signal)
    const transport = await createTransport()
    const result = await upstreamScope.run(true, () =>
      client.forwardMessage(transport, { ...body, model: parts.model }),
    )
    const reply: JsonObject = await this.#redactor.redact(result.reply)
    const id =
      typeof reply.id === 'string'
        ? reply.id
        : `${parts.endpoint ? 'count' : 'error'}_${++this.#generatedIdCount}`
    return { id, ...result, reply }
  }
}

function isTransientApiError(error: unknown): error is ApiError {
  return error instanceof ApiError && isTransientFailure(error.failure)
}

/** Converts a rejection to an error response, for the proxy and the msw handlers. */
export async function handleHttpRequest(recorder: Recorder, incoming: IncomingRequest): Promise<Response> {
  try {
    return await recorder.handleRequest(incoming)
  } catch (error) {
    return createErrorResponse(redact(getErrorMessage(error)), isTransientApiError(error) ? 502 : 400)
  }
}
