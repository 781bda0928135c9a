import { loadAliasedGlyphs } from './aliased-glyphs.ts'
import { LruCache } from './lru-cache.ts'
import { rasterizeOutline } from './rasterize.ts'
import { getGlyphShape, type GlyphImage, type GlyphShape, type Typeface } from './typefaces.ts'

const listCharacters = (first: number, last: number) =>
  Array.from({ length: last - first + 1 }, (_, index) => String.fromCodePoint(first + index))

/** The subpixel positions at which cairo, Qt and Skia draw a glyph. */
const PHASES = [0, 0.25, 0.5, 0.75]

const SAMPLE_STRIDE = 23
const SAMPLE_RANGES = [
  [0.6, 1],
  [0.02, 0.6],
] as const

const CHARACTER_SETS = {
  basic: [...listCharacters(0x21, 0x7e), '€', '£', 'é'],
  extended: [
    ...listCharacters(0xc0, 0xff).filter((character) => character !== 'é'),
    ...'¡¥§©«®°±²³µ·»¿…–—‘’“”•→←√πﬀﬁﬂﬃﬄ'.split(''),
  ],
}

export type CharacterSet = keyof typeof CHARACTER_SETS

/** A glyph's image, prepared for matching. */
export interface Template extends GlyphImage {
  /** The sum of the squared coverage. */
  energy: number
  /** The covered pixels as `row << 8 | column`, in an order that makes a mismatch evident early. */
  samples: number[]
}

const cache = new LruCache<Template[]>(160)

export function getTemplates(typeface: Typeface, size: number, characterSet: CharacterSet): Template[] {
  const key = JSON.stringify([typeface, size, characterSet])
  return (
    cache.get(key) ??
    cache.set(key, listGlyphs(typeface, size, CHARACTER_SETS[characterSet]).map(createTemplate))
  )
}

function listGlyphs(typeface: Typeface, size: number, characters: string[]): GlyphImage[] {
  if (typeface.isAliased)
    return loadAliasedGlyphs(typeface, size).filter(({ text }) => characters.includes(text))
  return characters.flatMap((character) => {
    const shape = getGlyphShape(typeface, size, character)
    const text = /[ﬀ-ﬄ]/.test(character) ? character.normalize('NFKC') : character
    return shape.outline.length === 0 ? [] : PHASES.map((phase) => renderGlyph(text, shape, phase))
  })
}

function renderGlyph(text: string, { outline, advance }: GlyphShape, phase: number): GlyphImage {
  let minX = Infinity
  let minY = Infinity
  let maxX = -Infinity
  let maxY = -Infinity
  for (let index = 0; index < outline.length; index += 4) {
    minX = Math.min(minX, outline[index]!)
    maxX = Math.max(maxX, outline[index]!)
    minY = Math.min(minY, outline[index + 1]!)
    maxY = Math.max(maxY, outline[index + 1]!)
  }
  const origin = phase - Math.floor(minX + phase)
  const top = Math.floor(minY)
  const width = Math.ceil(maxX + origin)
  const height = Math.ceil(maxY) - top
  const translated = outline.slice()
  for (let index = 0; index < outline.length; index++)
    translated[index] = Math.max(outline[index]! + (index & 1 ? -top : origin), 0)
  return { text, origin, advance, top, width, height, coverage: rasterizeOutline(translated, width, height) }
}

function createTemplate({ text, origin, advance, top, width, height, coverage }: GlyphImage): Template {
  const samples: number[] = []
  let energy = 0
  for (let index = 0; index < coverage.length; index++) energy += coverage[index]! * coverage[index]!
  // Fully covered pixels come first, and each group is interleaved so that consecutive samples are far apart.
  for (const [minimum, maximum] of SAMPLE_RANGES) {
    for (let start = 0; start < SAMPLE_STRIDE; start++) {
      for (let index = start; index < coverage.length; index += SAMPLE_STRIDE) {
        if (coverage[index]! <= minimum || coverage[index]! > maximum) continue
        const row = (index / width) | 0
        samples.push((row << 8) | (index - row * width))
      }
    }
  }
  return { text, origin, advance, top, width, height, coverage, energy, samples }
}
