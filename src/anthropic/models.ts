import type { Size } from '../core/geometry.ts'
import type { DialectName } from './dialects/index.ts'

export const DEFAULT_MODEL = 'claude-sonnet-5-6'

export interface ModelId {
  family: string
  /** Such as 5.6. */
  version: number
}

/** Reads `claude-sonnet-5-6`, `us.anthropic.claude-haiku-4-5-20251001-v1:0`, `claude-3-5-sonnet-v2@20241022`... */
export function parseModelId(model: string): ModelId | undefined {
  const { family, major, minor } =
    (
      /claude-(?<family>[a-z]+)-(?<major>\d{1,2})(?:[-.](?<minor>\d))?(?!\d)/.exec(model) ??
      /claude-(?<major>\d)(?:[-.](?<minor>\d))?-(?<family>[a-z]+)/.exec(model)
    )?.groups ?? {}
  return family ? { family, version: Number(`${major}.${minor ?? 0}`) } : undefined
}

/** An unrecognized id is treated as newer than every known model. */
const getModelVersion = (model: string): number => parseModelId(model)?.version ?? Infinity

/** The newest version of the computer tool that a model takes. */
export function getToolVersion(model: string): DialectName {
  const version = getModelVersion(model)
  const isBedrockId = /(?:^|[./])anthropic\.claude-|^arn:aws[\w-]*:bedrock:/.test(model)
  // Bedrock has no toolset, and lets the newer models use the version before it.
  if (version >= 4.8 && !isBedrockId) return 'computer_toolset_20260801'
  if (version >= (parseModelId(model)?.family === 'opus' ? 4.5 : 4.6)) return 'computer_20251124'
  return version >= 3.7 ? 'computer_20250124' : 'computer_20241022'
}

/** Bedrock and Vertex accept 5 MiB of base64 for one image. */
export const MAX_IMAGE_BYTES = (5 * 2 ** 20 * 3) / 4

/** An image costs a token for each square of this many pixels a side. */
const IMAGE_TILE_SIZE = 28

/**
 * The largest screenshot of a screen that a model takes as it is. Newer models take 2,576 px a side, but
 * only 2,000 once a request holds more than 20 images, and the size can't change in the middle of a run.
 */
export function getScreenshotSize(model: string, screen: Size): Size {
  const limit = getModelVersion(model) >= 4.7 ? { side: 2000, tokens: 4784 } : { side: 1568, tokens: 1568 }
  const longestSide = Math.max(screen.width, screen.height)
  for (let side = Math.min(longestSide, limit.side); ; side--) {
    const width = Math.max(1, Math.round((screen.width * side) / longestSide))
    const height = Math.max(1, Math.round((screen.height * side) / longestSide))
    if (Math.ceil(width / IMAGE_TILE_SIZE) * Math.ceil(height / IMAGE_TILE_SIZE) <= limit.tokens)
      return { width, height }
  }
}

/** The images that one request may hold, history included. It is 100 where the context may be 200k tokens. */
export function getMaxImageCount(model: string): number {
  return getModelVersion(model) < 4.6 || parseModelId(model)?.family === 'haiku' ? 100 : 600
}
