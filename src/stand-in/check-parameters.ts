import type { Model } from './models.ts'
import { rejectIf } from './http-error.ts'
import { getPrompt, flattenBlock, type MessagesRequest } from './request.ts'

const BINDING_BETA = 'thinking-binding-controls-2026-08-01'

export function checkParameters(request: MessagesRequest, model: Model, betas: string[]): void {
  const { thinking } = request
  rejectIf(
    thinking && !model.thinking.includes(thinking.type),
    'thinking.type',
    `this model takes only ${model.thinking.join(' or ')}`,
  )
  rejectIf(
    thinking?.block_binding && !betas.includes(BINDING_BETA),
    'thinking.block_binding',
    `needs the beta ${BINDING_BETA}`,
  )
  rejectIf(
    request.cache_control && !model.acceptsTopLevelCacheControl,
    'cache_control',
    'legacy Bedrock accepts it only on a block',
  )
  checkCacheBreakpoints(request)
}

function checkCacheBreakpoints(request: MessagesRequest): void {
  const breakpoints = getPrompt(request)
    .flatMap(flattenBlock)
    .map(({ block, path }) => ({ mark: block.cache_control, path: `${path}.cache_control` }))
    .concat({ mark: request.cache_control, path: 'cache_control' })
    .filter(({ mark }) => mark)
  for (const [index, { mark, path }] of breakpoints.entries()) {
    rejectIf(index >= 4, path, 'a request may have at most 4 cache marks')
    const followsShortTtl = index > 0 && breakpoints[index - 1]?.mark?.ttl !== '1h'
    rejectIf(mark?.ttl === '1h' && followsShortTtl, path, 'a 1h mark must not come after a 5m one')
  }
}
