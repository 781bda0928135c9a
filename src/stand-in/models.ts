import { HttpError } from './http-error.ts'

export const TOOLSET = 'computer_toolset_20260801'

/** The model capabilities that the stand-in validates. */
export interface Model {
  /** The versions of the computer tool. */
  computerToolVersions: string[]
  /** The values of `thinking.type`. */
  thinking: string[]
  thinksByDefault: boolean
  /** Whether a thinking block is bound to everything before it. */
  checksPrefix: boolean
  forcedToolChoice: boolean
  prefill: boolean
  acceptsTopLevelCacheControl: boolean
  image: { edge: number; tokens: number; count: number; maxBase64MiB: number }
}

export function getModel(id: string): Model {
  const [, bedrockId] = /^(?:[a-z-]+\.)?anthropic\.(.+?)(?:-v\d(?::\d)?)?$/.exec(id) ?? []
  const isBedrock = bedrockId !== undefined
  // Only the legacy Bedrock API has a region prefix or a version suffix in its ids.
  const isLegacyBedrock = isBedrock && id !== `anthropic.${bedrockId}`
  const isVertex = id.includes('@')
  const [, family, major, minor] =
    /^claude-(opus|sonnet|haiku|fable|mythos)-(\d)(?:-(\d))?(?:[-@]\d{8})?$/.exec(bedrockId ?? id) ?? []
  if (!family) throw new HttpError(404, `model: ${id}`)
  const version = Number(`${major}.${minor ?? 0}`)
  const isFrontier = family === 'fable' || family === 'mythos'
  const alwaysThinks = family !== 'haiku' && version >= 5.5
  const legacyToolVersion =
    version <= 4.5 && !(family === 'opus' && version === 4.5) ? 'computer_20250124' : 'computer_20251124'
  const includeIf = (condition: boolean, value: string) => (condition ? [value] : [])
  return {
    computerToolVersions: [
      ...includeIf(version >= 4.8 && !isBedrock, TOOLSET),
      ...includeIf(version < 5.2 || isBedrock, legacyToolVersion),
    ],
    thinking: [
      ...includeIf(version < 4.7, 'enabled'),
      ...includeIf(version > 4.5, 'adaptive'),
      ...includeIf(!isFrontier && !alwaysThinks, 'disabled'),
      ...includeIf(family === 'sonnet' && version === 5.5, 'between_tools'),
    ],
    thinksByDefault: version >= 5,
    checksPrefix: version > 5,
    forcedToolChoice: !alwaysThinks && !(isFrontier && version > 5),
    prefill: version < 4.6,
    acceptsTopLevelCacheControl: !isLegacyBedrock,
    image: {
      maxBase64MiB: isBedrock || isVertex ? 5 : 10,
      ...(version >= 4.7 ? { edge: 2576, tokens: 4784 } : { edge: 1568, tokens: 1568 }),
      count: version >= 4.6 ? 600 : 100,
    },
  }
}
