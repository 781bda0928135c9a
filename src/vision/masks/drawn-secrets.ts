import type { Frame } from '../../core/frame.ts'
import { getBottom, getRight, rectFromEdges, type Rect } from '../../core/geometry.ts'
import type { Field } from '../../core/timeline.ts'
import { readText, type ReadTextOptions } from '../ocr/index.ts'
import { getBackgroundColour } from '../text/text-style.ts'
import { findSecretText, type SecretText } from './find-secret-text.ts'
import { getColourAt, measureContrast } from './widen.ts'

/** Columns beside the text for antialiasing, and for a glyph of another value that overhangs. */
const HORIZONTAL_MARGIN = 2
/** The height of another value's ascenders or descenders, relative to that of the text. */
const VERTICAL_MARGIN_RATIO = 0.4
const INK_CONTRAST = 24

/** Reads `frame`, and returns the areas in which the app draws one of `secrets`. Without secrets it reads nothing. */
export async function findDrawnSecrets(
  frame: Frame,
  secrets: ReadonlySet<string>,
  options: Pick<ReadTextOptions, 'languages' | 'overlapping'>,
): Promise<Field[]> {
  if (secrets.size === 0) return []
  const { lines } = await readText(frame, { ...options, includeGuesses: true })
  return findSecretText(lines, secrets).map((text) => ({
    ...addMargins(frame, text),
    name: 'secret',
    secret: true,
    characterWidth: Math.ceil(text.width / text.characterCount),
    line: text.line,
  }))
}

/** Grows `text` over the ink beside it, up to the next gap and by at most its height. */
function extendToGaps(frame: Frame, text: Rect, background: number): Rect {
  const rows = Array.from({ length: text.height }, (_, index) => text.y + index)
  const hasInk = (x: number) =>
    x >= 0 &&
    x < frame.width &&
    rows.some((y) => measureContrast(getColourAt(frame, x, y), background) > INK_CONTRAST)
  const findEdge = (start: number, step: number) => {
    let edge = start
    for (
      let x = start + step;
      Math.abs(x - edge) <= HORIZONTAL_MARGIN && Math.abs(x - start) <= text.height;
      x += step
    )
      if (hasInk(x)) edge = x
    return edge
  }
  return rectFromEdges(findEdge(text.x, -1), text.y, findEdge(getRight(text) - 1, 1) + 1, getBottom(text))
}

/** Grows `secret` vertically over the background only, so that it ends before a border or a neighbouring line. */
function addMargins(frame: Frame, secret: SecretText): Rect {
  const background = getBackgroundColour(frame, secret)
  const text = secret.hasExactEdges ? secret : extendToGaps(frame, secret, background)
  const left = Math.max(0, text.x - HORIZONTAL_MARGIN)
  const right = Math.min(frame.width, getRight(text) + HORIZONTAL_MARGIN)
  const isBlankRow = (y: number) => {
    if (y < 0 || y >= frame.height) return false
    for (let x = secret.line.x; x < getRight(secret.line); x++)
      if (measureContrast(getColourAt(frame, x, y), background) > INK_CONTRAST) return false
    return true
  }
  const margin = Math.ceil(text.height * VERTICAL_MARGIN_RATIO)
  // The first row on each side may hold faint antialiasing.
  let [top, bottom] = [Math.max(0, text.y - 1), Math.min(frame.height, getBottom(text) + 1)]
  while (top > text.y - margin && isBlankRow(top - 1)) top--
  while (bottom < getBottom(text) + margin && isBlankRow(bottom)) bottom++
  return rectFromEdges(left, top, right, bottom)
}
