import type { Rect } from '../../core/geometry.ts'
import type { LineBitmap } from './line-bitmap.ts'
import type { Template } from './templates.ts'

/** Empty rows and columns around a `CoverageImage`, so that templates can overhang the foreground. */
const MARGIN = 3
/** The fraction of a template's energy that the image may lack. */
const MAX_MISSING_RATIO = 0.12
/** The number of best templates that are kept for each column. */
const BEAM_WIDTH = 6

/** Estimated glyph coverage from 0 to 1. Its pixel (0, 0) is at (`x`, `y`) of the line's bitmap. */
export interface CoverageImage extends Rect {
  values: Float32Array
}

/** A template with its top-left corner at (`x`, `y`) of the line's bitmap. */
export interface PlacedGlyph extends Rect {
  template: Template
}

interface Candidate extends PlacedGlyph {
  /** The reduction of the squared error by this glyph alone, and by the best sequence that ends with it. */
  gain: number
  totalGain: number
  previous: Candidate | undefined
}

/** Converts `rect` of `bitmap` to coverage, where `contrast` is the value of a fully covered pixel. */
export function createCoverageImage(
  bitmap: LineBitmap,
  rect: Rect,
  contrast: number,
  gamma: number,
): CoverageImage {
  const table = Float32Array.from({ length: 256 }, (_, value) => Math.min(value / contrast, 1.5) ** gamma)
  const width = rect.width + 2 * MARGIN
  const height = rect.height + 2 * MARGIN
  const values = new Float32Array(width * height)
  for (let y = 0; y < rect.height; y++) {
    for (let x = 0; x < rect.width; x++)
      values[(y + MARGIN) * width + x + MARGIN] =
        table[bitmap.values[(rect.y + y) * bitmap.width + rect.x + x]!]!
  }
  return { x: rect.x - MARGIN, y: rect.y - MARGIN, width, height, values }
}

/** Returns the sequence of `templates` on `baseline` whose sum has the least squared error against `image`. */
export function decodeGlyphs(image: CoverageImage, templates: Template[], baseline: number): PlacedGlyph[] {
  const candidates = findCandidates(image, templates, baseline)
  const maxWidth = candidates.reduce((maximum, { width }) => Math.max(maximum, width), 0)
  let best: Candidate | undefined
  let bestDisjoint: Candidate | undefined
  let first = 0
  for (const [index, candidate] of candidates.entries()) {
    for (; candidates[first]!.x + maxWidth <= candidate.x; first++)
      if (candidates[first]!.totalGain > (bestDisjoint?.totalGain ?? 0)) bestDisjoint = candidates[first]
    let previousGain = bestDisjoint?.totalGain ?? 0
    candidate.previous = bestDisjoint
    for (let otherIndex = index - 1; otherIndex >= first; otherIndex--) {
      const other = candidates[otherIndex]!
      if (other.totalGain <= previousGain || !canPrecede(other, candidate)) continue
      const gain = other.totalGain - 2 * getOverlapProduct(other, candidate)
      if (gain > previousGain) [previousGain, candidate.previous] = [gain, other]
    }
    candidate.totalGain = previousGain + candidate.gain
    if (candidate.totalGain > (best?.totalGain ?? 0)) best = candidate
  }
  const glyphs: PlacedGlyph[] = []
  for (let glyph = best; glyph; glyph = glyph.previous) glyphs.push(glyph)
  return glyphs.reverse()
}

/** Returns the distance from where `left` advances to, to the origin of `right`: about 0 within a word. */
function getAdvanceGap(left: PlacedGlyph, right: PlacedGlyph): number {
  return right.x + right.template.origin - (left.x + left.template.origin + left.template.advance)
}

/** Kerning and pixel rounding move a glyph into its predecessor's advance, but only by a part of it. */
function canPrecede(left: PlacedGlyph, right: PlacedGlyph): boolean {
  const maxOverlap = 0.8 + 0.3 * Math.min(left.template.advance, 1.5 * right.template.advance)
  return left.x < right.x && getAdvanceGap(left, right) >= -maxOverlap
}

function getOverlapProduct(left: PlacedGlyph, right: PlacedGlyph): number {
  const endX = Math.min(left.x + left.width, right.x + right.width)
  const endY = Math.min(left.y + left.height, right.y + right.height)
  let product = 0
  for (let x = right.x; x < endX; x++) {
    for (let y = Math.max(left.y, right.y); y < endY; y++)
      product += getCoverage(left, x, y) * getCoverage(right, x, y)
  }
  return product
}

export function getCoverage(glyph: PlacedGlyph, x: number, y: number): number {
  return glyph.template.coverage[(y - glyph.y) * glyph.width + x - glyph.x]!
}

/** Returns the placements whose pixels are present in `image`, ordered by column. */
function findCandidates(image: CoverageImage, templates: Template[], baseline: number): Candidate[] {
  const beams = Array.from({ length: image.width }, (): Candidate[] => [])
  for (const template of templates) {
    const { width, height } = template
    const y = baseline + template.top
    if (y < image.y || y + height > image.y + image.height) continue
    for (let x = 0; x + width <= image.width; x++) {
      const gain = measureGain(image, template, (y - image.y) * image.width + x)
      if (gain <= 0) continue
      const beam = beams[x]!
      // Each glyph has one entry, so that the phases of a wide glyph do not displace all narrower ones.
      const rival = beam.findIndex((candidate) => candidate.template.text === template.text)
      const index = rival >= 0 ? rival : Math.min(beam.length, BEAM_WIDTH - 1)
      if (gain <= (beam[index]?.gain ?? 0)) continue
      beam[index] = { template, x: image.x + x, y, width, height, gain, totalGain: 0, previous: undefined }
      beam.sort((a, b) => b.gain - a.gain)
    }
  }
  return beams.flat()
}

/** Returns by how much `template` at `offset` of `image` reduces the squared error, or 0 if it is absent there. */
function measureGain(image: CoverageImage, template: Template, offset: number): number {
  const { values, width: stride } = image
  const { samples, coverage, energy, width } = template
  const maxMissing = MAX_MISSING_RATIO * energy
  let missing = 0
  let product = 0
  // The first samples are a random subset, so the limit grows with the number of samples taken.
  let limit = Math.min(0.35, maxMissing)
  for (let index = 0; index < samples.length; index++) {
    const row = samples[index]! >> 8
    const column = samples[index]! & 255
    const weight = coverage[row * width + column]!
    const value = values[offset + row * stride + column]!
    if (value < weight) {
      missing += (weight - value) * (weight - value)
      if (missing > limit) return 0
    }
    product += weight * (value < 1 ? value : 1)
    if (limit < maxMissing) limit += 0.08
  }
  return 2 * product - energy
}
