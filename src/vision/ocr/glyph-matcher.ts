import { toRect, getRight, type Rect } from '../../core/geometry.ts'
import { removeUnderlines } from './decorations.ts'
import { decodeWithFit, fitFont, type Decoding, type FontFit } from './font-fit.ts'
import { resolveHomoglyphs } from './homoglyphs.ts'
import type { LineBitmap } from './line-bitmap.ts'
import type { CharacterSet } from './templates.ts'
import { getGlyphShape } from './typefaces.ts'
import type { PositionedCharacter } from './types.ts'

/** Error ratios of a cluster: the largest that counts as read, and one that no other font needs to be tried for. */
const MAX_CLUSTER_ERROR = 0.05
const FINAL_CLUSTER_ERROR = 0.012
/** The largest errors of a confirmed character: over its columns, and in one pixel. */
const MAX_CHARACTER_ERROR = 0.03
const MAX_PIXEL_ERROR = 0.35
/** Bounds the time for a line in another font. */
const MAX_FAILED_FIT_COUNT = 3

export interface GlyphMatches {
  characters: PositionedCharacter[]
  unmatched: Rect[]
  /** Whether most glyphs of some cluster match a pinned font, so that the other glyphs are damaged or covered. */
  isPinnedFont: boolean
}

/** Reads the `clusters` of `bitmap` that the pinned fonts reproduce. Fonts are identified from `seeds`, a subset. */
export function matchGlyphs(bitmap: LineBitmap, clusters: Rect[], seeds: Rect[]): GlyphMatches {
  const readings = new Map<Rect, { error: number; characters: PositionedCharacter[] }>()
  const getError = (cluster: Rect) => readings.get(cluster)?.error ?? MAX_CLUSTER_ERROR
  const isPending = (cluster: Rect) => getError(cluster) > FINAL_CLUSTER_ERROR
  let isPinnedFont = false
  const readCluster = (cleaned: LineBitmap, cluster: Rect, fit: FontFit, characterSets: CharacterSet[]) => {
    const decoding = decodeWithFit(cleaned, { ...cluster, y: 0, height: bitmap.height }, fit, characterSets)
    const { errorRatio, peakError } = decoding.residual.measureColumns(cluster.x, getRight(cluster))
    const error = peakError > MAX_PIXEL_ERROR ? errorRatio + FINAL_CLUSTER_ERROR : errorRatio
    const characters = listCharacters(decoding, fit, cluster)
    const confirmedCount = characters.filter(({ isConfirmed }) => isConfirmed).length
    isPinnedFont ||= confirmedCount >= Math.max(2, characters.length / 2)
    if (error < getError(cluster) && characters.length > 0) readings.set(cluster, { error, characters })
  }

  let firstFit: FontFit | undefined
  let failedFitCount = 0
  for (const seed of seeds.toSorted((a, b) => b.width - a.width)) {
    if (!isPending(seed) || seed.height < 5 || failedFitCount >= MAX_FAILED_FIT_COUNT) continue
    const fit = fitFont(bitmap, seed)
    if (fit) {
      firstFit ??= fit
      const cleaned = removeUnderlines(bitmap, fit.baseline)
      // The extended characters take as long again, and most lines have none.
      for (const cluster of clusters.filter(isPending)) readCluster(cleaned, cluster, fit, ['basic'])
      for (const cluster of clusters.filter(isPending))
        readCluster(cleaned, cluster, fit, ['basic', 'extended'])
    }
    if (isPending(seed)) failedFitCount++
  }
  const characters = clusters.flatMap((cluster) => readings.get(cluster)?.characters ?? [])
  return {
    characters: firstFit ? resolveHomoglyphs(characters, firstFit) : [],
    unmatched: clusters.filter((cluster) => !readings.has(cluster)),
    isPinnedFont,
  }
}

function listCharacters({ glyphs, residual }: Decoding, fit: FontFit, cluster: Rect): PositionedCharacter[] {
  const spaceWidth = getGlyphShape(fit.typeface, fit.size, ' ').advance
  return glyphs.flatMap((glyph, index) => {
    // The measured columns tile the cluster, so a mark between two glyphs counts against both.
    const [previous, next] = [glyphs[index - 1], glyphs[index + 1]]
    const { errorRatio, peakError } = residual.measureColumns(
      Math.min(glyph.x, previous ? getRight(previous) : cluster.x),
      Math.max(getRight(glyph), next ? next.x : getRight(cluster)),
    )
    const { text, origin, advance } = glyph.template
    const isConfirmed = errorRatio <= MAX_CHARACTER_ERROR && peakError <= MAX_PIXEL_ERROR
    const confidence = Math.max(1 - 4 * errorRatio, 0)
    const start = glyph.x + origin
    // A ligature yields one character for each of its letters.
    return text.split('').map((letter, letterIndex) => ({
      text: letter,
      rect: toRect(glyph),
      confidence,
      isConfirmed,
      start: start + (advance * letterIndex) / text.length,
      end: start + (advance * (letterIndex + 1)) / text.length,
      spaceWidth,
    }))
  })
}
