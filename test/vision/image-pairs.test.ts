import { existsSync, readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { decodeFrame } from '../../src/core/image.ts'
import { findDifference, matchesExpectation, type Expectation } from '../../src/vision/compare.ts'

const PAIRS_DIRECTORY = join(import.meta.dirname, '../fixtures/image-pairs')

const listPairs = (category: string) => readdirSync(join(PAIRS_DIRECTORY, category))

async function loadPair(category: string, name: string) {
  const getPath = (file: string) => join(PAIRS_DIRECTORY, category, name, file)
  const loadFrame = (file: string) => decodeFrame(readFileSync(getPath(file)))
  const optionsPath = getPath('options.json')
  const {
    masks = [],
    tolerance,
    alternateRect,
  } = existsSync(optionsPath) ? JSON.parse(readFileSync(optionsPath, 'utf8')) : {}
  const alternates = alternateRect ? [{ rect: alternateRect, frame: await loadFrame('alternate.png') }] : []
  const expected: Expectation = { frame: await loadFrame('expected.png'), alternates, masks, tolerance }
  return { actual: await loadFrame('actual.png'), expected }
}

test.for(listPairs('should-match'))('the comparator matches the pair %s', async (name) => {
  const { actual, expected } = await loadPair('should-match', name)
  expect(matchesExpectation(actual, expected)).toBe(true)
  // A pair that has options must need them.
  const hasOptions =
    expected.masks.length + expected.alternates.length > 0 || expected.tolerance !== undefined
  expect(matchesExpectation(actual, { frame: expected.frame, alternates: [], masks: [] })).toBe(!hasOptions)
})

test.for(listPairs('should-fail'))(
  'the comparator fails the pair %s, and locates a difference',
  async (name) => {
    const { actual, expected } = await loadPair('should-fail', name)
    expect(matchesExpectation(actual, expected)).toBe(false)
    const { areas } = findDifference(actual, expected)
    expect(matchesExpectation(actual, { ...expected, masks: [...expected.masks, ...areas] })).toBe(true)
  },
)
