import { countTextTokens, type Prefix } from './prefixes.ts'
import { flattenBlock, type Block, type MessagesRequest } from './request.ts'

const MIN_CACHED_TOKENS = 1024
const LOOK_BACK_BLOCKS = 20

/** Estimates token counts and simulates the prompt cache, without expiry. */
export class UsageMeter {
  readonly #cachedKeys = new Set<string>()

  computeUsage(request: MessagesRequest, prefixes: Prefix[], reply: Block[]) {
    const getCacheKey = ({ digest }: Prefix) => `${request.model} ${digest}`
    const totalTokens = prefixes.at(-1)?.tokens ?? 0
    const breakpoints = prefixes.filter(
      (prefix) =>
        prefix.tokens >= MIN_CACHED_TOKENS &&
        (flattenBlock(prefix).some(({ block }) => block.cache_control) ||
          (request.cache_control && prefix === prefixes.at(-1))),
    )
    const hits = breakpoints
      .flatMap((breakpoint) =>
        prefixes.slice(0, prefixes.indexOf(breakpoint) + 1).slice(-LOOK_BACK_BLOCKS - 1),
      )
      .filter((prefix) => this.#cachedKeys.has(getCacheKey(prefix)))
    const cacheReadTokens = Math.max(0, ...hits.map(({ tokens }) => tokens))
    const cacheWriteTokens = (breakpoints.at(-1)?.tokens ?? 0) - cacheReadTokens
    for (const breakpoint of breakpoints) this.#cachedKeys.add(getCacheKey(breakpoint))
    return {
      // The API always bills a few tokens that open the reply.
      input_tokens: totalTokens - cacheReadTokens - cacheWriteTokens + 3,
      cache_creation_input_tokens: cacheWriteTokens,
      cache_read_input_tokens: cacheReadTokens,
      cache_creation: { ephemeral_5m_input_tokens: cacheWriteTokens, ephemeral_1h_input_tokens: 0 },
      output_tokens: countTextTokens(JSON.stringify(reply)),
      service_tier: 'standard',
    }
  }
}
