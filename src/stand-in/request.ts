import * as v from 'valibot'
import { HttpError } from './http-error.ts'

const OptionalString = v.optional(v.string())
const CacheControl = v.nullish(
  v.strictObject({ type: v.literal('ephemeral'), ttl: v.optional(v.picklist(['5m', '1h'])) }),
)

const blockFields = {
  type: v.string(),
  text: OptionalString,
  source: v.optional(
    v.union([
      v.string(),
      v.looseObject({ type: v.string(), media_type: OptionalString, data: OptionalString }),
    ]),
  ),
  transformations: v.nullish(v.looseObject({ oversized_image: OptionalString })),
  cache_control: CacheControl,
}

const InnerBlock = v.looseObject(blockFields)

const BlockSchema = v.looseObject({
  ...blockFields,
  id: OptionalString,
  name: OptionalString,
  input: v.optional(v.record(v.string(), v.unknown())),
  tool_use_id: OptionalString,
  toolset_name: v.nullish(v.string()),
  is_error: v.optional(v.boolean()),
  content: v.nullish(v.union([v.string(), v.array(InnerBlock), InnerBlock])),
  thinking: OptionalString,
  signature: OptionalString,
})

const Content = v.union([v.string(), v.array(BlockSchema)])

const ToolSchema = v.looseObject({
  type: v.nullish(v.string()),
  name: OptionalString,
  configs: v.nullish(
    v.record(
      v.string(),
      v.nullable(v.strictObject({ enabled: v.nullish(v.boolean()), defer_loading: v.nullish(v.boolean()) })),
    ),
  ),
  cache_control: CacheControl,
})

/** Valid API fields that the stand-in ignores. */
const IGNORED_FIELDS = [
  'billing_policy',
  'compaction',
  'container',
  'context_management',
  'diagnostics',
  'fallback_credit_token',
  'fallbacks',
  'inference_geo',
  'mcp_servers',
  'metadata',
  'output_format',
  'resumption',
  'server_timeout_minutes',
  'service_tier',
  'speed',
  'stop_sequences',
] as const

// Strict, which also refuses `temperature`, `top_p` and `top_k`.
const RequestSchema = v.strictObject({
  ...v.entriesFromList(IGNORED_FIELDS, v.optional(v.unknown())),
  model: v.string(),
  max_tokens: v.optional(v.pipe(v.number(), v.integer(), v.minValue(0))),
  messages: v.pipe(
    v.array(v.looseObject({ role: v.picklist(['user', 'assistant', 'system']), content: Content })),
    v.nonEmpty(),
  ),
  system: v.optional(Content),
  tools: v.optional(v.array(ToolSchema)),
  tool_choice: v.optional(
    v.looseObject({ type: v.picklist(['auto', 'any', 'tool', 'none']), name: OptionalString }),
  ),
  thinking: v.optional(
    v.looseObject({
      type: v.picklist(['enabled', 'adaptive', 'disabled', 'between_tools']),
      display: v.nullish(v.string()),
      block_binding: v.nullish(v.looseObject({ prefix_mismatch_behavior: v.nullish(v.string()) })),
    }),
  ),
  output_config: v.optional(
    v.looseObject({ effort: v.nullish(v.picklist(['low', 'medium', 'high', 'xhigh', 'max'])) }),
  ),
  thread: v.nullish(v.looseObject({ type: v.string(), previous_message_id: OptionalString })),
  cache_control: CacheControl,
  stream: v.optional(v.boolean()),
})

/** The body of a request to the Messages API. */
export type MessagesRequest = v.InferOutput<typeof RequestSchema>
export type Message = MessagesRequest['messages'][number]
export type Block = v.InferOutput<typeof BlockSchema>
export type Tool = v.InferOutput<typeof ToolSchema>

export function parseRequest(json: string): MessagesRequest {
  const parsed = v.safeParse(v.pipe(v.string(), v.parseJson(), RequestSchema), json, { abortEarly: true })
  if (parsed.success) return parsed.output
  const [issue] = parsed.issues
  const problem = issue.expected === 'never' ? 'extra inputs are not permitted' : issue.message.slice(0, 300)
  throw new HttpError(400, `${v.getDotPath(issue) ?? 'body'}: ${problem}`)
}

export function getBlocks(content: string | Block | Block[] | null | undefined): Block[] {
  return typeof content === 'string' ? [{ type: 'text', text: content }] : [content ?? []].flat()
}

export interface LocatedBlock {
  block: Block
  /** Such as `messages.2.content.0`. */
  path: string
}

function locateBlocks(content: Block['content'] | Block[], path: string): LocatedBlock[] {
  return getBlocks(content).map((block, index) => ({ block, path: `${path}.${index}` }))
}

export interface MergedMessage {
  role: Message['role']
  blocks: LocatedBlock[]
}

/** Merges consecutive messages of the same role, as the API does. */
export function mergeMessages({ messages }: MessagesRequest): MergedMessage[] {
  const mergedMessages: MergedMessage[] = []
  for (const [index, { role, content }] of messages.entries()) {
    const blocks = locateBlocks(content, `messages.${index}.content`)
    const last = mergedMessages.at(-1)
    if (last?.role === role) last.blocks.push(...blocks)
    else mergedMessages.push({ role, blocks })
  }
  return mergedMessages
}

/** Returns the nested blocks, followed by the block itself. */
export function flattenBlock(outer: LocatedBlock): LocatedBlock[] {
  const inner = Array.isArray(outer.block.content)
    ? locateBlocks(outer.block.content, `${outer.path}.content`)
    : []
  return [...inner, outer]
}

/** Returns all prompt blocks in the API's order: tools, system, messages. */
export function getPrompt(request: MessagesRequest): LocatedBlock[] {
  const tools = (request.tools ?? []).map((tool) => ({ ...tool, type: tool.type ?? 'custom' }))
  return [
    ...locateBlocks(tools, 'tools'),
    ...locateBlocks(request.system || [], 'system'),
    ...mergeMessages(request).flatMap(({ blocks }) => blocks),
  ]
}
