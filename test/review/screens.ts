import {
  applyPatch,
  createBlankFrame,
  cropFrame,
  fillRect,
  getColours,
  type Frame,
} from '../../src/core/frame.ts'
import { getBounds, type Rect } from '../../src/core/geometry.ts'
import { rasterizeOutline } from '../../src/vision/ocr/rasterize.ts'
import { ANTIALIASED_TYPEFACES, getGlyphShape } from '../../src/vision/ocr/typefaces.ts'

export const SCREEN_SIZE = { width: 480, height: 300 }
const FONT_SIZE = 15

/** Draws one line of DejaVu Sans with its top left corner at (x, y). */
export function drawText(frame: Frame, text: string, x: number, y: number, colour = 0x111111): Frame {
  const rect = { x, y, width: frame.width - x, height: 20 }
  let penX = 1
  const outline = text.split('').flatMap((character) => {
    const shape = getGlyphShape(ANTIALIASED_TYPEFACES[0], FONT_SIZE, character)
    const origin = penX
    penX += shape.advance
    return shape.outline.map((value, index) => value + (index % 2 === 0 ? origin : FONT_SIZE))
  })
  const coverage = rasterizeOutline(outline, rect.width, rect.height)
  const pixels = cropFrame(frame, rect)
  getColours(pixels).forEach((background, index, colours) => {
    const blend = (shift: number) =>
      Math.round(
        ((background >> shift) & 255) * (1 - coverage[index]) + ((colour >> shift) & 255) * coverage[index],
      ) << shift
    colours[index] = blend(16) | blend(8) | blend(0)
  })
  return applyPatch(frame, rect, pixels)
}

export interface PageState {
  headerColour?: number
  paperColour?: number
  total?: string
  version?: string
  message?: string
  /** The vertical offset of the content below the header. */
  offset?: number
  icon?: Rect
}

/** A page with a header, an order and a footer. */
export function drawPage(state: PageState = {}): Frame {
  const { headerColour = 0x24487a, paperColour = 0xffffff, offset = 0 } = state
  const { total = '$234.00', version = 'v1.4.2', message, icon } = state
  let frame = fillRect(createBlankFrame(SCREEN_SIZE), getBounds(SCREEN_SIZE), paperColour)
  frame = fillRect(frame, { x: 0, y: 0, width: SCREEN_SIZE.width, height: 40 }, headerColour)
  frame = drawText(frame, 'Orders', 16, 10, 0xffffff)
  frame = drawText(frame, 'Grace Hopper', 16, 70 + offset)
  frame = drawText(frame, total, 300, 70 + offset)
  frame = fillRect(frame, { x: 16, y: 110 + offset, width: 120, height: 32 }, 0xbfdbfe)
  frame = drawText(frame, 'Cancel order', 26, 116 + offset)
  if (message) frame = drawText(frame, message, 16, 220)
  if (icon) frame = fillRect(frame, icon, 0x16a34a)
  return drawText(frame, `Tracker ${version}`, 16, 270)
}
