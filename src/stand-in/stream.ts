import type { JsonObject } from '../core/json.ts'
import { toStreamEvents, formatEvent, type TextChunker } from '../core/stream.ts'
import type { Reply } from './reply.ts'

/** A toolset member's input is sent in one delta, and all other text in 16-character chunks. */
const splitText: TextChunker = (text, block) =>
  block.toolset_name && text ? [text] : (text.match(/.{1,16}/gsu) ?? [])

export function toEventStream(reply: Reply): string[] {
  const { cache_creation: _split, service_tier: _tier, ...usage } = reply.usage
  const events = toStreamEvents({ ...reply, usage: { ...reply.usage, output_tokens: 1 } }, splitText).flatMap(
    (event): JsonObject[] => {
      if (event.type === 'content_block_start' && event.index === 0) return [event, { type: 'ping' }]
      return [event.type === 'message_delta' ? { ...event, usage } : event]
    },
  )
  return events.map((event, index) => formatEvent(event, (index * 7) % 15))
}
