import { expect, test } from 'vitest'
import { createBlankFrame, fillRect } from '../../src/core/frame.ts'
import { ActivityTracker } from '../../src/vision/stability/activity-tracker.ts'
import { classifyScreenshot, hasEarlyMatch } from '../../src/vision/stability/interval.ts'

const blank = createBlankFrame({ width: 200, height: 100 })
const caret = { x: 10, y: 10, width: 1, height: 17 }
const spinner = { x: 100, y: 10, width: 16, height: 16 }
const toast = { x: 20, y: 70, width: 100, height: 20 }
const label = { x: 150, y: 40, width: 30, height: 10 }

/** Feeds an `ActivityTracker` the shapes that `getShapes` returns for each time in ms, until the screen is stable. */
function playUntilStable(getShapes, notBefore = 0) {
  const renderFrame = (time) =>
    getShapes(time)
      .filter(Boolean)
      .reduce((frame, [rect, colour]) => fillRect(frame, rect, colour), blank)
  const activity = new ActivityTracker(blank, 0)
  for (let time = 10, shown = '[]'; time < 20_000; time += 10) {
    const now = JSON.stringify(getShapes(time).filter(Boolean))
    if (now !== shown) activity.add(renderFrame(time), time, [])
    shown = now
    const noise = time >= notBefore && activity.findSettledNoise(time, [])
    if (!noise) continue
    const blinks = noise.blinks.map(({ rect }) => rect)
    const settled = { frame: activity.frame, alternates: [] }
    const interval = {
      start: 0,
      before: blank,
      early: [],
      settled,
      events: activity.getEvents(noise),
      noise: [...blinks, ...noise.moving],
    }
    return {
      time,
      blinks,
      moving: noise.moving,
      interval,
      classifyAt: (at) => classifyScreenshot({ frame: renderFrame(at), time: at }, interval),
    }
  }
  throw new Error('The screen was not stable within 20,000 ms')
}

test.for([
  [600, 600],
  [800, 400],
  [600, 300],
  [1200, 400],
])('a caret that is on %i ms and off %i ms blinks', ([on, off]) => {
  const { blinks, moving } = playUntilStable((time) => [[label, 1], time % (on + off) < on && [caret, 1]])
  expect({ blinks, moving }).toEqual({ blinks: [caret], moving: [] })
})

test('a late repaint is waited for, and the screenshot before it is not required', () => {
  const { time, classifyAt } = playUntilStable((at) => [[toast, 1], at >= 600 && [label, 1]])
  expect([time, classifyAt(350).skipped]).toEqual([1900, 'superseded'])
})

test('a transient message is not a blink, and is required if Claude saw it', () => {
  const { blinks, classifyAt, interval } = playUntilStable((time) => [time < 1000 && [toast, 1]])
  expect([blinks, classifyAt(350).skipped]).toEqual([[], undefined])
  expect(hasEarlyMatch(interval, { frame: blank, time: 0 })).toBe(true)
})

test('a hidden tooltip produces no event', () => {
  const { time, interval } = playUntilStable((at) => [[label, 1], at >= 500 && at < 520 && [toast, 1]])
  expect([time, hasEarlyMatch(interval, { frame: blank, time: 0 })]).toEqual([1310, false])
})

test('a spinner that ends is awaited, and a screenshot of it is not required', () => {
  const { moving, classifyAt } = playUntilStable((time) => [
    time < 4000 ? [spinner, 1 + (time >> 6)] : [label, 1],
  ])
  expect([moving, classifyAt(2000).skipped]).toEqual([[], 'passing'])
})

test('a continuous spinner is masked tightly, even where a big repaint has covered it', () => {
  const page = { x: 0, y: 0, width: 200, height: 100 }
  const { moving } = playUntilStable((time) => [time > 3000 && [page, 9], [spinner, 20 + (time >> 6)]], 5500)
  expect(moving).toEqual([{ ...spinner, pixels: '16:0,16' }])
})
