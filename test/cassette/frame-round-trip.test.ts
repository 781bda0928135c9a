import { mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import * as fc from 'fast-check'
import { afterAll, expect, test } from 'vitest'
import { readCassette } from '../../src/cassette/cassette.ts'
import { FrameReader } from '../../src/cassette/frame-reader.ts'
import { CassetteWriter } from '../../src/cassette/writer.ts'
import { createBlankFrame, cropFrame, fillRect } from '../../src/core/frame.ts'

const tempDirectory = mkdtempSync(join(tmpdir(), 'cua-frames-'))
afterAll(() => rmSync(tempDirectory, { recursive: true }))

const size = { width: 320, height: 200 }
const desktop = { kind: 'private', ...size, system: 'Any', fonts: [], confined: true }
const caret = { x: 10, y: 10, width: 2, height: 17 }
// Few positions and colours, so that images recur both while they are in the reader's cache and after eviction.
const fill = fc.tuple(
  fc.record({
    x: fc.constantFrom(0, 100, 200),
    y: fc.constantFrom(0, 120),
    width: fc.constantFrom(3, 20, 320),
    height: fc.constantFrom(2, 17, 200),
  }),
  fc.nat(12),
)

test('FrameReader returns every frame that CassetteWriter stored', async () => {
  const steps = fc.array(fc.array(fill, { maxLength: 6 }), { minLength: 1, maxLength: 120, size: 'max' })
  const property = fc.asyncProperty(steps, async (stepFills) => {
    const writer = new CassetteWriter(mkdtempSync(join(tempDirectory, 'cassette-')))
    let frame = createBlankFrame(size)
    const written = stepFills.map((fills) => {
      frame = fills.reduce((accumulated, [rect, colour]) => fillRect(accumulated, rect, colour), frame)
      return { frame, alternates: [{ rect: caret, frame: fillRect(frame, caret, 0xffffff) }] }
    })
    for (const referenceFrame of written)
      writer.entries.push({ type: 'screen', kind: 'end', frame: writer.storeFrame(referenceFrame) })
    await writer.save({ test: ['any'], desktop })

    const reader = new FrameReader(readCassette(writer.directory))
    const getPixels = (referenceFrame) =>
      Buffer.concat([cropFrame(referenceFrame.frame), cropFrame(referenceFrame.alternates[0].frame)])
    for (const [index, referenceFrame] of written.entries())
      expect(getPixels(await reader.readFrame(index)).equals(getPixels(referenceFrame))).toBe(true)
  })
  await fc.assert(property, { seed: 20270104, numRuns: 6 })
})
