import { isObject, type JsonObject } from '../core/json.ts'

/** A stream that ended before its message did, and gave no reason. */
export class IncompleteStreamError extends Error {}

export function parseObject(json: string): JsonObject | undefined {
  try {
    const value: unknown = JSON.parse(json)
    return isObject(value) ? value : undefined
  } catch {
    return undefined
  }
}

/** Yields each event's data, or `undefined` where it is not a JSON object. An event ends with an empty line. */
export function* readEvents(text: string): Generator<JsonObject | undefined> {
  let dataLines: string[] = []
  for (const line of text.split(/\r\n|\n|\r/).slice(0, -1)) {
    if (line.startsWith('data:')) dataLines.push(line.slice('data:'.length))
    if (line !== '' || dataLines.length === 0) continue
    yield parseObject(dataLines.join('\n'))
    dataLines = []
  }
}

/** The events of a whole stream. Malformed data is tolerated only after `message_stop`. */
export function parseEvents(text: string): JsonObject[] {
  const events: JsonObject[] = []
  for (const event of readEvents(text)) {
    if (event) events.push(event)
    else if (!events.some(({ type }) => type === 'message_stop'))
      throw new IncompleteStreamError('The stream has an event that is not a JSON object.')
  }
  return events
}

export interface AssembledMessage {
  /** The message, or the error that ended the stream. */
  reply: JsonObject
  /** The events, if the reply does not hold all that they said. */
  events?: JsonObject[]
}

const asObject = (value: unknown): JsonObject => (isObject(value) ? value : {})

/** Adds a stream's events up to what a plain request would have been answered with. */
export function assembleMessage(events: JsonObject[]): AssembledMessage {
  let message: JsonObject | undefined
  const blocks = new Map<unknown, { block: JsonObject; json: string; incomplete?: boolean }>()
  let isLossless = true
  for (const { type, ...event } of events) {
    const openBlock = blocks.get(event.index)
    if (type === 'error') return { reply: { type, ...event, usage: message?.usage }, events }
    if (type === 'message_start') message = asObject(event.message)
    else if (type === 'content_block_start')
      blocks.set(event.index, { block: { ...asObject(event.content_block) }, json: '' })
    else if (type === 'content_block_delta' && openBlock)
      isLossless = applyBlockDelta(openBlock, asObject(event.delta)) && isLossless
    else if (type === 'content_block_stop' && openBlock) openBlock.incomplete = Boolean(event.incomplete)
    else if (type === 'message_delta' && message) message = applyMessageDelta(message, event)
    else if (type === 'message_stop' && message) {
      const content: unknown[] = Array.isArray(message.content) ? [...message.content] : []
      for (const { block, json, incomplete } of blocks.values()) {
        const input = parseObject(json)
        if (incomplete || (json !== '' && !input) || block.type === 'fallback') isLossless = false
        if (!incomplete) content.push(input ? { ...block, input } : block)
      }
      return { reply: { ...message, content }, ...(!isLossless && { events }) }
    } else if (type !== 'ping') isLossless = false
  }
  throw new IncompleteStreamError('The stream ended before its message did.')
}

/** Adds a delta to its block, and tells whether it was of a known type. */
function applyBlockDelta(
  openBlock: { block: JsonObject; json: string },
  { type, ...delta }: JsonObject,
): boolean {
  const { block } = openBlock
  const asString = (value: unknown) => (typeof value === 'string' ? value : '')
  if (type === 'text_delta') block.text = asString(block.text) + asString(delta.text)
  else if (type === 'thinking_delta') block.thinking = asString(block.thinking) + asString(delta.thinking)
  else if (type === 'input_json_delta') openBlock.json += asString(delta.partial_json)
  else if (type === 'citations_delta') block.citations = [block.citations ?? [], delta.citation].flat()
  else if (type === 'signature_delta' || type === 'compaction_delta') openBlock.block = { ...block, ...delta }
  else return false
  return true
}

/** The counts of a `message_delta` are totals, and null where they have not changed. */
function applyMessageDelta(message: JsonObject, { delta, usage, ...rest }: JsonObject): JsonObject {
  const mergeFields = (base: JsonObject, updates: JsonObject) => ({
    ...base,
    ...Object.fromEntries(Object.entries(updates).filter(([key, value]) => value !== null || !(key in base))),
  })
  return {
    ...mergeFields(message, { ...asObject(delta), ...rest }),
    usage: mergeFields(asObject(message.usage), asObject(usage)),
  }
}
