import { findChanges } from '../core/changes.ts'
import { applyPatch, cropFrame, isSameArea, type Frame } from '../core/frame.ts'
import type { Rect } from '../core/geometry.ts'
import type { Mask } from '../core/mask.ts'
import type { ReferenceFrame } from '../core/reference-frame.ts'

const AREA_GAP = 4
/** Bounds the memory of the frames that the changes refer to. */
const MAX_CHANGE_COUNT = 256

interface AreaChange {
  rect: Rect
  oldFrame: Frame
  newFrame: Frame
}

/** The areas in which recorded frames differed from live ones. They predict the new look of later frames. */
export class KnownChanges {
  /** The newest first. */
  #changes: AreaChange[] = []

  get isEmpty(): boolean {
    return this.#changes.length === 0
  }

  addFramePair(oldFrame: Frame, newFrame: Frame, masks: readonly Mask[]): void {
    const added = findChanges(oldFrame, newFrame, AREA_GAP, masks).areas.map((rect) => ({
      rect,
      oldFrame,
      newFrame,
    }))
    this.#changes = [...added, ...this.#changes].slice(0, MAX_CHANGE_COUNT)
  }

  /** Returns `reference` with the new pixels in each known area that has the old ones, or undefined if none has. */
  predictFrame(reference: ReferenceFrame): ReferenceFrame | undefined {
    const changes = this.#changes.filter(({ rect, oldFrame }) => isSameArea(reference.frame, oldFrame, rect))
    if (changes.length === 0) return undefined
    const frame = changes.reduceRight(
      (patched, { rect, newFrame }) => applyPatch(patched, rect, cropFrame(newFrame, rect)),
      reference.frame,
    )
    const alternates = reference.alternates.map(({ rect, frame: other }) => ({
      rect,
      frame: applyPatch(frame, rect, cropFrame(other, rect)),
    }))
    return { ...reference, frame, alternates }
  }
}
