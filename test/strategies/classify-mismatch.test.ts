import { expect, test } from 'vitest'
import { createBlankFrame, fillRect } from '../../src/core/frame.ts'
import { findAlternativeArea } from '../../src/strategies/calibration/classify-mismatch.ts'
import { findVisibleParts } from '../../src/strategies/calibration/covered-value.ts'
import { diagnosePixels } from '../../src/vision/diagnose.ts'

const AREA = { x: 10, y: 10, width: 20, height: 10 }
const PREVIOUS_FRAME = createBlankFrame({ width: 100, height: 60 })
const drawArea = (colour: number) => fillRect(PREVIOUS_FRAME, AREA, colour)
const expected = { frame: drawArea(0x808080), alternates: [], masks: [] }

test.for([
  { colour: 0x808182, diagnosis: 'rounding' },
  { colour: 0x808083, diagnosis: undefined },
  { colour: 0x000000, diagnosis: 'no-reaction' },
])('an area of colour $colour has the diagnosis $diagnosis', ({ colour, diagnosis }) => {
  expect(diagnosePixels(drawArea(colour), expected, PREVIOUS_FRAME)).toBe(diagnosis)
})

test('a frame is no alternative if it is stuck, has other text, or differs at the click target', () => {
  const mismatch = { actual: drawArea(0x909090), expected, changes: [] }
  const clickAt = (...coordinate: number[]) => ({
    tool: 'computer',
    input: { action: 'left_click', coordinate },
  })
  const banner = { kind: 'added', newText: 'The file has changed on disk' } as const
  expect(findAlternativeArea(mismatch, PREVIOUS_FRAME, clickAt(80, 50))).toEqual(AREA)
  expect(findAlternativeArea(mismatch, PREVIOUS_FRAME, clickAt(15, 15))).toBeUndefined()
  expect(
    findAlternativeArea({ ...mismatch, actual: PREVIOUS_FRAME }, PREVIOUS_FRAME, undefined),
  ).toBeUndefined()
  expect(findAlternativeArea({ ...mismatch, changes: [banner] }, PREVIOUS_FRAME, undefined)).toBeUndefined()
})

test('only the uncovered strip of a partly covered value is reported as visible', () => {
  const frame = fillRect(PREVIOUS_FRAME, { x: 12, y: 12, width: 16, height: 2 }, 0xffffff)
  const cover = (x: number) => fillRect(frame, { x, y: 0, width: 50, height: 60 }, 0x336699)
  expect(findVisibleParts(frame, cover(18), AREA)).toEqual([{ ...AREA, width: 8 }])
  expect(findVisibleParts(frame, cover(5), AREA)).toEqual([])
  expect(findVisibleParts(frame, cover(40), AREA)).toEqual([])
})
