import { isObject, type JsonObject } from '../core/json.ts'
import { parseModelId } from './models.ts'

/** The fields of a request that are the same all through a conversation. */
export interface RequestConfig {
  model: string
  system: string
  tools: JsonObject[]
  effort?: unknown
  maxTokens?: number
}

export function buildRequestBody(
  { model, system, tools, effort, maxTokens }: RequestConfig,
  messages: JsonObject[],
) {
  // An unrecognized id, such as a deployment's name, may stand for a model that rejects adaptive thinking.
  const thinksByDefault = (parseModelId(model)?.version ?? 0) >= 5
  return {
    model,
    max_tokens: maxTokens ?? getDefaultMaxTokens(model, effort),
    system,
    tools,
    // These models put their notes between calls into thinking blocks, which are empty unless a display is requested.
    ...(thinksByDefault && { thinking: { type: 'adaptive', display: 'summarized' } }),
    ...(effort !== undefined && { output_config: { effort } }),
    messages: addCacheBreakpoint(messages),
  }
}

/** Thinking counts towards `max_tokens`, and grows with `effort`. */
function getDefaultMaxTokens(model: string, effort: unknown): number {
  if ((parseModelId(model)?.version ?? Infinity) < 3.7) return 8192
  return effort === 'xhigh' || effort === 'max' ? 64_000 : 32_000
}

/** Marks the last block of the last user message. Legacy Bedrock rejects the top-level `cache_control` field. */
function addCacheBreakpoint(messages: JsonObject[]): JsonObject[] {
  const index = messages.findLastIndex(({ role }) => role === 'user')
  const message = messages[index]
  const content: unknown[] = Array.isArray(message?.content) ? message.content : []
  const lastBlock = content.at(-1)
  if (!isObject(lastBlock)) return messages
  const markedBlock = { ...lastBlock, cache_control: { type: 'ephemeral' } }
  return messages.with(index, { ...message, content: content.with(-1, markedBlock) })
}
