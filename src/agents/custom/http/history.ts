import { isDeepStrictEqual } from 'node:util'
import type { EntryOf } from '../../../cassette/schema.ts'
import { isObject, type JsonObject } from '../../../core/json.ts'
import {
  diffParts,
  computeDigest,
  getMessages,
  toAssistantMessage,
  withMessages,
  type RequestParts,
} from './parts.ts'

interface Exchange {
  entry: EntryOf<'completion'>
  parts: RequestParts
  /** Whether a later request may reference this exchange by id instead of repeating its history. */
  isThreaded: boolean
}

/** The latest request of each conversation in a test. The next request is stored as a diff against it. */
export class RequestHistory {
  readonly #exchanges = new Map<string, Exchange>()

  /** Restores the full history of a request that continues a message thread. */
  expandThread({ thread, ...parts }: RequestParts): RequestParts {
    const id = isObject(thread) ? thread.previous_message_id : undefined
    if (typeof id !== 'string') return parts
    const previousExchange = this.#exchanges.get(id)
    if (!previousExchange) return { ...parts, thread }
    const { system, tools } = previousExchange.parts
    return withMessages({ ...(system ? { system } : {}), ...(tools ? { tools } : {}), ...parts }, [
      ...getMessages(previousExchange.parts),
      toAssistantMessage(previousExchange.entry.reply),
      ...getMessages(parts),
    ])
  }

  /** Returns the request as a diff against the closest earlier request. */
  toStoredRequest(parts: RequestParts): { previous: string | null; digest: string; request: JsonObject } {
    const exchanges = [...this.#exchanges.values()]
    const base =
      exchanges.findLast((other) => isDeepStrictEqual(other.parts['messages.0'], parts['messages.0'])) ??
      exchanges.at(-1)
    const request = diffParts(base?.parts ?? {}, parts)
    const assistantMessage = base && toAssistantMessage(base.entry.reply)
    for (const [key, part] of Object.entries(request))
      if (isDeepStrictEqual(part, assistantMessage)) request[key] = { reply: base?.entry.id }
    return { previous: base?.entry.id ?? null, digest: computeDigest(base?.entry.digest, request), request }
  }

  add(exchange: Exchange): void {
    const { id, previous } = exchange.entry
    const base = this.#exchanges.get(previous ?? '')
    const isContinuation = base && getMessages(base.parts).length < getMessages(exchange.parts).length
    if (isContinuation && !base.isThreaded) this.#exchanges.delete(base.entry.id)
    this.#exchanges.delete(id)
    this.#exchanges.set(id, exchange)
  }
}
