import { fillRect, type Frame } from '../../core/frame.ts'
import { getBounds, getIntersection, growRect, type Rect } from '../../core/geometry.ts'
import { encodeMask, type Mask } from '../../core/mask.ts'
import {
  areFramesEqual,
  extendExpectation,
  getExcludedAreas,
  matchesExpectation,
  type Expectation,
} from '../compare.ts'
import { Bitmap } from '../masks/bitmap.ts'
import { getColourAt, measureContrast } from '../masks/widen.ts'
import type { TextLine } from '../ocr/index.ts'
import { GLYPH_MARGIN, readChangedLines } from './diff-text.ts'
import { findEquivalentLines } from './equivalent-lines.ts'
import { differsOnlyAtSecrets, findEquivalentSecretLines } from './secret-text-lines.ts'
import { findShiftedPixels } from './shifted-pixels.ts'
import { getBackgroundColour } from './text-style.ts'

/** The contrast up to which a pixel beside erased text is faint antialiasing or a gradient. */
const MAX_RESIDUAL_CONTRAST = 32

/**
 * Returns `expected` with masks for exactly those pixels of `live` whose difference `expected.textRules` permit,
 * or that another secret causes. It reads text only if one of those may apply and the pixels differ.
 */
export async function maskVariableText(live: Frame, expected: Expectation): Promise<Expectation> {
  const masked = await applyTextRules(live, expected)
  if (!differsOnlyAtSecrets(live, masked) || matchesExpectation(live, masked)) return masked
  return extendExpectation(masked, { masks: await findEquivalentSecretLines(live, masked) })
}

async function applyTextRules(live: Frame, expected: Expectation): Promise<Expectation> {
  const { frame: recorded, textRules = [], languages } = expected
  if (textRules.length === 0) return expected
  const masks = getExcludedAreas(live, expected)
  const { oldLines, newLines } = await readChangedLines(recorded, live, { masks, languages })
  const pairs = findEquivalentLines(
    { frame: recorded, lines: oldLines },
    { frame: live, lines: newLines },
    textRules,
  )
  if (pairs.length === 0) return expected

  const [oldPaired, newPaired] = [pairs.map(({ oldLine }) => oldLine), pairs.map(({ newLine }) => newLine)]
  const [oldFrame, newFrame] = [eraseLines(recorded, oldPaired), eraseLines(live, newPaired)]
  // Each frame has only its own text erased, so an icon or a mark in place of the other frame's text still differs.
  const isEqualWhenErased = (x: number, y: number) =>
    measureContrast(getColourAt(oldFrame, x, y), getColourAt(newFrame, x, y)) <= MAX_RESIDUAL_CONTRAST
  const textMasks = [...oldPaired, ...newPaired].map((line) => {
    const wordRects = listWordRects(line, GLYPH_MARGIN).map((rect) => clipToFrame(rect, live))
    return toMask(Bitmap.fromUnion(wordRects.map((rect) => Bitmap.fromPredicate(rect, isEqualWhenErased))))
  })
  const rejectedRects = [...oldLines, ...newLines]
    .filter((line) => !oldPaired.includes(line) && !newPaired.includes(line))
    .map(({ rect }) => clipToFrame(rect, live))
    .filter((rect) => !areFramesEqual(recorded, live, masks, rect))
  const shifted = findShiftedPixels({
    oldFrame,
    newFrame,
    masks: [...masks, ...textMasks],
    pairs,
    rejectedRects,
  })
  return { ...expected, masks: [...expected.masks, ...textMasks, ...shifted.map(toMask)] }
}

/** Like `matchesExpectation`, but also applies `expected.textRules`. */
export async function matchesWithVariableText(live: Frame, expected: Expectation): Promise<boolean> {
  if (matchesExpectation(live, expected)) return true
  const masked = await maskVariableText(live, expected)
  return masked !== expected && matchesExpectation(live, masked)
}

const clipToFrame = (rect: Rect, frame: Frame) => getIntersection(rect, getBounds(frame))!

const toMask = (bitmap: Bitmap): Mask => encodeMask(bitmap.bounds, (y) => bitmap.getSpans(y))

const listWordRects = ({ words }: TextLine, margin: number) => words.map(({ rect }) => growRect(rect, margin))

function eraseLines(frame: Frame, lines: readonly TextLine[]): Frame {
  return lines.reduce((erased, line) => {
    const background = getBackgroundColour(frame, line.rect)
    return listWordRects(line, 1).reduce((result, rect) => fillRect(result, rect, background), erased)
  }, frame)
}
