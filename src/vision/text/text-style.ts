import type { Frame } from '../../core/frame.ts'
import { getBottom, getBounds, getIntersection, getRight, growRect, type Rect } from '../../core/geometry.ts'
import { getColourAt, getDominantColour, measureContrast } from '../masks/widen.ts'
import type { TextLine, TextSpan } from '../ocr/index.ts'

/** A glyph at another subpixel offset has other pixels, so styles are compared through sums, with these tolerances. */
const TOLERANCE = { background: 16, hue: 0.12, peakRatio: 0.3, coverageRatio: 0.12, glyphSize: 1 }
const CHANNEL_SHIFTS = [0, 8, 16]

/** A span of text and the frame that shows it. */
export interface DrawnSpan<Span extends TextSpan = TextSpan> {
  frame: Frame
  span: Span
}

interface Style {
  background: number
  /** The highest contrast with `background`. */
  peak: number
  /** The sum of each channel's difference from `background`, which does not depend on the subpixel offset. */
  channelSums: number[]
}

/** The most frequent colour in and just around `rect`. */
export function getBackgroundColour(frame: Frame, rect: Rect): number {
  return getDominantColour(frame, getIntersection(growRect(rect, 2), getBounds(frame))!)
}

function measureStyle({ frame, span: { rect } }: DrawnSpan): Style {
  const style: Style = { background: getBackgroundColour(frame, rect), peak: 0, channelSums: [0, 0, 0] }
  const clipped = getIntersection(rect, getBounds(frame))!
  for (let y = clipped.y; y < getBottom(clipped); y++) {
    for (let x = clipped.x; x < getRight(clipped); x++) {
      const colour = getColourAt(frame, x, y)
      style.peak = Math.max(style.peak, measureContrast(colour, style.background))
      for (const [channel, shift] of CHANNEL_SHIFTS.entries())
        style.channelSums[channel]! += ((colour >> shift) & 0xff) - ((style.background >> shift) & 0xff)
    }
  }
  return style
}

const isWithinRatio = (a: number, b: number, ratio: number) => Math.abs(a - b) <= ratio * Math.max(a, b)

/** Returns whether two spans have the same colours and, if their text is equal, the same weight and size. */
export function hasSameStyle(oldText: DrawnSpan, newText: DrawnSpan): boolean {
  const [oldStyle, newStyle] = [measureStyle(oldText), measureStyle(newText)]
  const [oldCoverage, newCoverage] = [
    Math.hypot(...oldStyle.channelSums),
    Math.hypot(...newStyle.channelSums),
  ]
  const hueDistance = Math.hypot(
    ...oldStyle.channelSums.map(
      (sum, channel) => sum / oldCoverage - newStyle.channelSums[channel]! / newCoverage,
    ),
  )
  const [oldSpan, newSpan] = [oldText.span, newText.span]
  return (
    measureContrast(oldStyle.background, newStyle.background) <= TOLERANCE.background &&
    hueDistance <= TOLERANCE.hue &&
    isWithinRatio(oldStyle.peak, newStyle.peak, TOLERANCE.peakRatio) &&
    (oldSpan.text !== newSpan.text ||
      (isWithinRatio(oldCoverage, newCoverage, TOLERANCE.coverageRatio) &&
        oldSpan.rect.y === newSpan.rect.y &&
        oldSpan.rect.height === newSpan.rect.height &&
        Math.abs(oldSpan.rect.width - newSpan.rect.width) <= 2 * TOLERANCE.glyphSize))
  )
}

/** Returns whether each character that both lines contain occupies the same rows in both. */
export function hasSameGlyphSizes(oldLine: TextLine, newLine: TextLine): boolean {
  const listCharacters = ({ words }: TextLine) => words.flatMap(({ characters }) => characters)
  const oldRects = new Map(listCharacters(oldLine).map(({ text, rect }) => [text, rect]))
  return listCharacters(newLine).every(({ text, rect }) => {
    const oldRect = oldRects.get(text) ?? rect
    return (
      Math.abs(oldRect.y - rect.y) <= TOLERANCE.glyphSize &&
      Math.abs(oldRect.height - rect.height) <= TOLERANCE.glyphSize
    )
  })
}
