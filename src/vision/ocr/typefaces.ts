import { readFileSync } from 'node:fs'
import { createRequire } from 'node:module'
import path from 'node:path'
import type * as OpenType from 'opentype.js'
import type { Outline } from './rasterize.ts'

// The package's entry for Node is a UMD bundle, whose named exports `import` cannot detect.
const opentype: typeof OpenType = createRequire(import.meta.filename)('opentype.js')

export const ASSET_DIRECTORY = path.join(import.meta.dirname, '../../../assets')
const CURVE_SEGMENT_COUNT = 4

export interface Typeface {
  fontName: string
  /** The horizontal shear of synthetic italics. */
  shear: number
  /** Whether glyphs are hinted and drawn without antialiasing, as Swing draws them. */
  isAliased: boolean
}

/** The pinned fonts, the most common first. */
const FONT_STYLES = ['Sans', 'Sans-Bold', 'SansMono', 'Serif', 'SansMono-Bold', 'Serif-Bold']
const listTypefaces = (styles: string[], shear: number, isAliased: boolean) =>
  styles.map((style): Typeface => ({ fontName: `DejaVu${style}`, shear, isAliased }))

/** fontconfig shears italics by 0.2, and Chromium by 0.25. */
export const ANTIALIASED_TYPEFACES = [
  ...listTypefaces(FONT_STYLES, 0, false),
  ...listTypefaces(['Sans'], 0.2, false),
  ...listTypefaces(['Sans'], 0.25, false),
]
export const ALIASED_TYPEFACES = listTypefaces(FONT_STYLES.slice(0, 4), 0, true)

/** In pixels, with the origin on the baseline and y pointing down. */
export interface GlyphShape {
  outline: Outline
  advance: number
}

/** The image of one glyph at one size and subpixel position. */
export interface GlyphImage {
  text: string
  /** The offset from its first column to the glyph's origin, and from the origin to the next glyph's, in pixels. */
  origin: number
  advance: number
  /** The offset from the baseline to its first row. */
  top: number
  width: number
  height: number
  coverage: Float32Array
}

const fonts = new Map<string, OpenType.Font>()

/** Returns the shape of `character` at `size` pixels per em. Its outline is empty if the font lacks it. */
export function getGlyphShape({ fontName, shear }: Typeface, size: number, character: string): GlyphShape {
  const font = fonts.getOrInsertComputed(fontName, () => {
    const bytes = readFileSync(path.join(ASSET_DIRECTORY, 'fonts', `${fontName}.ttf`))
    return opentype.parse(new Uint8Array(bytes).buffer, { lowMemory: true })
  })
  const glyph = font.charToGlyph(character)
  return {
    outline: glyph.index === 0 ? [] : flattenPath(glyph.getPath(0, 0, size).commands, shear),
    advance: ((glyph.advanceWidth ?? 0) * size) / font.unitsPerEm,
  }
}

function flattenPath(commands: OpenType.PathCommand[], shear: number): Outline {
  const outline: Outline = []
  let x = 0
  let y = 0
  const addLine = (endX: number, endY: number) => {
    outline.push(x - shear * y, y, endX - shear * endY, endY)
    x = endX
    y = endY
  }
  for (const command of commands) {
    if (command.type === 'M') ({ x, y } = command)
    else if (command.type === 'L') addLine(command.x, command.y)
    else if (command.type === 'Q') {
      const startX = x
      const startY = y
      for (let step = 1; step <= CURVE_SEGMENT_COUNT; step++) {
        const t = step / CURVE_SEGMENT_COUNT
        addLine(
          evaluateCurve(startX, command.x1, command.x, t),
          evaluateCurve(startY, command.y1, command.y, t),
        )
      }
    }
  }
  return outline
}

function evaluateCurve(start: number, control: number, end: number, t: number): number {
  return (1 - t) * (1 - t) * start + 2 * t * (1 - t) * control + t * t * end
}
