import { expect, test } from 'vitest'
import { resolveClock } from '../../src/core/clock.ts'
import { checkOptions } from '../../src/session/options.ts'

const STORED = { now: '2030-01-02T03:04:05.000Z' }
const REAL_DATE = new Date('2032-01-01T00:00:00Z')

test.for([
  { option: undefined, expected: STORED },
  { option: false, expected: undefined },
  { option: { frozen: true }, expected: { ...STORED, frozen: true } },
  { option: { now: '2031-05-07' }, expected: { now: '2031-05-07T00:00:00.000Z' } },
  { option: { now: '2031-05-07T12:00+02:00' }, expected: { now: '2031-05-07T10:00:00.000Z' } },
  { option: { now: new Date(0) }, expected: { now: '1970-01-01T00:00:00.000Z' } },
] as const)('clock: $option with a pinned cassette gives $expected', ({ option, expected }) => {
  expect(resolveClock(option, STORED, REAL_DATE)).toEqual(expected)
})

test.for(['tomorrow', '2031-02-30', '2031-05-07T25:00', '1969-12-31', 5, new Date(NaN)])(
  'clock.now refuses %s',
  (now) => {
    expect(() => checkOptions('cuaTest', { clock: { now } })).toThrow(/"clock.now".*ISO timestamp/)
  },
)
