import { findChanges } from '../../core/changes.ts'
import { applyPatch, cropFrame, type Frame } from '../../core/frame.ts'
import { overlaps, type Rect } from '../../core/geometry.ts'
import { areFramesEqual, findDifference, type Expectation } from '../compare.ts'

const AREA_GAP = 16

/** A changed message that disappeared while a replay was waiting for the recorded one. */
export interface ExpiredMessage {
  /** The screen with the message, and after it. */
  frame: Frame
  laterFrame: Frame
  /** Where those two differ. */
  areas: Rect[]
  /** Where the recorded message was. */
  recordedAreas: Rect[]
}

export function createExpiredMessage(frame: Frame, laterFrame: Frame, expected: Expectation): ExpiredMessage {
  const noise = [...expected.masks, ...expected.alternates.map(({ rect }) => rect)]
  const { areas } = findChanges(frame, laterFrame, AREA_GAP, noise)
  const recordedAreas = findDifference(laterFrame, expected).areas.filter((recorded) =>
    areas.some((area) => overlaps(area, recorded)),
  )
  return { frame, laterFrame, areas, recordedAreas }
}

/** Draws `message` on `frame`, in those of its areas that have not changed since it disappeared. */
export function restoreMessage(frame: Frame, message: ExpiredMessage): Frame {
  return message.areas
    .filter((area) => areFramesEqual(frame, message.laterFrame, [], area))
    .reduce((result, area) => applyPatch(result, area, cropFrame(message.frame, area)), frame)
}
