import { findChanges } from '../../core/changes.ts'
import { isSameArea, type Frame } from '../../core/frame.ts'
import { overlaps, type Rect } from '../../core/geometry.ts'
import type { ReferenceFrame } from '../../core/reference-frame.ts'
import { SETTLE_MS, type Change } from './activity-tracker.ts'
import { areFramesEqual } from '../compare.ts'

// Derives what replay must wait for from the changes recorded between two inputs.

/** A screenshot is taken once the screen has been still for this long. */
export const STABLE_MS = 300
const GAP = 8
/** Drawing that follows within this is part of the same reaction. */
const REACTION_MS = 50

/** The time between two inputs, once it has settled. */
export interface Interval {
  start: number
  /** The screen at the input. */
  before: Frame
  /** The first few screens after it. */
  early: { frame: Frame; time: number }[]
  settled: ReferenceFrame
  /** All changes but blinking and motion. */
  events: Change[]
  /** What blinks, moves or is ignored. */
  noise: Rect[]
}

export interface TimedFrame {
  frame: Frame
  time: number
}

/**
 * Returns the reference frame for a screenshot that Claude acted on, usually the settled frame. Where they differ, an
 * area that was repainted late accepts either appearance. Only a transient state, such as a message that disappeared
 * again, is required in replay.
 */
export function classifyScreenshot({ frame, time }: TimedFrame, interval: Interval): ReferenceFrame {
  const { before, settled, events, noise, start } = interval
  const { areas } = findChanges(frame, settled.frame, GAP, noise)
  if (areas.length === 0) return settled
  const earlier = events.filter((change) => change.time <= time)
  const shownAt = earlier.at(-1)?.time ?? start
  // The watcher's clock and the screenshot's may be a capture apart.
  if (time - shownAt < STABLE_MS - REACTION_MS) return { frame, alternates: [], skipped: 'passing' }

  const isTransientState = (rect: Rect) => {
    if (isSameArea(frame, before, rect)) return false
    const replacedAt =
      events.find((change) => change.time > time && overlaps(change.rect, rect))?.time ?? time
    return isSameArea(settled.frame, before, rect) || replacedAt - shownAt >= SETTLE_MS
  }
  const lateRepaints = areas.filter((rect) => !isTransientState(rect))
  if (lateRepaints.length === areas.length) return { frame, alternates: [], skipped: 'superseded' }
  const settledAlternates = [...lateRepaints, ...settled.alternates.map(({ rect }) => rect)].map((rect) => ({
    rect,
    frame: settled.frame,
  }))
  const alternates = [...settledAlternates, ...settled.alternates].filter(
    (other) => !isSameArea(other.frame, frame, other.rect),
  )
  return { frame, alternates, moving: settled.moving, took: Math.max(0, Math.round(shownAt - start)) }
}

/**
 * Whether the screen matched the settled frame before the app finished, as in A, "Loading", A. Replay would match too
 * early, so it must keep the recorded delay. `from` is the last frame that replay waits for.
 */
export function hasEarlyMatch({ early, settled, events, noise }: Interval, from: TimedFrame): boolean {
  const laterChanges = events.filter((change) => change.time > from.time)
  const lastChangeAt = laterChanges.at(-1)?.time
  if (lastChangeAt === undefined) return false
  const { areas } = findChanges(from.frame, settled.frame, GAP, noise)
  const lastPersistentAt =
    laterChanges.findLast((change) => areas.some((rect) => overlaps(rect, change.rect)))?.time ?? from.time
  if (lastChangeAt - lastPersistentAt > REACTION_MS) return true
  return early.some(
    ({ frame, time }) =>
      time > from.time && lastChangeAt - time > REACTION_MS && areFramesEqual(frame, settled.frame, noise),
  )
}

/** The areas that changed on their own, well after the input and its reaction. */
export function findSpontaneousChanges({ start, before, settled, events, noise }: Interval): Rect[] {
  return findChanges(before, settled.frame, GAP, noise).areas.filter((rect) => {
    const first = events.find((change) => overlaps(change.rect, rect))
    return first !== undefined && first.time - start > STABLE_MS / 2
  })
}
