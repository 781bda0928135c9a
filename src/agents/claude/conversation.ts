import { getMaxImageCount } from '../../anthropic/models.ts'
import { buildRequestBody } from '../../anthropic/request.ts'
import { getContentBlocks } from '../../cassette/timeline.ts'
import { mapStrings, type JsonObject } from '../../core/json.ts'
import { redactTestData } from '../../core/secret.ts'
import { countTokens, getUsage } from '../../core/usage.ts'
import { getLiveModel, requestModelReply, type ApiContext, type ModelReply } from '../calls/api-client.ts'
import type { Settings } from '../../session/options.ts'

/** Cloud platforms have a lower request size limit than the Claude API. */
const MAX_REQUEST_BYTES = 20 * 2 ** 20
/** Token budget per allowed image. It leaves a margin in every context window, the smallest being 200,000 tokens. */
const TOKENS_PER_IMAGE = 1600

export interface Preamble {
  system: string
  tools: JsonObject[]
  betas: string[]
}

/** The source of the replies of one conversation. */
export interface Conversation {
  /** Whether a new conversation must finish the task. */
  readonly isFull: boolean
  addUserMessage(content: JsonObject[]): void
  requestReply(): Promise<ModelReply>
}

/**
 * A conversation with a live model. The history is append-only: changing an earlier message, including a screenshot,
 * invalidates the signatures of the thinking blocks.
 */
export class LiveConversation implements Conversation {
  readonly #session: ApiContext
  readonly #settings: Settings
  readonly #preamble: Preamble
  readonly #messages: JsonObject[] = []
  readonly #size = { images: 0, bytes: 0, tokens: 0 }

  constructor(session: ApiContext, settings: Settings, preamble: Preamble) {
    this.#session = session
    this.#settings = settings
    this.#preamble = preamble
  }

  /** With empty `content`, no message is added, and the next request resumes a paused turn. */
  addUserMessage(content: JsonObject[]): void {
    if (content.length === 0) return
    const json = JSON.stringify(content)
    this.#size.bytes += json.length
    this.#size.images += json.split('{"type":"image"').length - 1
    this.#messages.push({ role: 'user', content })
  }

  /** Whether the history exceeds the image, byte or token limit of one request. */
  get isFull(): boolean {
    const maxImageCount = getMaxImageCount(getLiveModel(this.#session, this.#settings))
    const size = this.#size
    return (
      this.#messages.length > 1 &&
      (size.images > maxImageCount ||
        size.bytes > MAX_REQUEST_BYTES ||
        size.tokens > maxImageCount * TOKENS_PER_IMAGE)
    )
  }

  /** Sends the history and returns the reply in its stored form. */
  async requestReply(): Promise<ModelReply> {
    const { effort, maxTokens } = this.#settings
    const model = getLiveModel(this.#session, this.#settings)
    const body = buildRequestBody({ ...this.#preamble, model, effort, maxTokens }, this.#messages)
    const modelReply = await requestModelReply(this.#session, this.#settings, body, this.#preamble.betas)
    const { usage } = modelReply.reply
    this.#messages.push({ role: 'assistant', content: buildHistoryContent(modelReply.reply) })
    this.#size.tokens = countTokens(getUsage({ usage }))
    return { ...modelReply, reply: toStoredReply(modelReply.reply) }
  }
}

/** The API may return an empty reply or a blank text block, and rejects both in a request. */
function buildHistoryContent(reply: JsonObject): JsonObject[] {
  const blocks = getContentBlocks(reply).filter(
    ({ type, text }) => type !== 'text' || String(text).trim() !== '',
  )
  return blocks.length > 0 ? blocks : [{ type: 'text', text: '(empty reply)' }]
}

/** Omits signatures and other fields that only the API needs, since a stored reply is never resent. */
function toStoredReply(reply: JsonObject): JsonObject {
  const content = getContentBlocks(reply).flatMap(
    ({ signature: _signature, caller: _caller, citations: _citations, ...block }) => {
      if (block.type === 'redacted_thinking' || block.thinking === '') return []
      const redactedFields = ['text', 'thinking', 'input']
        .filter((key) => key in block)
        .map((key) => [key, mapStrings(block[key], redactTestData)])
      return [{ ...block, ...Object.fromEntries(redactedFields) }]
    },
  )
  const tokenCounts = Object.entries(Object(reply.usage)).filter(
    ([, value]) => typeof value === 'number' && value > 0,
  )
  const { model, stop_reason, stop_details } = reply
  return {
    model,
    content,
    stop_reason,
    stop_details: stop_details ?? undefined,
    usage: Object.fromEntries(tokenCounts),
  }
}
