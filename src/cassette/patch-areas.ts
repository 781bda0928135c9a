import { findChanges } from '../core/changes.ts'
import type { Frame } from '../core/frame.ts'
import { getBounds, type Rect } from '../core/geometry.ts'

/** Changes closer than this many pixels share a patch, since a file costs more than the pixels between them. */
const PATCH_GAP = 48

/** The areas of `frame` to store as patches over `previousFrame`. Without one, that is the whole frame. */
export function findPatchAreas(frame: Frame, previousFrame: Frame | undefined): Rect[] {
  return previousFrame ? findChanges(frame, previousFrame, PATCH_GAP).areas : [getBounds(frame)]
}
