import { getColours, type Frame } from '../../core/frame.ts'
import { encloses, getBottom, getRight, growRect, rectFromEdges, type Rect } from '../../core/geometry.ts'
import type { SecretLine } from '../../core/timeline.ts'
import { findDifference, type Expectation } from '../compare.ts'
import { findSecretText } from '../masks/find-secret-text.ts'
import { readText } from '../ocr/index.ts'
import { GLYPH_MARGIN } from './diff-text.ts'
import { hasSameStyle } from './text-style.ts'

/** The error of a line's edge, as a share of its height, for side bearings. */
const EDGE_ERROR_RATIO = 0.3

/** Whether `live` differs from `expected` only on the rows of drawn secrets. A blank cover is an app that is still drawing. */
export function differsOnlyAtSecrets(live: Frame, expected: Expectation): boolean {
  const covers = expected.drawnSecrets?.covers.filter((cover) => !isBlank(live, cover)) ?? []
  const isCoveredRow = (y: number) => covers.some((cover) => y >= cover.y && y < getBottom(cover))
  return (
    covers.length > 0 &&
    findDifference(live, expected).areas.every(
      (area) => isCoveredRow(area.y) && isCoveredRow(getBottom(area) - 1),
    )
  )
}

/**
 * Returns the areas of the lines that show this run's secret between the recorded words. Only reading can decide that
 * where a toolkit places glyphs at subpixel offsets, since the shifted words then have other pixels.
 */
export async function findEquivalentSecretLines(live: Frame, expected: Expectation): Promise<Rect[]> {
  const { drawnSecrets, languages, frame: recorded } = expected
  if (!drawnSecrets) return []
  const overlapping = drawnSecrets.covers.map((cover) => ({ ...cover, x: 0, width: live.width }))
  const { lines } = await readText(live, { overlapping, languages, includeGuesses: true })
  const liveSecrets = findSecretText(lines, drawnSecrets.values)
  return drawnSecrets.covers.flatMap((cover) => {
    const { line } = cover
    const match =
      line &&
      liveSecrets.find(
        (secret) =>
          secret.isContextConfirmed &&
          secret.line.before === line.before &&
          secret.line.after === line.after &&
          encloses(growRect({ ...cover, x: 0, width: live.width }, GLYPH_MARGIN), secret.line) &&
          hasSameAlignment(line, secret.line) &&
          hasSameColors([recorded, line, cover], [live, secret.line, secret]),
      )
    // The rows are those of the cover, which has room for another value's ascenders and descenders.
    return match
      ? [line, match.line].map(({ x, width }) => ({
          ...cover,
          x: x - GLYPH_MARGIN,
          width: width + 2 * GLYPH_MARGIN,
        }))
      : []
  })
}

/** Whether the center row of `rect` has one color. */
function isBlank(frame: Frame, { x, y, width, height }: Rect): boolean {
  const row = frame.rows[y + (height >> 1)]
  return !row || new Set(getColours(row).subarray(x, x + width)).size <= 1
}

function hasSameAlignment(a: Rect, b: Rect): boolean {
  const [leftShift, rightShift] = [a.x - b.x, getRight(a) - getRight(b)]
  const maxError = Math.max(GLYPH_MARGIN, EDGE_ERROR_RATIO * a.height)
  return [leftShift, rightShift, (leftShift + rightShift) / 2].some((shift) => Math.abs(shift) <= maxError)
}

type DrawnLine = [frame: Frame, line: SecretLine, secret: Rect]

/** Compares the colors of the longer side of the secret, if that has a word. */
function hasSameColors(recorded: DrawnLine, live: DrawnLine): boolean {
  const { before, after } = recorded[1]
  if (Math.max(before.length, after.length) < 2) return true
  const toSpan = ([frame, line, secret]: DrawnLine, text: string) => {
    const [left, right] =
      before.length > after.length ? [line.x, secret.x] : [getRight(secret), getRight(line)]
    const rect = rectFromEdges(left, line.y, Math.max(left + 1, right), getBottom(line))
    return { frame, span: { text, rect, confidence: 1, isConfirmed: true } }
  }
  // Spans with different texts are compared by color only.
  return hasSameStyle(toSpan(recorded, 'recorded'), toSpan(live, 'live'))
}
