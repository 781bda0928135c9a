import * as fc from 'fast-check'
import { PNG } from 'pngjs'
import { expect, test } from 'vitest'
import { findChanges } from '../../src/core/changes.ts'
import { createBlankFrame, getColours, cropFrame, fillRect, applyPatch } from '../../src/core/frame.ts'
import {
  clusterRects,
  contains,
  encloses,
  getIntersection,
  overlaps,
  getBounds,
} from '../../src/core/geometry.ts'
import { decodeFrame, toPng, toWebp } from '../../src/core/image.ts'
import { areFramesEqual, matchesExpectation } from '../../src/vision/compare.ts'

const size = { width: 61, height: 37 }
const createPositiveInteger = (max) => fc.integer({ min: 1, max })
const rect = fc.record({
  x: fc.nat(60),
  y: fc.nat(36),
  width: createPositiveInteger(30),
  height: createPositiveInteger(20),
})
const frame = fc
  .array(fc.tuple(rect, fc.nat(0xffffff)), { maxLength: 8 })
  .map((fills) =>
    fills.reduce(
      (accumulated, [area, colour]) => fillRect(accumulated, area, colour),
      createBlankFrame(size),
    ),
  )
const PROPERTY_OPTIONS = { seed: 20270103, numRuns: 200 }

test('findChanges and areFramesEqual agree with a per-pixel comparison', async () => {
  const property = fc.property(
    frame,
    frame,
    fc.array(rect, { maxLength: 4 }),
    fc.nat(20),
    (a, b, masks, gap) => {
      const [first, second] = [getColours(cropFrame(a)), getColours(cropFrame(b))]
      const points = [...first.keys()]
        .filter((index) => first[index] !== second[index])
        .map((index) => ({ x: index % size.width, y: Math.floor(index / size.width) }))
        .filter((point) => !masks.some((mask) => contains(mask, point)))
      const { pixels, areas } = findChanges(a, b, gap, masks)
      expect(pixels).toBe(points.length)
      expect(points.every((point) => areas.some((area) => contains(area, point)))).toBe(true)
      expect(areFramesEqual(a, b, masks)).toBe(points.length === 0)
      expect(getColours(cropFrame(a))).toEqual(first)
    },
  )
  await fc.assert(property, PROPERTY_OPTIONS)
})

test('applyPatch shares rows with a predicted frame, and the prediction never changes the result', async () => {
  const property = fc.property(frame, frame, frame, rect, (base, drawn, unrelated, requestedArea) => {
    const area = getIntersection(requestedArea, getBounds(size))
    const applyWithPrediction = (predictedFrame) =>
      applyPatch(base, area, cropFrame(drawn, area), predictedFrame)
    const expected = applyWithPrediction()
    for (const predictedFrame of [drawn, unrelated])
      expect(cropFrame(applyWithPrediction(predictedFrame)).equals(cropFrame(expected))).toBe(true)
    expect(applyWithPrediction(expected).rows.every((row, y) => row === expected.rows[y])).toBe(true)
  })
  await fc.assert(property, PROPERTY_OPTIONS)
})

test('clusterRects returns disjoint rectangles that enclose its input', async () => {
  const property = fc.property(fc.array(rect), fc.nat(5), (rects, gap) => {
    const clusters = clusterRects(rects, gap)
    expect(rects.every((item) => clusters.some((outer) => encloses(outer, item)))).toBe(true)
    expect(clusters.some((item) => clusters.some((other) => item !== other && overlaps(item, other)))).toBe(
      false,
    )
  })
  await fc.assert(property, PROPERTY_OPTIONS)
})

test('WebP and PNG encoding are lossless, checked with decodeFrame and pngjs', async () => {
  const property = fc.asyncProperty(frame, async (original) => {
    expect(cropFrame(await decodeFrame(await toWebp(original))).equals(cropFrame(original))).toBe(true)
    const { data } = PNG.sync.read(await toPng(original))
    const read = Uint32Array.from({ length: data.length / 4 }, (_, index) => data.readUIntBE(index * 4, 3))
    expect(read).toEqual(getColours(cropFrame(original)))
  })
  await fc.assert(property, { ...PROPERTY_OPTIONS, numRuns: 30 })
})

test('one level of one pixel is a difference, unless a tolerance allows it', () => {
  const white = fillRect(createBlankFrame(size), { x: 0, y: 0, ...size }, 0xffffff)
  const expected = { frame: white, alternates: [], masks: [] }
  const faint = fillRect(white, { x: 60, y: 36, width: 1, height: 1 }, 0xfffffe)
  const spot = fillRect(white, { x: 5, y: 5, width: 3, height: 3 }, 0)
  expect(matchesExpectation(faint, expected)).toBe(false)
  expect(matchesExpectation(faint, { ...expected, tolerance: {} })).toBe(true)
  expect(
    [8, 9].map((maxDiffPixels) => matchesExpectation(spot, { ...expected, tolerance: { maxDiffPixels } })),
  ).toEqual([false, true])
})

test("a caret's area matches its two blink phases and nothing else", () => {
  const caret = { x: 10, y: 5, width: 1, height: 17 }
  const off = createBlankFrame(size)
  const expected = {
    frame: fillRect(off, caret, 0xffffff),
    alternates: [{ rect: caret, frame: off }],
    masks: [],
  }
  const letter = fillRect(off, { ...caret, height: 12 }, 0xffffff)
  expect([expected.frame, off, letter].map((live) => matchesExpectation(live, expected))).toEqual([
    true,
    true,
    false,
  ])
})
