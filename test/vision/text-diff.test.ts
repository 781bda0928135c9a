import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { applyPatch, cropFrame, fillRect, getColours, type Frame } from '../../src/core/frame.ts'
import { growRect, type Rect } from '../../src/core/geometry.ts'
import { decodeFrame } from '../../src/core/image.ts'
import { formatTextChange } from '../../src/core/text-change.ts'
import { createPatternRule, createValueRule, type TextRule } from '../../src/core/text-rule.ts'
import { parseIgnoreTarget } from '../../src/session/ignore-target.ts'
import { checkOptions } from '../../src/session/options.ts'
import { findText, readText } from '../../src/vision/ocr/index.ts'
import { diffText, matchesWithVariableText, suggestPatterns } from '../../src/vision/text/index.ts'
import { isProgressText } from '../../src/vision/text/message-wording.ts'
import { getBackgroundColour } from '../../src/vision/text/text-style.ts'

const recorded = await decodeFrame(
  readFileSync(join(import.meta.dirname, '../fixtures/text/gtk-light-1x.png')),
)
const { lines } = await readText(recorded)
const [firstRect, secondRect] = ['Total: 108.00', 'Total: 103.00'].map((text) =>
  growRect(findText(lines, text)[0].rect, 2),
)
const withOtherTotal = applyPatch(
  recorded,
  firstRect,
  cropFrame(recorded, { ...firstRect, x: secondRect.x, y: secondRect.y }),
)
const withoutTotal = fillRect(recorded, firstRect, getBackgroundColour(recorded, firstRect))

/** Turns the dark pixels of `rect` red, and keeps a light background. */
function tintRed(frame: Frame, rect: Rect): Frame {
  const pixels = cropFrame(frame, rect)
  const red = getBackgroundColour(frame, rect) & 0xff0000
  getColours(pixels).forEach((colour, index, colours) => (colours[index] = (colour & 0xffff) | red))
  return applyPatch(frame, rect, pixels)
}

const matchesUnderRule = (live: Frame, rule: TextRule) =>
  matchesWithVariableText(live, { frame: recorded, alternates: [], masks: [], textRules: [rule] })

test.for([
  ['"Total: 108.00" became "Total: 103.00"', recorded, withOtherTotal],
  ['"Total: 108.00" disappeared', recorded, withoutTotal],
  ['"Total: 108.00" appeared', withoutTotal, recorded],
  ['"Total: 108.00" has the same text, but its look changed', recorded, tintRed(recorded, firstRect)],
] as const)('diffText reports %s', async ([description, oldFrame, newFrame]) => {
  const { changes, otherAreas } = await diffText(oldFrame, newFrame)
  expect(changes.map(formatTextChange)).toEqual([description])
  expect(otherAreas).toEqual([])
})

test('a pattern permits other matching text, and no other change of its line', async () => {
  const rule = createPatternRule(/\d+\.\d\d/)
  const marked = fillRect(
    withOtherTotal,
    { ...firstRect, x: firstRect.x + firstRect.width + 4, width: 3 },
    0xff0000,
  )
  expect(await matchesUnderRule(withOtherTotal, rule)).toBe(true)
  expect(await matchesUnderRule(withOtherTotal, createPatternRule(/108|Total/))).toBe(false)
  expect(await matchesUnderRule(withoutTotal, rule)).toBe(false)
  expect(await matchesUnderRule(tintRed(withOtherTotal, firstRect), rule)).toBe(false)
  expect(await matchesUnderRule(tintRed(recorded, firstRect), rule)).toBe(false)
  expect(await matchesUnderRule(marked, rule)).toBe(false)
})

test('a value rule permits only the current value, and not as part of a longer number', async () => {
  expect(await matchesUnderRule(withOtherTotal, createValueRule('108.00', '103.00'))).toBe(true)
  expect(await matchesUnderRule(withOtherTotal, createValueRule('108.00', '104.00'))).toBe(false)
  expect(await matchesUnderRule(withOtherTotal, createValueRule('8', '3'))).toBe(false)
})

test.for([
  ['Order ORD-4821 created', 'Order ORD-9935770 created'],
  ['Order ORD-2001', 'Order ORD-A1B2C3'],
  ['Orders for Wednesday, January 6, 2027', 'Orders for Monday, March 15, 2027'],
  ['Saved 2027-01-06 at 9:15 AM', 'Saved 2027-02-11 at 11:40 PM'],
  ['2 minutes ago', '3 hours ago'],
  ['Done in 1.2 s', 'Done in 340 ms'],
])('suggestPatterns finds patterns for %j and %j', ([oldText, newText]) => {
  const patterns = suggestPatterns(oldText, newText)
  const removeMatches = (text: string) => patterns.reduce((rest, pattern) => rest.replace(pattern, ''), text)
  expect(removeMatches(oldText)).toBe(removeMatches(newText))
})

test.for([
  ['Total: 108.00', 'Total: 103.00'],
  ['3 orders', '4 orders'],
  ['ORD-4821', 'ORD-undefined'],
  ['ORD-4821 totals 108', 'ORD-4822 totals 103'],
])('suggestPatterns finds none for %j and %j', ([oldText, newText]) => {
  expect(suggestPatterns(oldText, newText)).toEqual([])
})

test('isProgressText separates loading states from other messages', () => {
  const progress = ['Loading', 'Saving order', 'Please wait', 'Bitte warten…', '45%', '3 of 10']
  const others = ['Loading failed', 'Warning: disk full', 'Something is off', 'Your trial has ended']
  expect([...progress, ...others].filter(isProgressText)).toEqual(progress)
})

test.for([
  { text: 'ORD' },
  { txt: /a/ },
  { text: /a/, x: 1 },
  { x: 1, y: 1, width: 1, height: 1, why: '' },
  /a/,
  null,
])('desktop.ignore and the ignore option refuse %o', (target) => {
  expect(() => parseIgnoreTarget(target)).toThrow('{ text: RegExp }')
  expect(() => checkOptions('cua()', { ignore: [target] })).toThrow('"ignore.0"')
})
