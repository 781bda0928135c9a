import { randomBytes } from 'node:crypto'
import { computeHash } from '../core/hash.ts'
import type { Model } from './models.ts'
import type { Prefix } from './prefixes.ts'
import { rejectIf } from './http-error.ts'
import type { Block, MessagesRequest } from './request.ts'

// A signature contains its block's id, the previous thinking block's id, the prefix digest, and a checksum of those
// and the text. Verification is stateless, so one stand-in accepts another's signatures.

function parseSignature({ signature = '' }: Block) {
  const [id = '', previous = '', prefix = '', checksum] = Buffer.from(signature, 'base64')
    .toString()
    .split('.')
  return { id, previous, prefix, checksum }
}

const filterThinkingBlocks = (prefixes: Prefix[]) => prefixes.filter(({ block }) => block.type === 'thinking')

export function signThinking(thinking: string, prefixes: Prefix[]): Block {
  const last = filterThinkingBlocks(prefixes).at(-1)
  const parts = [
    randomBytes(6).toString('hex'),
    last ? parseSignature(last.block).id : '',
    prefixes.at(-1)?.digest ?? '',
  ]
  const signature = Buffer.from([...parts, computeHash(...parts, thinking)].join('.')).toString('base64')
  return { type: 'thinking', thinking, signature }
}

export function checkSignatures(request: MessagesRequest, prefixes: Prefix[], model: Model): void {
  const isPrefixBound =
    model.checksPrefix && request.thinking?.block_binding?.prefix_mismatch_behavior !== 'drop_block'
  let previousId: string | undefined
  for (const { block, path, digest } of filterThinkingBlocks(prefixes)) {
    const { id, previous, prefix, checksum } = parseSignature(block)
    const isValid =
      block.thinking !== undefined && checksum === computeHash(id, previous, prefix, block.thinking)
    rejectIf(!isValid, path, 'invalid signature in thinking block')
    rejectIf(
      isPrefixBound && prefix !== digest,
      path,
      'the system prompt, tools or messages before this thinking block changed',
    )
    rejectIf(
      isPrefixBound && previousId && previous !== previousId,
      path,
      'a thinking block before this one was removed',
    )
    previousId = id
  }
}
