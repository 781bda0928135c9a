import { getColorDistance, RunSet, type ColorImage } from './regions.ts'

/** The colour difference between adjacent pixels of one background, which allows gradients. */
const GRADIENT_TOLERANCE = 5
/** No glyph has a uniformly coloured area this wide, or this high. */
const MIN_BACKGROUND_WIDTH = 48
export const MAX_GLYPH_HEIGHT = 72
const MIN_RULE_LENGTH = 20

/**
 * Labels each background pixel with its region's identifier, and every other pixel with 0. A background is a
 * uniformly coloured region that cannot be part of a glyph: a panel, a cell, a selection, a border or an underline.
 */
export function labelBackgrounds(image: ColorImage): Int32Array {
  const runs = findUniformRegions(image)
  const { starts, ends, rows } = runs
  const labels = new Int32Array(image.pixels.length)
  for (const region of runs.listRegions()) {
    if (region.length === 1 && ends[region[0]!]! - starts[region[0]!]! < MIN_BACKGROUND_WIDTH) continue
    const minRunLength = getMinBackgroundRunLength(runs, region, image)
    if (minRunLength === Infinity) continue
    for (const run of removeProtrusions(runs, region)) {
      const offset = rows[run]! * image.width
      if (ends[run]! - starts[run]! >= minRunLength)
        labels.fill(region[0]! + 1, offset + starts[run]!, offset + ends[run]!)
    }
  }
  return labels
}

/**
 * Returns `region` without the narrow parts above and below its body. They are glyphs of the same colour that touch
 * it, such as a white "g" in a selected row above a white row.
 */
function removeProtrusions(runs: RunSet, region: number[]): number[] {
  const isLong = (run: number) => runs.ends[run]! - runs.starts[run]! >= MIN_BACKGROUND_WIDTH
  const [first, last] = [region.find(isLong), region.findLast(isLong)]
  if (first === undefined || last === undefined) return region
  const [top, bottom] = [runs.rows[first]!, runs.rows[last]!]
  const body = region.filter((run) => runs.rows[run]! >= top && runs.rows[run]! <= bottom)
  const { width, height, area } = runs.measureRegion(body)
  const isPanel = height >= 8 && area > 0.5 * width * height
  return isPanel && runs.measureRegion(region).height - height <= MAX_GLYPH_HEIGHT / 2 ? body : region
}

function findUniformRegions({ pixels, width, height }: ColorImage): RunSet {
  const runs = new RunSet()
  for (let y = 0; y < height; y++) {
    const offset = y * width
    let start = 0
    let previous = pixels[offset]!
    for (let x = 1; x < width; x++) {
      const color = pixels[offset + x]!
      if (color === previous) continue
      if (getColorDistance(color, previous) > GRADIENT_TOLERANCE) {
        runs.addRun(start, x, y)
        start = x
      }
      previous = color
    }
    runs.addRun(start, width, y)
  }
  runs.connectRows(0, (upper, lower) => {
    const { starts, ends, rows } = runs
    const x = (Math.max(starts[upper]!, starts[lower]!) + Math.min(ends[upper]!, ends[lower]!)) >> 1
    const index = rows[lower]! * width + x
    return getColorDistance(pixels[index]!, pixels[index - width]!) <= GRADIENT_TOLERANCE
  })
  return runs
}

/** Returns the length from which a run of `region` is background: 0 for every run, Infinity for none. */
function getMinBackgroundRunLength(runs: RunSet, region: number[], image: ColorImage): number {
  const { y, width, height, area } = runs.measureRegion(region)
  if (height >= MAX_GLYPH_HEIGHT || (width === image.width && height === image.height)) return 0
  if (height < 12 && width < MIN_BACKGROUND_WIDTH) return Infinity
  const fillRatio = area / (width * height)
  const getRowCoverage = (row: number) =>
    region.reduce((sum, run) => sum + (runs.rows[run] === row ? runs.ends[run]! - runs.starts[run]! : 0), 0) /
    width
  const hasFlatTop = getRowCoverage(y) >= 0.6
  if (width >= MIN_BACKGROUND_WIDTH) {
    // An underline is connected to the descenders that cross it, which must remain foreground.
    const isUnderline = !hasFlatTop && fillRatio < 0.45 && height > 3
    return isUnderline ? MIN_RULE_LENGTH : 0
  }
  const isBox = hasFlatTop && getRowCoverage(y + height - 1) >= (fillRatio > 0.78 ? 0.6 : 0.8)
  const isFilledBox = fillRatio > 0.55 && (width >= 1.1 * height || (width >= 18 && fillRatio > 0.78))
  const isOutline = width >= 20 && height >= 20 && area <= 2.2 * (width + height)
  return isBox && (isFilledBox || isOutline) ? 0 : Infinity
}
