import { isObject, type JsonObject } from './json.ts'

// A message of the Messages API as a stream of server-sent events.

/** One event's text. The API pads its JSON with spaces, so a reader must not count on exact text. */
export function formatEvent(event: JsonObject, padding = 0): string {
  const name = String(event.type).replaceAll(/\s/g, '')
  return `event: ${name}\ndata: ${JSON.stringify(event).slice(0, -1)}${' '.repeat(padding)}}\n\n`
}

/** Splits a block's text, thinking or JSON into one chunk per delta. */
export type TextChunker = (text: string, block: JsonObject) => string[]

const pickKeys = (from: JsonObject, keys: string[]): JsonObject =>
  Object.fromEntries(keys.filter((key) => key in from).map((key) => [key, from[key]]))

/** Converts a message to the stream events that accumulate to it. */
export function toStreamEvents(
  message: JsonObject,
  chunkText: TextChunker = (text) => (text ? [text] : []),
): JsonObject[] {
  const stopFields = pickKeys(message, ['stop_reason', 'stop_sequence', 'stop_details', 'container'])
  const nullStopFields = Object.fromEntries(Object.keys(stopFields).map((key) => [key, null]))
  const blocks = Array.isArray(message.content) ? message.content.filter(isObject) : []
  return [
    { type: 'message_start', message: { ...message, ...nullStopFields, content: [] } },
    ...blocks.flatMap((block, index) => {
      const { start, deltas } = splitBlock(block, chunkText)
      return [
        { type: 'content_block_start', index, content_block: { ...block, ...start } },
        ...deltas.map((delta) => ({ type: 'content_block_delta', index, delta })),
        { type: 'content_block_stop', index },
      ]
    }),
    {
      type: 'message_delta',
      delta: stopFields,
      ...pickKeys(message, ['usage', 'context_management', 'input_transformations']),
    },
    { type: 'message_stop' },
  ]
}

function splitBlock(block: JsonObject, chunkText: TextChunker): { start: JsonObject; deltas: JsonObject[] } {
  const { type, text, thinking, signature, input, citations } = block
  if (type === 'text' && typeof text === 'string') {
    const citationDeltas = (Array.isArray(citations) ? citations : []).map((citation: unknown) => ({
      type: 'citations_delta',
      citation,
    }))
    return {
      start: { text: '', ...(citationDeltas.length > 0 && { citations: [] }) },
      deltas: [
        ...citationDeltas,
        ...chunkText(text, block).map((chunk) => ({ type: 'text_delta', text: chunk })),
      ],
    }
  }
  if (type === 'thinking' && typeof thinking === 'string' && typeof signature === 'string') {
    const thinkingDeltas = chunkText(thinking, block).map((chunk) => ({
      type: 'thinking_delta',
      thinking: chunk,
    }))
    return {
      start: { thinking: '', signature: '' },
      deltas: [...thinkingDeltas, { type: 'signature_delta', signature }],
    }
  }
  if (type === 'compaction') {
    const delta = { type: 'compaction_delta', ...pickKeys(block, ['content', 'encrypted_content']) }
    return { start: { content: null }, deltas: [delta] }
  }
  if (!String(type).endsWith('tool_use') || !isObject(input)) return { start: {}, deltas: [] }
  const jsonChunks = ['', ...chunkText(JSON.stringify(input).replace(/^\{\}$/, ''), block)]
  return {
    start: { input: {} },
    deltas: jsonChunks.map((chunk) => ({ type: 'input_json_delta', partial_json: chunk })),
  }
}
