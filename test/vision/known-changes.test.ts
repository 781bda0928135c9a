import { expect, test } from 'vitest'
import { createBlankFrame, fillRect } from '../../src/core/frame.ts'
import { areFramesEqual } from '../../src/vision/compare.ts'
import { KnownChanges } from '../../src/vision/known-changes.ts'

const FOOTER = { x: 10, y: 50, width: 20, height: 8 }
const CONTENT = { x: 10, y: 10, width: 20, height: 8 }

const createFrame = (footerColour: number, contentColour: number) =>
  fillRect(
    fillRect(createBlankFrame({ width: 64, height: 64 }), FOOTER, footerColour),
    CONTENT,
    contentColour,
  )

test('a known change is applied only to frames that have its old pixels', () => {
  const changes = new KnownChanges()
  changes.addFramePair(createFrame(1, 10), createFrame(2, 10), [])

  const predicted = changes.predictFrame({ frame: createFrame(1, 20), alternates: [], took: 40 })
  expect(areFramesEqual(predicted.frame, createFrame(2, 20), [])).toBe(true)
  expect(predicted.took).toBe(40)
  expect(changes.predictFrame({ frame: createFrame(3, 20), alternates: [] })).toBeUndefined()
})
