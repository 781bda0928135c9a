import type { Frame } from '../../core/frame.ts'
import { contains, growRect, getIntersection, isSameSize, getBounds, overlaps } from '../../core/geometry.ts'
import type { Point, Rect } from '../../core/geometry.ts'
import { areFramesEqual } from '../compare.ts'
import { createLabelAnchor, createNeighbourAnchor, getLabel } from './anchor.ts'
import { findOtherPanels } from './panel.ts'
import { Scene, type Target } from './scene.ts'

/** A target has not moved if the rows within this distance are unchanged, for labelled and unlabelled targets. */
const BAND_RADIUS = { named: 40, nameless: 200 }
/** The maximum difference between the offsets of elements that moved together, in pixels. */
const MAX_OFFSET_ERROR = 3
/** The height of the area above an unlabelled surface that may hold its heading. */
const HEADING_HEIGHT = 40

/**
 * Maps `point` in `recorded` to the same element in `live`. A wrong click is worse than a failure, so it returns
 * undefined unless the anchor texts match exactly once, around an element of the same kind.
 */
export function relocateTarget(
  point: Point,
  recorded: Frame,
  live: Frame,
  noise: readonly Rect[] = [],
): Point | undefined {
  if (areFramesEqual(live, recorded, noise)) return point
  const otherPanels = findOtherPanels(point, recorded, live)
  if (otherPanels.length > 0) {
    const panelNoise = [...noise, ...otherPanels]
    const panelScene = new Scene(recorded, panelNoise)
    // The text of a sidebar is no label of a target in the panel beside it.
    const relocated =
      isIdentifiable(panelScene, point) &&
      relocateInScene(point, panelScene, { recorded, live, noise: panelNoise })
    if (relocated) return relocated
  }
  return relocateInScene(point, new Scene(recorded, noise), { recorded, live, noise })
}

/** Whether the texts of `scene` distinguish the target at `point` from similar ones. */
function isIdentifiable(scene: Scene, point: Point): boolean {
  const target = scene.getTargetAt(point)
  const label = getLabel(target)
  return label ? createLabelAnchor(scene, label) !== undefined : !scene.hasRepeatedSurface(target)
}

function relocateInScene(
  point: Point,
  recordedScene: Scene,
  { recorded, live, noise }: { recorded: Frame; live: Frame; noise: readonly Rect[] },
): Point | undefined {
  const isUnchanged = (rect: Rect) =>
    areFramesEqual(live, recorded, noise, getIntersection(rect, getBounds(live)) ?? getBounds(live))
  const getBand = (radius: number) => ({ x: 0, y: point.y - radius, width: live.width, height: 2 * radius })
  const recordedTarget = recordedScene.getTargetAt(point)
  const label = getLabel(recordedTarget)
  const anchor = label ? createLabelAnchor(recordedScene, label) : createNeighbourAnchor(recordedScene, point)
  const anchorTexts = anchor ? [anchor.text, ...anchor.context] : []
  if (
    [getBand(anchor && label ? BAND_RADIUS.named : BAND_RADIUS.nameless), ...anchorTexts].every(isUnchanged)
  )
    return point
  const { surface } = recordedTarget
  const surfaceWithHeading = {
    ...surface,
    y: surface.y - HEADING_HEIGHT,
    height: surface.height + HEADING_HEIGHT,
  }
  const isSurfaceUnchanged = () =>
    !label &&
    isUnchanged(growRect(surfaceWithHeading, 1)) &&
    !recordedScene.hasRepeatedSurface(recordedTarget)
  if (!anchor) return isSurfaceUnchanged() ? point : undefined

  const liveScene = new Scene(live, noise)
  // A neighbour that moved may have taken the target's meaning with it. One that was reworded has not.
  const hasMoved = (text: Rect) =>
    !isUnchanged(text) && recordedScene.findMatchesIn(liveScene, text).some((other) => !overlaps(other, text))
  if (isSurfaceUnchanged() && !anchorTexts.some(hasMoved)) return point
  const [match, ...otherMatches] = recordedScene
    .findMatchesIn(liveScene, anchor.text)
    .filter((found) =>
      anchor.context.every((part) =>
        liveScene.texts.some(
          (other) =>
            hasSameOffset(anchor.text, found, part, other) &&
            recordedScene.hasSameText(part, liveScene, other),
        ),
      ),
    )
  if (!match || otherMatches.length > 0) return undefined
  const moved = { x: point.x + match.x - anchor.text.x, y: point.y + match.y - anchor.text.y }
  if (!contains(getBounds(live), moved)) return undefined
  const found = liveScene.getTargetAt(moved)
  const isSame = (a?: Rect, b?: Rect) => (a && b ? recordedScene.hasSameText(a, liveScene, b) : a === b)
  const isEquivalent = label
    ? isSameKind(recordedTarget, found) && hasSameLabels(recordedTarget, found, isSame)
    : !found.own &&
      isSameSize(recordedTarget.surface, found.surface) &&
      hasSameOffset(anchor.text, match, recordedTarget.surface, found.surface)
  if (!isEquivalent) return undefined
  // A text that is redrawn in another colour may seem to have moved by a pixel.
  return Math.hypot(moved.x - point.x, moved.y - point.y) < 2 && contains(growRect(found.surface, -2), point)
    ? point
    : moved
}

export function isSameKind(recordedTarget: Target, found: Target): boolean {
  // A button may gain or lose its border, and is still known by its text.
  if (recordedTarget.own) return true
  const ratio = found.surface.height / recordedTarget.surface.height
  return found.isControl && ratio > 0.6 && ratio < 1.6
}

export function hasSameLabels(
  recordedTarget: Target,
  found: Target,
  isSame: (a?: Rect, b?: Rect) => boolean,
): boolean {
  if (!isSame(recordedTarget.own, found.own)) return false
  // The same text after another label is another row's button, or another field's value.
  if (recordedTarget.own)
    return !recordedTarget.left || !found.left || isSame(recordedTarget.left, found.left)
  return (['left', 'above', 'right'] as const).every(
    (side) => !recordedTarget[side] || isSame(recordedTarget[side], found[side]),
  )
}

function hasSameOffset(a: Point, movedA: Point, b: Point, movedB: Point): boolean {
  return (
    Math.abs(movedA.x - a.x - (movedB.x - b.x)) <= MAX_OFFSET_ERROR &&
    Math.abs(movedA.y - a.y - (movedB.y - b.y)) <= MAX_OFFSET_ERROR
  )
}
