import { getRight, type Rect } from '../../core/geometry.ts'
import { removeUnderlines } from './decorations.ts'
import { createCoverageImage, decodeGlyphs, type PlacedGlyph } from './glyph-decoder.ts'
import { findBaselines, getRowMaxima, reduceRows, type LineBitmap } from './line-bitmap.ts'
import { Residual } from './residual.ts'
import { getTemplates, type CharacterSet, type Template } from './templates.ts'
import { ALIASED_TYPEFACES, ANTIALIASED_TYPEFACES, type Typeface } from './typefaces.ts'

/** Heights in ems that the top of a DejaVu word can have: ascenders, capitals, and other lower-case letters. */
const TOP_HEIGHTS = [0.76, 0.735, 0.555]
const MIN_FONT_SIZE = 8
const MAX_FONT_SIZE = 72
/** Error ratios: one that ends the search, and the largest of a fit that is worth refining. */
const EXACT_ERROR = 0.006
const MAX_FIT_ERROR = 0.14

/** The parameters with which a renderer drew a run of text. */
export interface FontFit {
  typeface: Typeface
  /** Pixels per em, in thirds, which covers whole pixels and whole points at 96 dpi. */
  size: number
  baseline: number
  contrast: number
  gamma: number
}

export interface Decoding {
  glyphs: PlacedGlyph[]
  residual: Residual
}

export function decodeWithFit(
  bitmap: LineBitmap,
  rect: Rect,
  fit: FontFit,
  characterSets: readonly CharacterSet[],
): Decoding {
  const image = createCoverageImage(bitmap, rect, fit.contrast, fit.gamma)
  const templates = Array<Template>().concat(
    ...characterSets.map((set) => getTemplates(fit.typeface, fit.size, set)),
  )
  const glyphs = decodeGlyphs(image, templates, fit.baseline)
  return { glyphs, residual: new Residual(image, glyphs) }
}

interface Evaluation {
  fit: FontFit
  residual: Residual
  error: number
}

/** Searches for the pinned font that reproduces the start of `cluster`. The result depends on its pixels only. */
export function fitFont(bitmap: LineBitmap, cluster: Rect): FontFit | undefined {
  // Such a mark is a border or an image far more often than one glyph, and large templates are slow to render.
  if (cluster.height > 32 && cluster.width < 1.2 * cluster.height) return undefined
  const probe = { ...cluster, width: Math.min(cluster.width, 4 * cluster.height) }
  // A glyph that the probe's edge cuts cannot match, so its columns are not scored.
  const scoredEnd = getRight(probe) - (probe.width < cluster.width ? cluster.height : 0)
  const rowMaxima = getRowMaxima(bitmap, probe)
  const contrast = Math.max(...rowMaxima)
  const topRow = rowMaxima.findIndex((maximum) => maximum > 0.1 * contrast)
  const top = probe.y + topRow + 1 - Math.min(rowMaxima[topRow]! / (rowMaxima[topRow + 1] || contrast), 1)
  const isAliased = isBilevel(bitmap, probe, contrast)

  // A large square mark is nearly always an icon, for which a full search would render every font in vain.
  const isSquare =
    cluster.height >= 14 && cluster.width >= 0.85 * cluster.height && cluster.width <= 1.2 * cluster.height
  const typefaces = (isAliased ? ALIASED_TYPEFACES : ANTIALIASED_TYPEFACES).slice(0, isSquare ? 2 : undefined)

  let best: Evaluation | undefined
  for (const baseline of findBaselines(bitmap, cluster).slice(0, isSquare ? 1 : undefined)) {
    const cleaned = removeUnderlines(bitmap, baseline)
    const evaluateFit = (fit: FontFit): Evaluation => {
      const { residual } = decodeWithFit(cleaned, probe, fit, ['basic'])
      return { fit, residual, error: residual.measureColumns(probe.x, scoredEnd).errorRatio }
    }
    const sizes = listSizes(baseline - top, isAliased)
    for (const typeface of typefaces) {
      let initial: Evaluation | undefined
      for (const size of sizes) {
        const evaluation = evaluateFit({ typeface, size, baseline, contrast, gamma: 1 })
        if (evaluation.error <= EXACT_ERROR) return evaluation.fit
        if (evaluation.error < (initial?.error ?? MAX_FIT_ERROR)) initial = evaluation
      }
      if (!initial || initial.error > 3 * (best?.error ?? 1)) continue
      const refined = isAliased ? initial : refineFit(initial, evaluateFit)
      if (refined.error <= EXACT_ERROR) return refined.fit
      if (refined.error < (best?.error ?? 1)) best = refined
    }
    if (best && best.error < 10 * EXACT_ERROR) break
  }
  return best?.fit
}

/** Returns the common font sizes at which a word can be `ascent` pixels high, the most probable first. */
function listSizes(ascent: number, isAliased: boolean): number[] {
  const sizes = TOP_HEIGHTS.flatMap((height) => {
    const estimate = ascent / height
    // Hinting rounds heights to whole pixels, which makes the estimate less precise.
    const candidates = isAliased
      ? [0, -1, 1].map((offset) => Math.round(estimate) + offset)
      : [roundSize((Math.round(estimate * 0.75) * 4) / 3), Math.round(estimate)]
    const distances = candidates.map((size) => Math.abs(size - estimate))
    return candidates.filter(
      (_, index) => isAliased || distances[index]! <= Math.max(0.3, Math.min(...distances)),
    )
  })
  return [...new Set(sizes)].filter((size) => size >= MIN_FONT_SIZE && size <= MAX_FONT_SIZE)
}

/** Adjusts the tone curve and the size of `initial` for as long as the error decreases. */
function refineFit(initial: Evaluation, evaluateFit: (fit: FontFit) => Evaluation): Evaluation {
  let best = initial
  const tryFit = (change: Partial<FontFit>) => {
    if (best.error <= EXACT_ERROR) return false
    const next = evaluateFit({ ...best.fit, ...change })
    const isBetter = next.error < best.error
    if (isBetter) best = next
    return isBetter
  }
  const refineToneCurve = () => {
    const { scale, exponent } = best.residual.fitToneCurve()
    const { contrast, gamma } = best.fit
    tryFit({ contrast: contrast * scale ** (1 / gamma), gamma: gamma / exponent })
  }
  refineToneCurve()
  for (const step of [1 / 3, -1 / 3]) while (tryFit({ size: roundSize(best.fit.size + step) }));
  if (best.fit.size !== initial.fit.size) refineToneCurve()
  return best
}

/** Returns whether `rect` has no intermediate values, which antialiasing would produce. */
function isBilevel(bitmap: LineBitmap, rect: Rect, contrast: number): boolean {
  const countIntermediate = (count: number, value: number) =>
    count + Number(value > 0.2 * contrast && value < 0.8 * contrast)
  return reduceRows(bitmap, rect, countIntermediate).every((count) => count === 0)
}

const roundSize = (size: number) => Math.round(size * 3) / 3
