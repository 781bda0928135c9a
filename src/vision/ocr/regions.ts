import type { Size } from '../../core/geometry.ts'

/** An image of one 0xRRGGBB value per pixel. */
export interface ColorImage extends Size {
  pixels: Uint32Array
}

/** Horizontal runs of pixels in row-major order, joined into connected regions by union-find. */
export class RunSet {
  readonly starts: number[] = []
  readonly ends: number[] = []
  readonly rows: number[] = []
  readonly #parents: number[] = []

  get length(): number {
    return this.starts.length
  }

  addRun(start: number, end: number, row: number): void {
    this.#parents.push(this.length)
    this.starts.push(start)
    this.ends.push(end)
    this.rows.push(row)
  }

  /** Returns the index of the first run in the region of `run`. */
  findRoot(run: number): number {
    const parents = this.#parents
    while (parents[run] !== run) run = parents[run] = parents[parents[run]!]!
    return run
  }

  /** Joins runs of adjacent rows that overlap when extended by `reach` pixels and that satisfy `canJoin`. */
  connectRows(reach: number, canJoin: (upper: number, lower: number) => boolean): void {
    const { starts, ends, rows } = this
    for (let lower = 0, first = 0; lower < starts.length; lower++) {
      const row = rows[lower]! - 1
      while (rows[first]! < row || (rows[first] === row && ends[first]! + reach <= starts[lower]!)) first++
      for (let upper = first; rows[upper] === row && starts[upper]! < ends[lower]! + reach; upper++) {
        if (!canJoin(upper, lower)) continue
        const upperRoot = this.findRoot(upper)
        const lowerRoot = this.findRoot(lower)
        this.#parents[Math.max(upperRoot, lowerRoot)] = Math.min(upperRoot, lowerRoot)
      }
    }
  }

  /** Returns the run indexes of each region, in row-major order. */
  listRegions(): number[][] {
    const regions: number[][] = []
    const regionIndexes = new Int32Array(this.length)
    for (let run = 0; run < this.length; run++) {
      const root = this.findRoot(run)
      if (root === run) regionIndexes[run] = regions.push([run]) - 1
      else regions[regionIndexes[root]!]!.push(run)
    }
    return regions
  }

  measureRegion(region: number[]): { x: number; y: number; width: number; height: number; area: number } {
    let left = Infinity
    let right = 0
    let area = 0
    for (const run of region) {
      left = Math.min(left, this.starts[run]!)
      right = Math.max(right, this.ends[run]!)
      area += this.ends[run]! - this.starts[run]!
    }
    const y = this.rows[region[0]!]!
    return { x: left, y, width: right - left, height: this.rows[region.at(-1)!]! - y + 1, area }
  }
}

/** Returns the largest difference between two colours in any channel, from 0 to 255. */
export function getColorDistance(a: number, b: number): number {
  return Math.max(
    Math.abs((a & 255) - (b & 255)),
    Math.abs(((a >> 8) & 255) - ((b >> 8) & 255)),
    Math.abs(((a >> 16) & 255) - ((b >> 16) & 255)),
  )
}
