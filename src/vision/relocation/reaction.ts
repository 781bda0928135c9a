import { findChanges } from '../../core/changes.ts'
import type { Frame } from '../../core/frame.ts'
import { getArea, contains, growRect, type Rect } from '../../core/geometry.ts'
import { getCentre } from './scene.ts'
import { relocateTarget } from './relocate-target.ts'

// Restyling barely changes the effect of an input. These functions detect inputs whose effect did change.

/** The minimum size of a dialog or a menu. */
const MIN_POPUP_SIZE = { width: 100, height: 60 }
const GAP = 4

/** The frames before and after an input. */
export interface Reaction {
  before: Frame
  after: Frame
}

const isPopupSized = ({ width, height }: Rect) =>
  width >= MIN_POPUP_SIZE.width && height >= MIN_POPUP_SIZE.height

function findLargestChange({ before, after }: Reaction, noise: readonly Rect[]): Rect | undefined {
  return findChanges(before, after, GAP, noise).areas.toSorted((a, b) => getArea(b) - getArea(a))[0]
}

/** Whether exactly one of the two reactions opens or closes a popup-sized area. */
export function hasDifferentReaction(recorded: Reaction, live: Reaction, noise: readonly Rect[]): boolean {
  const [recordedChange, liveChange] = [findLargestChange(recorded, noise), findLargestChange(live, noise)]
  const isPopupMissing = (popup?: Rect, other?: Rect) =>
    popup !== undefined &&
    isPopupSized(popup) &&
    (!other || getArea(other) * 3 < getArea(popup) || other.height * 2 < popup.height)
  return isPopupMissing(recordedChange, liveChange) || isPopupMissing(liveChange, recordedChange)
}

/** Whether two screens differ by enough for one to have a window that the other has not. */
export function hasOtherWindows(recorded: Frame, live: Frame, noise: readonly Rect[]): boolean {
  return findChanges(recorded, live, GAP, noise).areas.some(isPopupSized)
}

/** Whether typed text is known not to have gone to the field that it went to in the recording. */
export function isTypedElsewhere(recorded: Reaction, live: Reaction, noise: readonly Rect[]): boolean {
  const [echo, ...others] = findChanges(recorded.before, recorded.after, 4 * GAP, noise).areas
  // With several changes, any of them may be the text.
  if (!echo || others.length > 0) return false
  const expectedPoint = relocateTarget(getCentre(echo), recorded.before, live.before, noise)
  const echoes = findChanges(live.before, live.after, 4 * GAP).areas
  return (
    expectedPoint !== undefined && !echoes.some((rect) => contains(growRect(rect, 4 * GAP), expectedPoint))
  )
}
