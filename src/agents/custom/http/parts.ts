import { isDeepStrictEqual } from 'node:util'
import { computeHash } from '../../../core/hash.ts'
import { toCanonicalJson, isObject, type JsonObject } from '../../../core/json.ts'

/**
 * A whole request in the form in which it is compared and stored: its parameters, `betas`, and each message under
 * a key of its own, such as `messages.2`. An image's source is a reference, `{ type: 'recorded', hash }`.
 */
export type RequestParts = JsonObject

/** These fields affect transport or billing, not the content of the request. */
const IGNORED_FIELDS = new Set(['stream', 'cache_control', 'eager_input_streaming'])
const IGNORED_BETA = /^(message-threads|fine-grained-tool-streaming|prompt-caching|extended-cache-ttl)-/

/** Cached, since every request uses the same keys. */
const messageKeys: string[] = []
const getMessageKey = (index: number) => (messageKeys[index] ??= `messages.${index}`)

export const isMessageKey = (key: string): boolean => /^messages\.\d+$/.test(key)

export function getMessages(parts: RequestParts): unknown[] {
  const messages: unknown[] = []
  while (getMessageKey(messages.length) in parts) messages.push(parts[getMessageKey(messages.length)])
  return messages
}

/** The hash that an image's source refers to, if the value is such a source. */
export function getImageHash(value: unknown): string | undefined {
  return isObject(value) && value.type === 'recorded' && typeof value.hash === 'string'
    ? value.hash
    : undefined
}

export function findImageHashes(value: unknown): string[] {
  if (typeof value !== 'object' || value === null) return []
  const name = getImageHash(value)
  return name ? [name] : Object.values(value).flatMap(findImageHashes)
}

/** `registerImage` returns the hash of an image's base64 data. */
export function toRequestParts(
  body: JsonObject,
  betas: string[],
  registerImage: (data: string) => string,
): RequestParts {
  const { messages, system, tools, ...parameters } = omitIgnoredFields(body)
  const requestedBetas = [...new Set(betas)]
    .filter((beta) => beta !== '' && !IGNORED_BETA.test(beta))
    .toSorted()
  const { model } = parameters
  return withMessages(
    omitIgnoredFields({
      model,
      system: normalizeContent(system, registerImage),
      tools: Array.isArray(tools)
        ? tools.map((tool: unknown) => (isObject(tool) ? omitIgnoredFields(tool) : tool))
        : tools,
      ...parameters,
      betas: requestedBetas.length > 0 ? requestedBetas : undefined,
    }),
    [messages ?? []].flat().map((message: unknown) => normalizeBlock(message, registerImage)),
  )
}

export function withMessages(parts: RequestParts, messages: unknown[]): RequestParts {
  const result = Object.fromEntries(Object.entries(parts).filter(([key]) => !isMessageKey(key)))
  for (const [index, message] of messages.entries()) result[getMessageKey(index)] = message
  return result
}

/** Returns the assistant message that `reply` becomes in the next request. */
export function toAssistantMessage(reply: JsonObject): unknown {
  return normalizeBlock({ role: 'assistant', content: reply.content }, computeHash)
}

/** Returns the parts that differ from `base`. A removed part is `null`. */
export function diffParts(base: RequestParts, parts: RequestParts): RequestParts {
  const changedKeys = Object.keys({ ...base, ...parts }).filter(
    (key) => !isDeepStrictEqual(base[key], parts[key]),
  )
  return Object.fromEntries(changedKeys.map((key) => [key, parts[key] ?? null]))
}

export function computeDigest(previous: string | undefined, request: RequestParts): string {
  return computeHash(previous ?? '', toCanonicalJson(request))
}

function omitIgnoredFields(object: JsonObject): JsonObject {
  const result = { ...object }
  for (const key of Object.keys(result))
    if (result[key] == null || IGNORED_FIELDS.has(key)) delete result[key]
  return result
}

/** Converts a string to a text block, as agents do when they add `cache_control`. */
function normalizeContent(content: unknown, registerImage: (data: string) => string): unknown {
  if (typeof content === 'string') return [{ type: 'text', text: content }]
  return Array.isArray(content)
    ? content.map((block: unknown) => normalizeBlock(block, registerImage))
    : content
}

/** Normalizes a message or a content block. Tool input is user data and is not modified. */
function normalizeBlock(value: unknown, registerImage: (data: string) => string): unknown {
  if (!isObject(value)) return value
  const result = omitIgnoredFields(value)
  const { type, content, source } = result
  if (content !== undefined) result.content = normalizeContent(content, registerImage)
  if (result.is_error === false) delete result.is_error
  if (type === 'image' && isObject(source) && typeof source.data === 'string')
    result.source = { type: 'recorded', hash: registerImage(source.data) }
  else if (isObject(source)) result.source = normalizeBlock(source, registerImage)
  return result
}
