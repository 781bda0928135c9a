import { getUnmaskedSpans } from '../../core/changes.ts'
import { cropFrame, getColours, isSameRow, type Frame } from '../../core/frame.ts'
import { clusterRects, mergeRectInto, type Rect, type Size } from '../../core/geometry.ts'
import type { Mask } from '../../core/mask.ts'

/** Pixels within this distance form one area. */
const AREA_GAP = 8
const MAX_AREAS = 32

/** The differing pixels of two frames that no change has been assigned yet. A pixel's index is `y * width + x`. */
export class ChangedPixels implements Size {
  readonly width: number
  readonly height: number
  readonly oldColours: Uint32Array
  readonly newColours: Uint32Array
  /** In ascending order. */
  indexes: number[] = []

  constructor(oldFrame: Frame, newFrame: Frame, masks: readonly Mask[]) {
    this.width = newFrame.width
    this.height = newFrame.height
    this.oldColours = getColours(cropFrame(oldFrame))
    this.newColours = getColours(cropFrame(newFrame))
    for (let y = 0; y < this.height; y++) {
      if (isSameRow(oldFrame, newFrame, y)) continue
      for (const [start, end] of getUnmaskedSpans(masks, y, this.width))
        for (let index = y * this.width + start; index < y * this.width + end; index++)
          if (this.oldColours[index] !== this.newColours[index]) this.indexes.push(index)
    }
  }

  /** Removes the pixels that satisfy `predicate`, and returns at most `maxAreas` areas that contain them. */
  extractAreas(predicate: (index: number, x: number, y: number) => boolean, maxAreas = MAX_AREAS): Rect[] {
    const remainingIndexes: number[] = []
    let areas: Rect[] = []
    let gap = AREA_GAP
    let run: Rect | undefined
    const flushRun = () => {
      if (run) mergeRectInto(areas, run, gap)
      while (areas.length > maxAreas) areas = clusterRects(areas, (gap *= 2))
    }
    for (const index of this.indexes) {
      const x = index % this.width
      const y = (index - x) / this.width
      if (!predicate(index, x, y)) remainingIndexes.push(index)
      else if (run?.y === y && x - run.x - run.width <= gap) run.width = x + 1 - run.x
      else {
        flushRun()
        run = { x, y, width: 1, height: 1 }
      }
    }
    flushRun()
    this.indexes = remainingIndexes
    return areas
  }
}
