import { expect, test } from 'vitest'
import { createBlankFrame, fillRect } from '../../src/core/frame.ts'
import { countMaskPixels, encodeMask, isValidMask } from '../../src/core/mask.ts'
import { Bitmap } from '../../src/vision/masks/bitmap.ts'
import { areFramesEqual } from '../../src/vision/compare.ts'

test('an outline is encoded as three bands', () => {
  const bounds = { x: 30, y: 2, width: 10, height: 5 }
  const outline = Bitmap.fromPredicate(bounds, (x, y) => x === 30 || x === 39 || y === 2 || y === 6)
  expect(encodeMask(bounds, (y) => outline.getSpans(y))).toEqual({
    ...bounds,
    pixels: '1:0,10 3:0,1,8,1 1:0,10',
  })
})

test.for([1, 2, 3, 4, 5, 6])(
  'a random mask hides exactly the pixels that it was encoded from (seed %i)',
  (seed) => {
    let state = seed * 7919
    const getRandom = (limit: number) => (state = (state * 48_271) % 2_147_483_647) % limit
    const bounds = { x: getRandom(40), y: getRandom(4), width: 1 + getRandom(50), height: 1 + getRandom(6) }
    const bitmap = Bitmap.fromPredicate(bounds, () => getRandom(7) < seed)
    const mask = encodeMask(bounds, (y) => bitmap.getSpans(y))
    expect([isValidMask(mask), countMaskPixels(mask)]).toEqual([true, bitmap.countPixels()])
    const frame = createBlankFrame({ width: 90, height: 10 })
    const hidden = Bitmap.fromPredicate({ x: 0, y: 0, width: 90, height: 10 }, (x, y) =>
      areFramesEqual(fillRect(frame, { x, y, width: 1, height: 1 }, 1), frame, [mask]),
    )
    expect([hidden.isSubsetOf(bitmap), bitmap.isSubsetOf(hidden)]).toEqual([true, true])
  },
)

test.for([
  '',
  '1:0,4',
  '3:0,4',
  '2:0,5',
  '2:1',
  '2:0,,4',
  '2:0,4,',
  '2:-1,4',
  '0: 2:0,4',
  '2:0,4 ',
  '2:0,1e0',
])('the encoding %j is invalid for a 4x2 mask', (pixels) => {
  expect(isValidMask({ x: 5, y: 5, width: 4, height: 2, pixels })).toBe(false)
})
