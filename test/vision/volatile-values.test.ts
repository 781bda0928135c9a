import { expect, test } from 'vitest'
import { findVolatileValues, type VolatilityContext } from '../../src/vision/text/volatile-values.ts'

const NOW = Date.parse('2031-05-07T14:03:30Z')
const CONTEXT: VolatilityContext = {
  appTime: NOW,
  realTime: NOW,
  elapsedMs: 5000,
  recordedTime: NOW - 60_000,
  isDateShifted: false,
  typedText: 'INV-2001',
}

test.for([
  ['14:02:31: File opened', '14:03:27: File opened', ['time']],
  ['Saved at 2:02 PM', 'Saved at 2:03 PM', ['time']],
  ['1 row returned in 9ms', '1 row returned in 12ms', ['duration']],
  ['Finished in 3 s', 'Finished in 4 s', ['duration']],
  ['Created ORD-4821', 'Created ORD-977', ['id']],
  ['Commit 9f86d081', 'Commit 0a1b2c3d', ['id']],
  ['Modified 2031-05-06', 'Modified 2031-05-07', ['date']],
  ['2031-05-07 14:02', '2031-05-07 14:03', ['date', 'time']],
] as const)('"%s" and "%s" differ in volatile values', ([oldText, newText, expectedKinds]) => {
  const values = findVolatileValues(oldText, newText, CONTEXT)!
  expect(values.map(({ kind }) => kind)).toEqual(expectedKinds)
  for (const { source } of values)
    expect([oldText, newText]).toEqual(Array(2).fill(expect.stringMatching(source)))
})

test.for([
  ['Total: 108.00', 'Total: 103.00'],
  ['3 rows', '4 rows'],
  ['Total: 14:02', 'Total: 14:03'],
  ['Meeting at 09:30', 'Meeting at 10:30'],
  ['Due 2031-06-01', 'Due 2031-06-02'],
  ['Timeout 30 s', 'Timeout 10 s'],
  ['Invoice INV-2001', 'Invoice INV-2002'],
  ['Account 12345678', 'Account 12345679'],
  ['1 row returned in 9ms', '2 row returned in 12ms'],
  ['Saved at 14:02', 'Failed at 14:03'],
] as const)('"%s" and "%s" differ in content', ([oldText, newText]) => {
  expect(findVolatileValues(oldText, newText, CONTEXT)).toBeUndefined()
})

test('a time in another time zone is volatile if it moved with the clock', () => {
  const context = { ...CONTEXT, appTime: NOW + 317 * 60_000 }
  expect(findVolatileValues('23:02', '04:20', context)).toHaveLength(1)
  expect(findVolatileValues('23:02', '05:20', context)).toBeUndefined()
})

test('the pattern of a varying time does not match a constant time in the same line', () => {
  const line = 'Meeting at 09:30, saved 14:02'
  const [value] = findVolatileValues(line, 'Meeting at 09:30, saved 14:03', CONTEXT)!
  expect(line.match(new RegExp(value!.source, 'g'))).toEqual(['14:02'])
})
