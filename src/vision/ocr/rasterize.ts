/** Line segments as x0, y0, x1, y1 quadruples that form closed contours. */
export type Outline = number[]

/** Returns the exact area coverage of each pixel by `outline`, which must lie within `width` by `height`. */
export function rasterizeOutline(outline: Outline, width: number, height: number): Float32Array {
  // Each edge adds its signed height to the pixels that it crosses, and a prefix sum turns that into coverage.
  const deltas = new Float32Array(width * height + 2)
  for (let index = 0; index < outline.length; index += 4) {
    const x0 = outline[index]!
    const y0 = outline[index + 1]!
    const y1 = outline[index + 3]!
    if (y0 === y1) continue
    const slope = (outline[index + 2]! - x0) / (y1 - y0)
    const top = Math.min(y0, y1)
    const bottom = Math.max(y0, y1)
    for (let row = Math.floor(top); row < bottom; row++) {
      const enterY = Math.max(row, top)
      const exitY = Math.min(row + 1, bottom)
      const enterX = x0 + (enterY - y0) * slope
      const exitX = x0 + (exitY - y0) * slope
      const left = Math.min(enterX, exitX)
      const right = Math.max(enterX, exitX, left + 1e-6)
      const heightPerColumn = (Math.sign(y1 - y0) * (exitY - enterY)) / (right - left)
      for (let column = Math.floor(left); column < right; column++) {
        const from = Math.max(column, left)
        const to = Math.min(column + 1, right)
        const signedHeight = heightPerColumn * (to - from)
        const fraction = (from + to) / 2 - column
        deltas[row * width + column]! += signedHeight * (1 - fraction)
        deltas[row * width + column + 1]! += signedHeight * fraction
      }
    }
  }
  const coverage = deltas.subarray(0, width * height)
  for (let index = 0, sum = 0; index < coverage.length; index++) {
    sum += coverage[index]!
    coverage[index] = Math.min(Math.abs(sum), 1)
  }
  return coverage
}
