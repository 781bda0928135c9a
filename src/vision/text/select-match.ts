import { getBottom, getRight, type Rect } from '../../core/geometry.ts'
import type { ScreenText, TextMatch } from '../ocr/index.ts'
import { matchText, type TextPattern } from './match-text.ts'

/** Vertical distance counts more, so that a match in the anchor's table row is nearer than one in the next row. */
const VERTICAL_WEIGHT = 8
/** Distances that differ by no more than this many pixels are equal. */
const DISTANCE_TOLERANCE = 2

export interface TextQuery {
  pattern: TextPattern
  region?: Rect
  near?: TextQuery | Rect
  index?: number
}

/** Why `query`, which may be the `near` of another query, does not select one confirmed match. */
export interface SelectionFailure {
  reason: 'missing' | 'ambiguous' | 'unconfirmed' | 'index-out-of-range'
  query: TextQuery
  matches: TextMatch[]
}

export type ReadRegion = (region: Rect | undefined) => Promise<ScreenText>

/** Selects the one match of `query`. Unconfirmed matches are never selected, but they count for ambiguity. */
export async function selectMatch(
  query: TextQuery,
  readRegion: ReadRegion,
): Promise<TextMatch | SelectionFailure> {
  const { pattern, region, near, index } = query
  const allMatches = matchText(await readRegion(region), pattern)
  const wholeLines = allMatches.filter(({ text, line }) => typeof pattern === 'string' && text === line.text)
  let matches = wholeLines.length > 0 && !near && index === undefined ? wholeLines : allMatches
  if (matches.length === 0) return { reason: 'missing', query, matches }
  if (near) {
    const anchor = 'pattern' in near ? await selectMatch(near, readRegion) : { rect: near }
    if ('reason' in anchor) return anchor
    const getDistance = ({ rect }: TextMatch) => measureDistance(rect, anchor.rect)
    matches = matches.toSorted((a, b) => getDistance(a) - getDistance(b))
    const maxDistance = getDistance(matches[0]!) + DISTANCE_TOLERANCE
    if (index === undefined) matches = matches.filter((match) => getDistance(match) <= maxDistance)
  }
  if (index === undefined && matches.length > 1) return { reason: 'ambiguous', query, matches }
  const match = matches.at(index ?? 0)
  if (!match) return { reason: 'index-out-of-range', query, matches }
  return match.isConfirmed ? match : { reason: 'unconfirmed', query, matches: [match] }
}

/** The sum of the gaps between two rectangles, so that the vertical gap decides within a column at any distance. */
function measureDistance(a: Rect, b: Rect): number {
  const horizontalGap = Math.max(0, a.x - getRight(b), b.x - getRight(a))
  const verticalGap = Math.max(0, a.y - getBottom(b), b.y - getBottom(a))
  return horizontalGap + VERTICAL_WEIGHT * verticalGap
}
