import type { Frame } from '../../core/frame.ts'
import { getBottom, getBounds, getIntersection, getRight, type Rect } from '../../core/geometry.ts'
import { getColourAt, measureContrast } from '../../vision/masks/widen.ts'
import { getBackgroundColour } from '../../vision/text/text-style.ts'

/** The upper bound of each hue, in degrees. */
const HUE_NAMES = Object.entries({ red: 15, orange: 45, yellow: 70, green: 170, blue: 255, purple: 335 })
const MIN_CHROMA = 40
/** The rounding error of one blended channel. */
const BLEND_TOLERANCE = 3

const getChannels = (colour: number) => [colour >> 16, (colour >> 8) & 0xff, colour & 0xff] as const

export const formatColour = (colour: number): string => `#${colour.toString(16).padStart(6, '0')}`

/** Returns a coarse name, which is equal for all glyphs of one colour whatever their antialiasing. */
function getColourName(colour: number, background: number): string {
  const [red, green, blue] = getChannels(colour)
  const maximum = Math.max(red, green, blue)
  if (maximum - Math.min(red, green, blue) < MIN_CHROMA) {
    if (measureContrast(colour, background) < 110) return 'faint'
    return maximum < Math.max(...getChannels(background)) ? 'dark' : 'light'
  }
  const hue =
    ((Math.atan2(Math.sqrt(3) * (green - blue), 2 * red - green - blue) * 180) / Math.PI + 360) % 360
  return HUE_NAMES.find(([, bound]) => hue < bound)?.[0] ?? 'red'
}

/** Returns the background colour of the text in `rect`, and the name of the text's colour. */
export function getTextColours(frame: Frame, rect: Rect): { background: number; name: string } {
  const background = getBackgroundColour(frame, rect)
  const clipped = getIntersection(rect, getBounds(frame))!
  let foreground = background
  for (let y = clipped.y; y < getBottom(clipped); y++) {
    for (let x = clipped.x; x < getRight(clipped); x++) {
      const colour = getColourAt(frame, x, y)
      if (measureContrast(colour, background) > measureContrast(foreground, background)) foreground = colour
    }
  }
  return { background, name: getColourName(foreground, background) }
}

/** Returns a predicate for pixels that changed by a fraction of `oldColour` to `newColour`, as antialiased edges do. */
export function createBlendTest(oldColour: number, newColour: number): (from: number, to: number) => boolean {
  const subtract = (a: number, b: number, shift: number) => ((a >> shift) & 0xff) - ((b >> shift) & 0xff)
  const [red, green, blue] = [16, 8, 0].map((shift) => subtract(newColour, oldColour, shift)) as [
    number,
    number,
    number,
  ]
  const squaredLength = red ** 2 + green ** 2 + blue ** 2
  return (from, to) => {
    const redDelta = subtract(to, from, 16)
    const greenDelta = subtract(to, from, 8)
    const blueDelta = subtract(to, from, 0)
    const fraction = Math.min(
      1,
      Math.max(0, (redDelta * red + greenDelta * green + blueDelta * blue) / squaredLength),
    )
    return (
      Math.abs(redDelta - fraction * red) <= BLEND_TOLERANCE &&
      Math.abs(greenDelta - fraction * green) <= BLEND_TOLERANCE &&
      Math.abs(blueDelta - fraction * blue) <= BLEND_TOLERANCE
    )
  }
}
