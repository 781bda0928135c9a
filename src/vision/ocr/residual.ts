import { getCoverage, type CoverageImage, type PlacedGlyph } from './glyph-decoder.ts'

/** The difference between an image and the glyphs that were decoded from it. */
export class Residual {
  readonly rendered: Float32Array
  readonly #image: CoverageImage

  constructor(image: CoverageImage, glyphs: PlacedGlyph[]) {
    this.#image = image
    this.rendered = new Float32Array(image.values.length)
    for (const glyph of glyphs) {
      for (let y = glyph.y; y < glyph.y + glyph.height; y++) {
        for (let x = glyph.x; x < glyph.x + glyph.width; x++) {
          const index = (y - image.y) * image.width + x - image.x
          this.rendered[index] = Math.min(this.rendered[index]! + getCoverage(glyph, x, y), 1)
        }
      }
    }
  }

  /**
   * Measures the bitmap's columns from `start` to `end`. `errorRatio` is the squared error over the image's energy,
   * and `peakError` is the largest error of one pixel.
   */
  measureColumns(start: number, end: number): { errorRatio: number; peakError: number } {
    const { x: left, width, values } = this.#image
    let error = 0
    let energy = 1e-6
    let peakError = 0
    for (let x = Math.max(start - left, 0); x < Math.min(end - left, width); x++) {
      for (let index = x; index < values.length; index += width) {
        const difference = Math.abs(values[index]! - this.rendered[index]!)
        error += difference ** 2
        energy += values[index]! ** 2
        peakError = Math.max(peakError, difference)
      }
    }
    return { errorRatio: error / energy, peakError }
  }

  /** Fits `image = scale * rendered ** exponent` by regression on logarithms: the renderer's tone curve. */
  fitToneCurve(): { scale: number; exponent: number } {
    let [total, sumX, sumY, sumXX, sumXY] = [0, 0, 0, 0, 0]
    for (const [index, coverage] of this.rendered.entries()) {
      const value = this.#image.values[index]!
      if (coverage < 0.15 || value < 0.05) continue
      const [x, y] = [Math.log(coverage), Math.log(value)]
      total += coverage
      sumX += coverage * x
      sumY += coverage * y
      sumXX += coverage * x * x
      sumXY += coverage * x * y
    }
    const slope = (total * sumXY - sumX * sumY) / (total * sumXX - sumX ** 2)
    const exponent = Math.min(Math.max(slope || 1, 0.55), 1.5)
    return { scale: Math.exp((sumY - exponent * sumX) / total) || 1, exponent }
  }
}
