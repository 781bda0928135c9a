import type { Cassette } from '../../../cassette/cassette.ts'
import type { EntryOf } from '../../../cassette/schema.ts'
import { isCustomAgentCompletion } from '../../../cassette/timeline.ts'
import { toPng } from '../../../core/image.ts'
import { isObject, type JsonObject } from '../../../core/json.ts'
import {
  computeDigest,
  getImageHash,
  isMessageKey,
  getMessages,
  toAssistantMessage,
  withMessages,
  type RequestParts,
} from './parts.ts'
import { RecordedImages } from './recorded-images.ts'

type Completion = EntryOf<'completion'>

/**
 * Reconstructs the full request of each custom agent completion. Completions whose digest does not match are
 * omitted.
 */
export function getRecordedParts(cassette: Cassette): Map<Completion, RequestParts> {
  const partsByEntry = new Map<Completion, RequestParts>()
  const entriesById = new Map<unknown, Completion>()
  for (const entry of cassette.data.entries.filter(isCustomAgentCompletion)) {
    const base = entriesById.get(entry.previous)
    const baseParts = base ? partsByEntry.get(base) : entry.previous === null ? {} : undefined
    entriesById.set(entry.id, entry)
    if (!baseParts || entry.digest !== computeDigest(base?.digest, entry.request)) continue
    const changes = Object.entries(entry.request).map(([key, part]) => [
      key,
      base && isMessageKey(key) && isObject(part) && part.reply === base.id
        ? toAssistantMessage(base.reply)
        : part,
    ])
    const mergedParts = Object.entries({ ...baseParts, ...Object.fromEntries(changes) })
    partsByEntry.set(entry, Object.fromEntries(mergedParts.filter(([, part]) => part !== null)))
  }
  return partsByEntry
}

export interface RecordedRequest {
  entry: Completion
  /** The full request, with its images re-encoded as PNG. */
  body: JsonObject
  betas: string[]
}

/** Yields, in order, the custom agent requests whose reply is a message. */
export async function* getRecordedRequests(cassette: Cassette): AsyncIterable<RecordedRequest> {
  const images = new RecordedImages(cassette)
  const sources = new Map<string, JsonObject>()

  async function createImageSource(name: string): Promise<JsonObject> {
    const frame = await images.decode(name)
    return {
      type: 'base64',
      media_type: 'image/png',
      data: frame ? (await toPng(frame)).toString('base64') : '',
    }
  }

  async function restoreImages(value: unknown): Promise<unknown> {
    if (typeof value !== 'object' || value === null) return value
    const name = getImageHash(value)
    if (name) return sources.get(name) ?? sources.set(name, await createImageSource(name)).get(name)
    const restored: [string, unknown][] = []
    for (const [key, child] of Object.entries(value)) restored.push([key, await restoreImages(child)])
    return Array.isArray(value) ? restored.map(([, child]) => child) : Object.fromEntries(restored)
  }

  for (const [entry, parts] of getRecordedParts(cassette)) {
    if (!Array.isArray(entry.reply.content)) continue
    const { betas, ...parameters } = withMessages(parts, [])
    const body = { ...parameters, messages: await restoreImages(getMessages(parts)) }
    yield { entry, body, betas: Array.isArray(betas) ? betas.map(String) : [] }
  }
}
