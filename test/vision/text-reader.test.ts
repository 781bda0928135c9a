import { execFile } from 'node:child_process'
import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { promisify } from 'node:util'
import { expect, onTestFinished, test, vi } from 'vitest'
import { createBlankFrame, fillRect } from '../../src/core/frame.ts'
import { encloses, growRect } from '../../src/core/geometry.ts'
import { decodeFrame } from '../../src/core/image.ts'
import { findText, readText, type ScreenText } from '../../src/vision/ocr/index.ts'
import { LruCache } from '../../src/vision/ocr/lru-cache.ts'

const FIXTURE_DIRECTORY = join(import.meta.dirname, '../fixtures/text')
const LABELS = [
  'Total: 108.00',
  'Total: 103.00',
  'Plese recieve the pakage',
  'Illinois, Iowa and Idaho',
  'Zoë paid €12.50 at the café',
]

const loadFrame = (name: string) => decodeFrame(readFileSync(join(FIXTURE_DIRECTORY, `${name}.png`)))
const listConfirmedLines = ({ lines }: ScreenText) =>
  lines.filter((line) => line.isConfirmed).map((line) => line.text)

test.for(['gtk-light-1x', 'tk-dark-2x', 'swing-light-1x'])(
  'readText reads and confirms the labels of %s',
  async (name) => {
    const lines = listConfirmedLines(await readText(await loadFrame(name)))
    expect(lines.filter((line) => LABELS.includes(line))).toEqual(LABELS)
  },
)

test('readText reads table cells, selected text and the labels beside icons as separate lines', async () => {
  expect(listConfirmedLines(await readText(await loadFrame('gtk-light-1x')))).toEqual(
    expect.arrayContaining([
      'Save',
      'Wrap lines',
      'ada@example.com',
      'ORD-1001',
      'Grace Hopper',
      '0',
      '-4.25',
    ]),
  )
})

test('readText keeps a white descender that touches the white row below a selected row', async () => {
  expect(listConfirmedLines(await readText(await loadFrame('selected-row')))).toContain('Waiting')
})

test('readText reads another font without correcting its spelling, and reports a scribble as unreadable', async () => {
  const { lines, unreadable } = await readText(await loadFrame('other-font'))
  expect(lines.map(({ text }) => text)).toEqual(['Total: 103.00', 'Plese recieve the pakage'])
  expect(unreadable).toHaveLength(1)
  expect(encloses({ x: 0, y: 70, width: 110, height: 30 }, unreadable[0]!)).toBe(true)
})

test('readText does not confirm the original text once a part of any digit is covered', async () => {
  const frame = await loadFrame('gtk-light-1x')
  const { line } = findText((await readText(frame)).lines, 'Total: 108.00')[0]!
  for (const { text, rect } of line.words[1]!.characters) {
    if (text === '.') continue
    const damaged = fillRect(frame, { ...rect, y: rect.y + 4, height: 3 }, 0x2e3436)
    expect(listConfirmedLines(await readText(damaged, { overlapping: [line.rect] }))).not.toContain(line.text)
  }
})

test('readText returns whole lines for `overlapping`, and only the enclosed words for `region`', async () => {
  const frame = await loadFrame('gtk-light-1x')
  const { rect, line } = findText((await readText(frame)).lines, 'Iowa')[0]!
  expect((await readText(frame, { overlapping: [rect] })).lines).toEqual([line])
  expect(listConfirmedLines(await readText(frame, { region: growRect(rect, 1) }))).toEqual(['Iowa'])
  expect((await readText(frame, { overlapping: [] })).lines).toEqual([])
})

test('findText returns the rectangle of each match within its line', async () => {
  const { lines } = await readText(await loadFrame('gtk-light-1x'))
  const matches = findText(lines, /10\d\.00/)
  expect(matches.map(({ text, index }) => [text, index])).toEqual([
    ['108.00', 7],
    ['103.00', 7],
  ])
  expect(matches[0]!.rect).toEqual(matches[0]!.line.words[1]!.rect)
  expect(findText(lines, 'Total: 1.8.00')).toEqual([])
})

test('readText returns nothing for an empty frame, also under fake timers', async () => {
  vi.useFakeTimers()
  onTestFinished(() => void vi.useRealTimers())
  expect(await readText(createBlankFrame({ width: 30, height: 20 }))).toEqual({
    lines: [],
    unreadable: [],
    graphics: [],
  })
})

test.for([
  ['zzz', 'npm install --save-dev @tesseract.js-data/zzz'],
  ['../eng', 'is not a Tesseract language code'],
] as const)('readText rejects the language %s with the remedy', async ([language, message]) => {
  await expect(
    readText(createBlankFrame({ width: 30, height: 20 }), { languages: [language] }),
  ).rejects.toThrow(message)
})

test('a process waits for readText and then exits by itself', async () => {
  const { stdout } = await promisify(execFile)(process.execPath, [
    join(FIXTURE_DIRECTORY, 'print-first-line.ts'),
  ])
  expect(stdout).toBe('Total: 103.00\n')
})

test('LruCache evicts the least recently used entry', () => {
  const cache = new LruCache<number>(2)
  cache.set('a', 1)
  cache.set('b', 2)
  cache.get('a')
  cache.set('c', 3)
  expect(['a', 'b', 'c'].map((key) => cache.get(key))).toEqual([1, undefined, 3])
})

test('readText confirms white text with a shadow on a colored button', async () => {
  expect(listConfirmedLines(await readText(await loadFrame('shadowed-button')))).toEqual(['Save'])
})
