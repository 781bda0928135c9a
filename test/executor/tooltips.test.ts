import { expect, test } from 'vitest'
import { isHoverTooltip } from '../../src/executor/drivers/x11/tooltips.ts'

const pointer = { x: 200, y: 160 }

test.for([
  ['below a resting pointer', { x: 202, y: 176 }, Infinity, true],
  ['flipped above a resting pointer', { x: 110, y: 120 }, 600, true],
  ['below the pointer, right after a click', { x: 202, y: 176 }, 20, false],
  ['far from the pointer', { x: 400, y: 176 }, Infinity, false],
])('isHoverTooltip classifies a tooltip %s', ([, position, msSinceArrival, expected]) => {
  expect(isHoverTooltip({ ...position, width: 80, height: 20 }, pointer, msSinceArrival)).toBe(expected)
})
