import { computeHash } from '../core/hash.ts'
import { toCanonicalJson } from '../core/json.ts'
import type { ImageCache } from './images.ts'
import { TOOLSET } from './models.ts'
import { getPrompt, flattenBlock, type Block, type MessagesRequest, type LocatedBlock } from './request.ts'

/** A prompt up to and including one block. Signatures and cache keys are derived from it. */
export interface Prefix extends LocatedBlock {
  /** Excludes `cache_control` and thinking blocks. */
  digest: string
  tokens: number
}

function isThinking({ type }: Block): boolean {
  return type === 'thinking' || type === 'redacted_thinking'
}

export function countTextTokens(text: string): number {
  return Math.ceil(text.length / 4)
}

export function getPrefixes(request: MessagesRequest, images: ImageCache): Prefix[] {
  let [digest, tokens] = ['', 0]
  return getPrompt(request).map((item) => {
    if (!isThinking(item.block)) {
      for (const { block } of flattenBlock(item)) {
        const { cache_control: _mark, content, source, ...fields } = block
        const image = typeof source === 'object' ? images.get(source.data) : undefined
        const text = toCanonicalJson([fields, image?.digest ?? source, Array.isArray(content) || content])
        digest = computeHash(digest, text)
        tokens += image?.tokens ?? getBuiltInToolTokens(block) ?? countTextTokens(text)
      }
    }
    return { ...item, digest, tokens }
  })
}

/** The API adds a billed description of each built-in tool to the prompt. */
function getBuiltInToolTokens({ type }: Block): number | undefined {
  if (type === TOOLSET) return 4500
  return type.startsWith('computer_') ? 1200 : undefined
}
