import type { Rect } from '../../core/geometry.ts'
import { getColorDistance, RunSet, type ColorImage } from './regions.ts'

/** Marks with less contrast are shading. Disabled text has about 50. */
const MIN_CONTRAST = 28

/** Connected foreground pixels: one glyph, several that touch, or a graphic. */
export interface Component extends Rect {
  /** Triples of row, start column and end column. */
  runs: number[]
  backgroundLabel: number
  backgroundColor: number
  /** Whether it lies between two backgrounds, as the rounded corner of a button does. */
  isOnBoundary: boolean
}

export function findComponents(image: ColorImage, labels: Int32Array): Component[] {
  const { width, height } = image
  const runs = new RunSet()
  for (let y = 0; y < height; y++) {
    const row = labels.subarray(y * width, (y + 1) * width)
    for (let start = row.indexOf(0); start >= 0;) {
      let end = start + 1
      while (end < width && row[end] === 0) end++
      runs.addRun(start, end, y)
      start = row.indexOf(0, end)
    }
  }
  runs.connectRows(1, () => true)
  return runs.listRegions().flatMap((region) => describeComponent(image, labels, runs, region) ?? [])
}

function describeComponent(
  { pixels, width: stride }: ColorImage,
  labels: Int32Array,
  runSet: RunSet,
  region: number[],
): Component | undefined {
  const neighborsByLabel = new Map<number, number[]>()
  let neighborCount = 0
  const addNeighbor = (index: number) => {
    const label = labels[index]
    if (!label) return
    neighborCount++
    neighborsByLabel.getOrInsertComputed(label, () => []).push(pixels[index]!)
  }
  const runs: number[] = []
  for (const run of region) {
    const [row, start, end] = [runSet.rows[run]!, runSet.starts[run]!, runSet.ends[run]!]
    runs.push(row, start, end)
    if (start > 0) addNeighbor(row * stride + start - 1)
    if (end < stride) addNeighbor(row * stride + end)
  }
  const { x, y, width, height } = runSet.measureRegion(region)
  let backgroundLabel = 0
  let neighbors: number[] = []
  for (const [label, colors] of neighborsByLabel) {
    if (colors.length > neighbors.length) [backgroundLabel, neighbors] = [label, colors]
  }
  const backgroundColor = Uint32Array.from(neighbors).sort()[neighbors.length >> 1] ?? 0
  let contrast = 0
  for (let index = 0; index < runs.length && contrast < MIN_CONTRAST; index += 3) {
    for (let column = runs[index + 1]!; column < runs[index + 2]!; column++)
      contrast = Math.max(
        contrast,
        getColorDistance(pixels[runs[index]! * stride + column]!, backgroundColor),
      )
  }
  if (contrast < MIN_CONTRAST) return undefined
  const isOnBoundary = neighbors.length < 0.75 * neighborCount
  return { x, y, width, height, runs, backgroundLabel, backgroundColor, isOnBoundary }
}
