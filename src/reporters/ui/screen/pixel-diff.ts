import pixelmatch from 'pixelmatch'
import {
  getBottom,
  clusterRects,
  getIntersection,
  getRight,
  isSameSize,
  getBounds,
  type Rect,
} from '../../../core/geometry.ts'
import { getMaskRects, type Mask } from '../../../core/mask.ts'
import { getContext2d } from './render.ts'

/** Changed pixels within this distance belong to one area. */
const CLUSTER_GAP = 16

function getPixels(canvas: OffscreenCanvas): Uint8ClampedArray {
  return getContext2d(canvas).getImageData(0, 0, canvas.width, canvas.height).data
}

/** The bounding rectangles of the pixels that differ between `a` and `b`. */
export function findChangedAreas(a: OffscreenCanvas, b: OffscreenCanvas): Rect[] {
  if (a === b) return []
  if (!isSameSize(a, b)) return [getBounds(a)]
  const [first, second] = [new Uint32Array(getPixels(a).buffer), new Uint32Array(getPixels(b).buffer)]
  const { width, height } = a
  const runs: Rect[] = []
  for (let y = 0; y < height; y++) {
    let run: Rect | undefined
    for (let x = 0, offset = y * width; x < width; x++, offset++) {
      if (first[offset] === second[offset]) continue
      if (run && x - getRight(run) < CLUSTER_GAP) run.width = x + 1 - run.x
      else runs.push((run = { x, y, width: 1, height: 1 }))
    }
  }
  return clusterRects(runs, CLUSTER_GAP)
}

/** pixelmatch's overlay of every pixel that differs at all, within `areas` and outside `masks`. */
export function renderDiffOverlay(
  a: OffscreenCanvas,
  b: OffscreenCanvas,
  areas: Rect[],
  masks: Mask[],
): OffscreenCanvas {
  const { width, height } = a
  const ignoreMask = new Uint8Array(width * height).fill(1)
  const fillMask = (rect: Rect, value: number): void => {
    const clipped = getIntersection(rect, getBounds(a))
    if (!clipped) return
    for (let y = clipped.y; y < getBottom(clipped); y++)
      ignoreMask.fill(value, y * width + clipped.x, y * width + getRight(clipped))
  }
  for (const rect of areas) fillMask(rect, 0)
  for (const rect of masks.flatMap(getMaskRects)) fillMask(rect, 1)
  const output = new ImageData(width, height)
  const exactOptions = { threshold: 0, includeAA: true }
  pixelmatch(getPixels(a), getPixels(b), output.data, width, height, {
    ...exactOptions,
    ignoreMask,
    alpha: 0.25,
  })
  const canvas = new OffscreenCanvas(width, height)
  getContext2d(canvas).putImageData(output, 0, 0)
  return canvas
}
