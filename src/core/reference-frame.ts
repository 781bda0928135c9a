import type { Frame } from './frame.ts'
import type { Rect } from './geometry.ts'
import type { StoredFrame } from './timeline.ts'

/** A second accepted appearance of an area: the pixels of `frame` in `rect`. */
export interface Alternate {
  rect: Rect
  frame: Frame
}

/** A `StoredFrame` with its pixels in memory. */
export interface ReferenceFrame extends Omit<StoredFrame, 'patches' | 'alternates'> {
  frame: Frame
  alternates: Alternate[]
}
