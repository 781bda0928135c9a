import { getColours, isSameRow, type Frame } from './frame.ts'
import { mergeRectInto, type Rect } from './geometry.ts'
import { getMaskSpans, type Mask, type Span } from './mask.ts'

/** Past this many separate areas, the gap between them is doubled, which bounds the work on a noisy screen. */
const MAX_AREAS = 64

export interface Changes {
  /** How many pixels differ. */
  pixels: number
  areas: Rect[]
}

/** Where two frames of one size differ, outside `masks`. Pixels within `gap` of each other form one area. */
export function findChanges(a: Frame, b: Frame, gap: number, masks: readonly Mask[] = []): Changes {
  let areas: Rect[] = []
  let pixels = 0
  for (let y = 0; y < a.height; y++) {
    if (isSameRow(a, b, y)) continue
    const [first, second] = [getColours(a.rows[y]!), getColours(b.rows[y]!)]
    for (const [from, to] of getUnmaskedSpans(masks, y, a.width)) {
      let start = -1
      let last = -1
      for (let x = from; x < to; x++) {
        if (first[x] === second[x]) continue
        pixels++
        if (start >= 0 && x - last > gap) {
          mergeRectInto(areas, { x: start, y, width: last + 1 - start, height: 1 }, gap)
          start = -1
        }
        if (start < 0) start = x
        last = x
      }
      if (start >= 0) mergeRectInto(areas, { x: start, y, width: last + 1 - start, height: 1 }, gap)
    }
    while (areas.length > MAX_AREAS) {
      gap = gap * 2 + 1
      const mergedAreas: Rect[] = []
      for (const rect of areas) mergeRectInto(mergedAreas, rect, gap)
      areas = mergedAreas
    }
  }
  return { pixels, areas: areas.toSorted((one, other) => one.y - other.y || one.x - other.x) }
}

/** The spans of row `y` that no mask covers, as `[from, to)` pairs. */
export function getUnmaskedSpans(masks: readonly Mask[], y: number, width: number): Span[] {
  const spans: Span[] = []
  let x = 0
  for (const [start, end] of masks.flatMap((mask) => getMaskSpans(mask, y)).toSorted((a, b) => a[0] - b[0])) {
    if (start > x && x < width) spans.push([x, Math.min(start, width)])
    x = Math.max(x, end)
  }
  if (x < width) spans.push([x, width])
  return spans
}
