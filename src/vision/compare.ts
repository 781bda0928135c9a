import pixelmatch from 'pixelmatch'
import { findChanges, getUnmaskedSpans, type Changes } from '../core/changes.ts'
import { PIXEL_BYTES, isSameRow, type Frame } from '../core/frame.ts'
import { getBottom, getRight, getUnion, getBounds, type Rect } from '../core/geometry.ts'
import { toRgba } from '../core/image.ts'
import type { Mask } from '../core/mask.ts'
import type { Alternate } from '../core/reference-frame.ts'
import { lacksBullets } from './masks/bullets.ts'
import { findShiftedLines, type DrawnSecrets } from './masks/secret-lines.ts'
import type { TextRule } from '../core/text-rule.ts'

/** Differing pixels this close are reported as one area. */
const AREA_GAP = 16

/** The semantics are those of pixelmatch. */
export interface Tolerance {
  /** The colour distance above which a pixel differs, from 0 to 1. Default 0.1. */
  threshold?: number
  /** The maximum number of differing pixels. Default 0. */
  maxDiffPixels?: number
}

/** The expected frame and the rules for comparing with it. */
export interface Expectation {
  frame: Frame
  alternates: readonly Alternate[]
  /** Areas that are not compared. */
  masks: readonly Mask[]
  /** Those of `masks` that apply only while their area shows bullets. */
  passwordFields?: readonly Rect[]
  /** Those of `masks` that hide a secret within a line of text. The rest of the line may shift. */
  drawnSecrets?: DrawnSecrets
  tolerance?: Tolerance
  /** Text that may differ. Only the functions of `text/variable-text.ts` apply these rules. */
  textRules?: readonly TextRule[]
  /** Tesseract language codes for reading that text. */
  languages?: readonly string[]
}

/** Returns `expected` with more masks and text rules. */
export function extendExpectation(
  expected: Expectation,
  { masks = [], textRules = [] }: Partial<Pick<Expectation, 'masks' | 'textRules'>>,
): Expectation {
  return {
    ...expected,
    masks: [...expected.masks, ...masks],
    textRules: [...(expected.textRules ?? []), ...textRules],
  }
}

/** Whether two frames of one size have the same pixels in `rect`, outside `masks`. */
export function areFramesEqual(
  a: Frame,
  b: Frame,
  masks: readonly Mask[],
  rect: Rect = getBounds(a),
): boolean {
  // Nearly all rows are shared, and a short test is over before V8 would inline a call for each.
  for (let y = rect.y, last = getBottom(rect), first = a.rows, second = b.rows; y < last; y++) {
    if (first[y] === second[y] || isSameRow(a, b, y)) continue
    for (const [from, to] of getUnmaskedSpans(masks, y, getRight(rect))) {
      const [start, end] = [Math.max(from, rect.x) * PIXEL_BYTES, to * PIXEL_BYTES]
      if (start < end && a.rows[y]!.compare(b.rows[y]!, start, end, start, end) !== 0) return false
    }
  }
  return true
}

/** The fields that had bullets in the recording, and have clear text or nothing in `live`. */
export function findFieldsWithoutBullets(live: Frame, { passwordFields = [] }: Expectation): Rect[] {
  return passwordFields.filter((field) => lacksBullets(live, field))
}

/** The masks that apply, and the areas in which `live` matches an alternate. */
export function getExcludedAreas(live: Frame, expected: Expectation): readonly Mask[] {
  const unmaskedFields = findFieldsWithoutBullets(live, expected)
  const masks = expected.masks.filter((mask) => !unmaskedFields.includes(mask))
  const matchedAlternates = expected.alternates.filter(({ rect, frame }) =>
    areFramesEqual(live, frame, masks, rect),
  )
  masks.push(...matchedAlternates.map(({ rect }) => rect))
  if (expected.drawnSecrets)
    masks.push(...findShiftedLines(live, expected.frame, expected.drawnSecrets, masks))
  return masks
}

export function matchesExpectation(live: Frame, expected: Expectation): boolean {
  const masks = getExcludedAreas(live, expected)
  if (areFramesEqual(live, expected.frame, masks)) return true
  if (!expected.tolerance) return false
  const { threshold = 0.1, maxDiffPixels = 0 } = expected.tolerance
  const [first, second] = applyMasks(live, expected.frame, masks)
  const { areas } = findChanges(first, second, Infinity)
  // pixelmatch detects anti-aliasing from neighbouring pixels, so the band has a margin of two rows.
  const { y, height } = areas.reduce(getUnion)
  const band = { x: 0, y: Math.max(0, y - 2), width: live.width, height: 0 }
  band.height = Math.min(live.height, y + height + 2) - band.y
  return (
    pixelmatch(toRgba(first, band), toRgba(second, band), undefined, band.width, band.height, {
      threshold,
    }) <= maxDiffPixels
  )
}

export function findDifference(live: Frame, expected: Expectation): Changes {
  return findChanges(live, expected.frame, AREA_GAP, getExcludedAreas(live, expected))
}

function applyMasks(a: Frame, b: Frame, masks: readonly Mask[]): [Frame, Frame] {
  const greyRow = Buffer.alloc(a.width * PIXEL_BYTES, Buffer.from([0x80, 0x80, 0x80, 0]))
  const fillMasks = (frame: Frame): Frame => ({
    ...frame,
    rows: frame.rows.map((row, y) => {
      if (!masks.some((mask) => mask.y <= y && y < getBottom(mask))) return row
      const masked = Buffer.from(greyRow)
      for (const [start, end] of getUnmaskedSpans(masks, y, frame.width))
        row.copy(masked, start * PIXEL_BYTES, start * PIXEL_BYTES, end * PIXEL_BYTES)
      return masked
    }),
  })
  return [fillMasks(a), fillMasks(b)]
}

/** pixelmatch's diff image of every pixel that differs, in RGBA. */
export function renderDiffImage(live: Frame, expected: Expectation): Buffer {
  const [first, second] = applyMasks(expected.frame, live, getExcludedAreas(live, expected))
  const output = Buffer.alloc(live.width * live.height * PIXEL_BYTES)
  pixelmatch(toRgba(first), toRgba(second), output, live.width, live.height, {
    threshold: 0,
    includeAA: true,
  })
  return output
}
