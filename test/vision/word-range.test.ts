import sharp from 'sharp'
import { expect, test } from 'vitest'
import { getBounds } from '../../src/core/geometry.ts'
import { decodeFrame } from '../../src/core/image.ts'
import { Bitmap } from '../../src/vision/masks/bitmap.ts'
import { areFramesEqual } from '../../src/vision/compare.ts'
import { trimBitmap } from '../../src/vision/masks/morphology.ts'
import { findWordRange } from '../../src/vision/stability/motion-range.ts'

const FONTS = ['DejaVu Sans', 'DejaVu Sans Mono'].flatMap((family) =>
  [11, 13, 20].map((size) => ({ family, size })),
)

test.for(FONTS)(
  'the range of a ticking digit is its clock and no other word ($family, $size px)',
  async (font) => {
    async function renderText(text: string) {
      const svg = `<svg xmlns="http://www.w3.org/2000/svg" width="300" height="40">
      <rect width="300" height="40" fill="white"/>
      <text x="20" y="28" font-family="${font.family}" font-size="${font.size}">${text}</text>
    </svg>`
      return decodeFrame(await sharp(Buffer.from(svg)).png().toBuffer())
    }
    const frame = await renderText('Row 20 10:11:17 40')
    const ticks = await Promise.all([2, 3, 4, 5, 6].map((digit) => renderText(`Row 20 10:11:1${digit} 40`)))
    const moved = Bitmap.fromUnion(
      ticks.map((tick) => Bitmap.fromDifference(frame, tick, getBounds(frame), [])),
    )
    const { bounds } = findWordRange(trimBitmap(moved)!, frame)!

    const replayed = await Promise.all(
      ['Row 20 23:59:48 40', 'Row 28 10:11:17 40', 'Row 20 10:11:17 90'].map(renderText),
    )
    expect(replayed.map((live) => areFramesEqual(live, frame, [bounds]))).toEqual([true, false, false])
  },
)
