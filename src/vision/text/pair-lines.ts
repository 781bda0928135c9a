import { getArea, getIntersection, growRect, overlaps, type Rect } from '../../core/geometry.ts'
import type { TextLine } from '../ocr/index.ts'

/** A line of the old frame and its counterpart in the new frame. At least one is defined. */
export interface LinePair {
  oldLine?: TextLine
  newLine?: TextLine
}

type Candidate = Required<LinePair>

/** Equal text of this length at another position is taken as moved. Shorter text is often a coincidence. */
const MIN_DISTINCTIVE_LENGTH = 6
/** The horizontal distance, in line heights, within which a line can replace one that it does not overlap. */
const MAX_REPLACEMENT_GAP = 2

const getDistance = ({ oldLine, newLine }: Candidate) =>
  Math.hypot(newLine.rect.x - oldLine.rect.x, newLine.rect.y - oldLine.rect.y)

const formatOffset = ({ oldLine, newLine }: Candidate) =>
  `${newLine.rect.x - oldLine.rect.x},${newLine.rect.y - oldLine.rect.y}`

/** Returns whether two rectangles share at least half of the lower one's rows. */
export function isSameTextRow(a: Rect, b: Rect): boolean {
  const shared = getIntersection({ ...a, x: 0, width: 1 }, { ...b, x: 0, width: 1 })
  return shared !== undefined && 2 * getArea(shared) >= Math.min(a.height, b.height)
}

function isReplacement({ oldLine: { rect: oldRect }, newLine: { rect: newRect } }: Candidate): boolean {
  return (
    isSameTextRow(oldRect, newRect) &&
    overlaps(growRect(oldRect, MAX_REPLACEMENT_GAP * oldRect.height), newRect)
  )
}

/** Pairs each line with at most one line of the other frame. The result is sorted from top to bottom. */
export function pairLines(oldLines: readonly TextLine[], newLines: readonly TextLine[]): LinePair[] {
  const [unpairedOld, unpairedNew] = [new Set(oldLines), new Set(newLines)]
  const pairs: LinePair[] = []
  const listCandidates = (predicate: (candidate: Candidate) => boolean) =>
    [...unpairedOld].flatMap((oldLine) =>
      [...unpairedNew].map((newLine) => ({ oldLine, newLine })).filter(predicate),
    )
  function pairNearestFirst(predicate: (candidate: Candidate) => boolean): void {
    for (const candidate of listCandidates(predicate).sort((a, b) => getDistance(a) - getDistance(b))) {
      if (!unpairedOld.has(candidate.oldLine) || !unpairedNew.delete(candidate.newLine)) continue
      unpairedOld.delete(candidate.oldLine)
      pairs.push(candidate)
    }
  }
  const hasEqualText = ({ oldLine, newLine }: Candidate) => oldLine.text === newLine.text

  pairNearestFirst((candidate) => hasEqualText(candidate) && isReplacement(candidate))
  const candidatesByOffset = Map.groupBy(listCandidates(hasEqualText), formatOffset)
  pairNearestFirst(
    (candidate) =>
      hasEqualText(candidate) &&
      (candidate.oldLine.text.length >= MIN_DISTINCTIVE_LENGTH ||
        candidatesByOffset.get(formatOffset(candidate))!.length > 1),
  )
  pairNearestFirst(
    (candidate) => isReplacement(candidate) && overlaps(candidate.oldLine.rect, candidate.newLine.rect),
  )
  pairNearestFirst(hasEqualText)
  pairNearestFirst(isReplacement)

  pairs.push(
    ...[...unpairedOld].map((oldLine) => ({ oldLine })),
    ...[...unpairedNew].map((newLine) => ({ newLine })),
  )
  const getRect = ({ oldLine, newLine }: LinePair) => (newLine ?? oldLine)!.rect
  return pairs.sort((a, b) => getRect(a).y - getRect(b).y || getRect(a).x - getRect(b).x)
}
