import { checkConversation } from './check-conversation.ts'
import { checkParameters } from './check-parameters.ts'
import { checkTools } from './check-tools.ts'
import { ImageCache } from './images.ts'
import { getModel } from './models.ts'
import { getPrefixes } from './prefixes.ts'
import { HttpError, rejectIf } from './http-error.ts'
import { createReply, type Reply } from './reply.ts'
import { getBlocks, type MessagesRequest } from './request.ts'
import { getScriptPosition, resolveScriptedReply, type Scripts } from './script.ts'
import { checkSignatures } from './signatures.ts'
import { toCanonicalJson } from '../core/json.ts'
import { UsageMeter } from './usage.ts'

/** A reply, and the transport fault to inject while sending it. */
export interface ApiResponse {
  reply: Reply
  thinkMs?: number
  fault?: 'cut' | 'stall' | HttpError
}

const THREADS_BETA = 'message-threads-2026-08-12'

/** The Messages API without the HTTP layer: validates each request and replies from the scripts. */
export class MessagesApi {
  readonly #scripts: Scripts
  readonly #images = new ImageCache()
  readonly #meter = new UsageMeter()
  readonly #attemptCounts = new Map<string, number>()
  readonly #threads = new Map<string, MessagesRequest>()
  readonly #pausedContents = new Set<string>()

  constructor(scripts: Scripts) {
    this.#scripts = scripts
  }

  async countTokens(request: MessagesRequest, betas: string[]): Promise<number> {
    return (await this.#validateRequest(request, betas)).prefixes.at(-1)?.tokens ?? 0
  }

  async createMessage(receivedRequest: MessagesRequest, betas: string[]): Promise<ApiResponse> {
    rejectIf(receivedRequest.max_tokens === undefined, 'max_tokens', 'is required')
    rejectIf(
      receivedRequest.thread && !betas.includes(THREADS_BETA),
      'thread',
      `needs the beta ${THREADS_BETA}`,
    )
    const request = this.#expandThread(receivedRequest)
    const validated = await this.#validateRequest(request, betas)
    const turn = await resolveScriptedReply(this.#scripts, request)

    const position = JSON.stringify(getScriptPosition(request))
    const attempt = (this.#attemptCounts.get(position) ?? 0) + 1
    this.#attemptCounts.set(position, attempt)
    const shouldInject = (times: boolean | number = false) => times === true || attempt <= Number(times)
    let fault: ApiResponse['fault'] = shouldInject(turn.cut)
      ? 'cut'
      : shouldInject(turn.stall)
        ? 'stall'
        : undefined
    if (turn.error && shouldInject(turn.error.times ?? true)) {
      const {
        status,
        message = `The script of the stand-in answers ${status}.`,
        headers,
        midStream,
      } = turn.error
      fault = new HttpError(status, message, headers)
      if (!(midStream && request.stream)) throw fault
    }

    const reply = createReply(turn, { ...validated, request, meter: this.#meter })
    if (['pause_turn', 'compaction'].includes(reply.stop_reason))
      this.#pausedContents.add(toCanonicalJson(reply.content))
    if (request.thread) {
      const messages = [...request.messages, { role: 'assistant' as const, content: reply.content }]
      this.#threads.set(reply.id, { ...request, messages })
    }
    return { reply, thinkMs: turn.thinkMs, fault }
  }

  /** Restores the full history of a request that continues a message thread. */
  #expandThread(request: MessagesRequest): MessagesRequest {
    const id = request.thread?.previous_message_id
    if (id === undefined) return request
    const previousRequest = this.#threads.get(id)
    if (!previousRequest) throw new HttpError(404, `thread.previous_message_id: no thread ends with ${id}`)
    const { system, tools, messages } = previousRequest
    return { system, tools, ...request, messages: [...messages, ...request.messages] }
  }

  async #validateRequest(request: MessagesRequest, betas: string[]) {
    const model = getModel(request.model)
    checkParameters(request, model, betas)
    checkTools(request, model, betas)
    checkConversation(request)
    const last = request.messages.at(-1)
    rejectIf(
      last?.role === 'assistant' &&
        !model.prefill &&
        !this.#pausedContents.has(toCanonicalJson(getBlocks(last.content))),
      'messages',
      'this model takes no prefill, so the conversation must end with a user message',
    )
    await this.#images.check(request, model)
    const prefixes = getPrefixes(request, this.#images)
    checkSignatures(request, prefixes, model)
    return { model, prefixes }
  }
}
