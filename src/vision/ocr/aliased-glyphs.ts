import { readFileSync } from 'node:fs'
import path from 'node:path'
import { gunzipSync } from 'node:zlib'
import { ASSET_DIRECTORY, type GlyphImage, type Typeface } from './typefaces.ts'

const tables = new Map<string, string[]>()

/** Returns the glyphs that scripts/AliasedGlyphs.java stored for `typeface` at `size`, or none for other sizes. */
export function loadAliasedGlyphs({ fontName }: Typeface, size: number): GlyphImage[] {
  const lines = tables.getOrInsertComputed(fontName, () =>
    gunzipSync(readFileSync(path.join(ASSET_DIRECTORY, 'glyphs', `${fontName}.txt.gz`)))
      .toString()
      .split('\n'),
  )
  return lines
    .filter((line) => line.startsWith(`${size} `))
    .map((line) => {
      const [, text = '', advance, left, top, ...rows] = line.split(' ')
      return {
        text,
        origin: -Number(left),
        advance: Number(advance),
        top: Number(top),
        width: rows[0]!.length,
        height: rows.length,
        coverage: Float32Array.from(rows.join(''), Number),
      }
    })
}
