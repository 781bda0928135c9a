import type { Frame } from '../../core/frame.ts'
import { overlaps, type Rect } from '../../core/geometry.ts'
import { areFramesEqual, findDifference, type Expectation } from '../compare.ts'
import type { TransientFrame } from '../frame-history.ts'
import { diffText, type LineChange } from './diff-text.ts'
import { isProgressText } from './message-wording.ts'

const MIN_DURATION_MS = 250
const MAX_FRAMES_READ = 3

export interface ClosestFrame {
  frame: Frame
  /** Whether it has text where the recording has a message that the last frame lacks. */
  showsRecordedMessage: boolean
}

/**
 * Selects the frame of a failed wait that explains the failure better than `lastFrame`, if there is one: a frame with
 * a message where the recording has one, a frame with half as many differing pixels, or the app's only reaction.
 * `previousFrame` is the live frame of the previous check.
 */
export async function findClosestFrame(
  history: readonly TransientFrame[],
  lastFrame: Frame,
  expected: Expectation,
  previousFrame?: Frame,
): Promise<ClosestFrame | undefined> {
  const masks = [...expected.masks, ...expected.alternates.map(({ rect }) => rect)]
  const isUnchanged = (frame: Frame, rect?: Rect) =>
    previousFrame !== undefined && areFramesEqual(frame, previousFrame, masks, rect)
  const candidates = history
    .filter(({ durationMs }) => durationMs >= MIN_DURATION_MS)
    .map(({ frame }) => frame)
    .filter((frame) => !isUnchanged(frame) && !areFramesEqual(frame, lastFrame, masks))
    .slice(0, MAX_FRAMES_READ)
  if (candidates.length === 0) return undefined

  const listChanges = async (frame: Frame) =>
    (await diffText(expected.frame, frame, { masks, languages: expected.languages })).changes
  // A message that has gone leaves nothing, or uncovers what was there before.
  const missingRects = (await listChanges(lastFrame)).flatMap(({ kind, oldRect, newRect }) =>
    oldRect && (kind === 'removed' || (kind === 'changed' && isUnchanged(lastFrame, newRect)))
      ? [oldRect]
      : [],
  )
  const countPixels = (frame: Frame) => findDifference(frame, expected).pixels
  let fallback: ClosestFrame | undefined
  for (const frame of candidates) {
    const changes = await listChanges(frame)
    if (changes.some(isProgressChange)) continue
    const hasTextIn = (rect: Rect) =>
      !isUnchanged(frame, rect) &&
      !areFramesEqual(frame, lastFrame, masks, rect) &&
      !changes.some(({ kind, oldRect }) => kind === 'removed' && overlaps(oldRect!, rect))
    if (missingRects.some(hasTextIn)) return { frame, showsRecordedMessage: true }
    if (isUnchanged(lastFrame) || 2 * countPixels(frame) <= countPixels(lastFrame))
      fallback ??= { frame, showsRecordedMessage: false }
  }
  return fallback
}

const isProgressChange = ({ oldText = '', newText = '' }: LineChange) =>
  isProgressText(newText) && !isProgressText(oldText)
