import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { fillRect, type Frame } from '../../src/core/frame.ts'
import { rankTextChange } from '../../src/review/rank-text.ts'
import { ScreenDiffer } from '../../src/review/screens/screen-differ.ts'
import { areFramesEqual } from '../../src/vision/compare.ts'
import { drawPage, drawText, type PageState } from './screens.ts'

const TOTAL_CHANGE = '"$234.00" became "$237.00"'

async function listDescriptions(oldFrame: Frame, newFrame: Frame): Promise<string[]> {
  const changes = await new ScreenDiffer().diffScreens(oldFrame, newFrame)
  return changes.toSorted((a, b) => b.rank - a.rank).map(({ description }) => description)
}

test.for<[string, PageState, string]>([
  ['a recoloured header', { headerColour: 0x5b2a86 }, 'the colour #24487a became #5b2a86'],
  ['a recoloured background', { paperColour: 0xfffbeb }, 'the colour #ffffff became #fffbeb'],
  ['content that moved with it', { offset: 40 }, 'content moved 40 px down'],
  ['a new version', { version: 'v1.4.3' }, '"Tracker v1.4.2" became "Tracker v1.4.3"'],
])('a wrong total is its own entry, above %s', async ([, redesign, description]) => {
  const newFrame = drawPage({ ...redesign, total: '$237.00' })
  expect(await listDescriptions(drawPage(), newFrame)).toEqual([TOTAL_CHANGE, description])
})

test.for<[string, PageState]>([
  ['a move', { offset: 40 }],
  ['a recoloured background', { paperColour: 0xfffbeb }],
])('an icon that appears is not hidden by %s', async ([, redesign]) => {
  const newFrame = drawPage({ ...redesign, icon: { x: 200, y: 160, width: 12, height: 12 } })
  expect(await listDescriptions(drawPage(), newFrame)).toEqual([
    'a 12x12 area without readable text changed',
    expect.any(String),
  ])
})

test('two cells that exchange their values are changed text, not moves', async () => {
  const drawCells = (first: string, second: string) =>
    drawText(drawText(drawPage(), first, 300, 150), second, 300, 190)
  const descriptions = await listDescriptions(drawCells('$10.50', '$99.25'), drawCells('$99.25', '$10.50'))
  expect(descriptions.toSorted()).toEqual(['"$10.50" became "$99.25"', '"$99.25" became "$10.50"'])
})

test('an equal change has one id wherever it is on the screen', async () => {
  const differ = new ScreenDiffer()
  const [first] = await differ.diffScreens(drawPage(), drawPage({ total: '$237.00' }))
  const [second] = await differ.diffScreens(
    drawPage({ offset: 50 }),
    drawPage({ offset: 50, total: '$237.00' }),
  )
  expect(second.id).toBe(first.id)
  expect(second.areas).not.toEqual(first.areas)
})

test('equal differing pixels in two different lines are named after their own lines', async () => {
  const differ = new ScreenDiffer()
  const diffMessages = async (prefix: string) => {
    const [oldFrame, newFrame] = [4, 7].map((digit) =>
      drawPage({ message: `${prefix} items, page ${digit}` }),
    )
    return (await differ.diffScreens(oldFrame, newFrame))[0].newText
  }
  expect([await diffMessages('10'), await diffMessages('25')]).toEqual([
    '10 items, page 7',
    '25 items, page 7',
  ])
})

test('every changed pixel is in an area of some change', async () => {
  const position = fc.nat(290)
  const size = fc.integer({ min: 1, max: 90 })
  const boxes = fc.array(
    fc.record({ x: position, y: position, width: size, height: size, colour: fc.nat(0xffffff) }),
  )
  const oldFrame = drawPage()
  await fc.assert(
    fc.asyncProperty(fc.nat(30), boxes, async (offset, rects) => {
      const newFrame = rects.reduce((frame, rect) => fillRect(frame, rect, rect.colour), drawPage({ offset }))
      const areas = (await new ScreenDiffer().diffScreens(oldFrame, newFrame)).flatMap(
        (change) => change.areas,
      )
      expect(areFramesEqual(oldFrame, newFrame, areas)).toBe(true)
    }),
    { seed: 1, numRuns: 5 },
  )
})

test('error text ranks above an amount, a count, wording and a version, in that order', () => {
  const ranks = [
    rankTextChange('Total 5', 'Total NaN'),
    rankTextChange('1.234.567,00 €', '1.234.568,00 €'),
    rankTextChange('3 orders', '4 orders'),
    rankTextChange('Save', 'Submit'),
    rankTextChange('Build 1.4.2, 2030-01-05', 'Build 1.5.0, 2030-02-01'),
  ]
  expect(ranks).toEqual([...new Set(ranks)].toSorted((a, b) => b - a))
})
