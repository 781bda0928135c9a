import { getBottom, growRect, overlaps, type Point, type Rect } from '../../core/geometry.ts'
import { getCentre, getDistance, isSameRow, findNearest, type Scene, type Target } from './scene.ts'

/** The number of texts, besides the nearest and those in its row, that locate an unlabelled target. */
const NEIGHBOUR_COUNT = 3
/** A text within this vertical distance of an unlabelled target is in its row. */
const ROW_RADIUS = 20

/** The text that labels a target, and the texts that distinguish it from duplicates. */
export interface Anchor {
  text: Rect
  context: Rect[]
}

export function getLabel({ own, isControl, left, above, right }: Target): Rect | undefined {
  return own ?? (isControl ? (left ?? above ?? right) : undefined)
}

/** Returns undefined if `text` has a duplicate that no other text distinguishes it from. */
export function createLabelAnchor(scene: Scene, text: Rect): Anchor | undefined {
  const duplicates = scene.findMatchesIn(scene, text).filter((match) => match !== text)
  const context = new Set<Rect>()
  for (const duplicate of duplicates) {
    const distinguishing = findDistinguishingTexts(scene, text, duplicate, duplicates)
    if (distinguishing.length === 0) return undefined
    for (const part of distinguishing) context.add(part)
  }
  return { text, context: [...context] }
}

/** For an unlabelled target, a single text may match by chance, so all its neighbours must have the same offset. */
export function createNeighbourAnchor(scene: Scene, point: Point): Anchor | undefined {
  const row = growRect({ ...point, width: 1, height: 1 }, ROW_RADIUS)
  const [text, ...others] = scene.texts.toSorted((a, b) => getDistance(a, point) - getDistance(b, point))
  const context = others.filter((part, index) => index < NEIGHBOUR_COUNT || isSameRow(part, row))
  return text && { text, context }
}

/** The texts that distinguish `text` from `duplicate`: the rest of its row, or else the title above it. */
function findDistinguishingTexts(scene: Scene, text: Rect, duplicate: Rect, duplicates: Rect[]): Rect[] {
  const getCentreDistance = (part: Rect, from: Rect) => getDistance(part, getCentre(from))
  const nearbyTexts = scene.texts.filter(
    (part) =>
      part !== text &&
      part.y < getBottom(text) &&
      duplicates.every(
        (other) =>
          part !== other &&
          (!isSameRow(other, text) || getCentreDistance(part, text) < getCentreDistance(part, other)),
      ),
  )
  const differing = nearbyTexts.filter((part) => {
    const shiftedRect = { ...part, x: part.x + duplicate.x - text.x, y: part.y + duplicate.y - text.y }
    const counterparts = scene.texts.filter((other) => overlaps(other, shiftedRect))
    return counterparts.length > 0 && !counterparts.some((other) => scene.hasSameText(part, scene, other))
  })
  const row = differing.filter((part) => isSameRow(part, text))
  if (row.length > 0) return row
  const isAboveDuplicate = (part: Rect) =>
    duplicates.some((other) => part.y < getBottom(other) && getBottom(other) < text.y)
  const title = findNearest(
    differing.filter((part) => !isAboveDuplicate(part)),
    getCentre(text),
  )
  return title ? [title] : []
}
