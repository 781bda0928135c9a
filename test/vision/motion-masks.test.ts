import { describe, expect, test } from 'vitest'
import { createBlankFrame, fillRect, type Frame } from '../../src/core/frame.ts'
import { growRect, getBounds, type Rect } from '../../src/core/geometry.ts'
import { countMaskPixels, type Mask } from '../../src/core/mask.ts'
import { ActivityTracker } from '../../src/vision/stability/activity-tracker.ts'
import { matchesExpectation } from '../../src/vision/compare.ts'

type Shape = [rect: Rect, colour: number]
/** The shapes on the screen at a time, in ms. */
type Scene = (time: number) => Shape[]

const [WHITE, BLACK, GREY, BLUE, RED] = [0xffffff, 0, 0xc0c0c0, 0x2060d0, 0xd02020]
const SCREEN = { width: 260, height: 120 }
const BACKGROUND = fillRect(createBlankFrame(SCREEN), getBounds(SCREEN), WHITE)
const FRAME_MS = 50

const createRect = (x: number, y: number, width = 1, height = 1): Rect => ({ x, y, width, height })
const renderFrame = (shapes: Shape[]): Frame =>
  shapes.reduce((frame, [rect, colour]) => fillRect(frame, rect, colour), BACKGROUND)

const SEGMENTS = [
  createRect(0, 0, 7, 2),
  createRect(5, 0, 2, 7),
  createRect(5, 6, 2, 7),
  createRect(0, 11, 7, 2),
  createRect(0, 6, 2, 7),
  createRect(0, 0, 2, 7),
  createRect(0, 6, 7, 1),
]
const DIGIT_SEGMENTS = [0x3f, 0x06, 0x5b, 0x4f, 0x66, 0x6d, 0x7d, 0x07, 0x7f, 0x6f]

/** Seven-segment digits, 13 px high and 9 px apart. Any other character but a space is drawn as a dash. */
function drawText(text: string, x: number, y: number): Shape[] {
  return text.split('').flatMap((character, index) => {
    const bits = character === ' ' ? 0 : (DIGIT_SEGMENTS[Number(character)] ?? 0x40)
    return SEGMENTS.filter((_, bit) => bits & (1 << bit)).map((rect): Shape => [
      { ...rect, x: x + 9 * index + rect.x, y: y + rect.y },
      BLACK,
    ])
  })
}

const SELECTION = createRect(20, 20, 120, 40)
const OUTLINE_PIXEL_COUNT = 2 * (SELECTION.width + SELECTION.height) - 4

function drawOutline(getColour: (x: number, y: number) => number): Shape[] {
  const { x, y, width, height } = SELECTION
  const rows = Array.from({ length: width }, (_, index) =>
    [y, y + height - 1].map((row) => createRect(x + index, row)),
  )
  const columns = Array.from({ length: height }, (_, index) =>
    [x, x + width - 1].map((column) => createRect(column, y + index)),
  )
  return [...rows, ...columns].flat().map((rect) => [rect, getColour(rect.x, rect.y)])
}

const drawAnts: Scene = (time) =>
  drawOutline((x, y) => ((x + y + Math.floor(time / 100)) % 8 < 4 ? BLACK : WHITE))

const drawSpinner: Scene = (time) => {
  const angle = (Math.floor(time / 100) * Math.PI) / 4
  return [
    [createRect(80 + Math.round(6 * Math.cos(angle)), 38 + Math.round(6 * Math.sin(angle)), 3, 3), BLUE],
  ]
}

/** Plays a scene until it settles, and returns the masks and a matcher for replayed screens. */
function recordScene(scene: Scene, knownMasks: Mask[] = []) {
  const activity = new ActivityTracker(renderFrame(scene(0)), 0)
  for (let time = FRAME_MS; time < 20_000; time += FRAME_MS) {
    activity.add(renderFrame(scene(time)), time, [])
    const noise = activity.findSettledNoise(time, knownMasks)
    if (!noise) continue
    const expected = { frame: activity.frame, alternates: [], masks: noise.moving }
    const isMatch = (shapes: Shape[]) => matchesExpectation(renderFrame(shapes), expected)
    return {
      time,
      noise,
      events: activity.getEvents(noise),
      isMatch,
      getMismatchTimes: (times: number[]) => times.filter((replayTime) => !isMatch(scene(replayTime))),
    }
  }
  throw new Error('The scene did not settle within 20,000 ms')
}

const createTimes = (count: number, stepMs: number) =>
  Array.from({ length: count }, (_, index) => 1000 + index * stepMs)

describe('marching ants', () => {
  test.for([
    ['in the middle', 60, 33],
    ['touching the outline', 21, 21],
  ] as const)('mask only the outline when the input changes text %s', ([, x, y]) => {
    const scene: Scene = (time) => [...drawAnts(time), ...drawText(time < 100 ? '0' : '9000', x, y)]
    const { noise, events, isMatch, getMismatchTimes } = recordScene(scene)
    expect(noise.moving.map(countMaskPixels)).toEqual([OUTLINE_PIXEL_COUNT])
    expect(events.map(({ time }) => time)).toEqual([100])
    expect(getMismatchTimes(createTimes(8, 100))).toEqual([])
    expect(isMatch([...drawAnts(0), ...drawText('9080', x, y)])).toBe(false)
  })

  test('do not mask a late repaint that touches the outline', () => {
    const scene: Scene = (time) => [...drawAnts(time), ...drawText(time < 4000 ? '1111' : '9000', 22, 22)]
    const { isMatch, getMismatchTimes } = recordScene(scene)
    expect(getMismatchTimes([5000, 5100, 5200])).toEqual([])
    expect(isMatch(scene(0))).toBe(false)
  })

  test('are masked sooner when the previous screen had them', () => {
    const first = recordScene(drawAnts)
    const second = recordScene(drawAnts, first.noise.moving)
    expect(second.noise.moving).toEqual(first.noise.moving)
    expect(second.time).toBeLessThan(first.time / 2)
  })

  test('do not get a new spinner inside them masked before it ends', () => {
    const scene: Scene = (time) => [...drawAnts(time), ...(time < 4500 ? drawSpinner(time) : [])]
    const { noise } = recordScene(scene, recordScene(drawAnts).noise.moving)
    expect(noise.moving.map(countMaskPixels)).toEqual([OUTLINE_PIXEL_COUNT])
  })

  test('leave a caret inside them compared with both of its phases', () => {
    const caret = createRect(70, 32, 1, 15)
    const { noise } = recordScene((time) => [
      ...drawAnts(time),
      [caret, (time + 50) % 1200 < 600 ? BLACK : WHITE],
    ])
    expect(noise.moving.map(countMaskPixels)).toEqual([OUTLINE_PIXEL_COUNT])
    expect(noise.blinks.map(({ rect }) => rect)).toEqual([caret])
  })
})

test('a border whose colour never repeats leaves its interior compared', () => {
  const scene: Scene = (time) => [...drawOutline(() => time), ...drawText('9000', 60, 33)]
  const { isMatch, getMismatchTimes } = recordScene(scene)
  expect(getMismatchTimes(createTimes(4, 7000))).toEqual([])
  expect(isMatch([...scene(0), [createRect(30, 30), RED]])).toBe(false)
})

test.for([0, 1000, 4000])('text that appears on a pulsing background at %i ms stays compared', (shownAt) => {
  const drawButton = (time: number, text: string): Shape[] => [
    [createRect(20, 20, 80, 25), BLUE + time],
    ...drawText(text, 40, 26),
  ]
  const { isMatch } = recordScene((time) => drawButton(time, time < shownAt ? '' : '9000'))
  expect([isMatch(drawButton(30_000, '9000')), isMatch(drawButton(30_000, '9010'))]).toEqual([true, false])
})

test('a spinner matches in every phase, and the label beside it stays compared', () => {
  const { isMatch, getMismatchTimes } = recordScene((time) => [
    ...drawSpinner(time),
    ...drawText('42', 92, 33),
  ])
  expect(getMismatchTimes(createTimes(8, 100))).toEqual([])
  expect(isMatch([...drawSpinner(0), ...drawText('43', 92, 33)])).toBe(false)
})

test.for([
  ['a clock', 11, 19],
  ['a clock with tenths of a second', 11, 21],
] as const)('%s matches at any hour, and the next word stays compared', ([, start, end]) => {
  const drawStatus = (time: number, total: string) =>
    drawText(`${total} ${new Date(38_521_000 + time).toISOString().slice(start, end)} ${total}`, 20, 40)
  const { isMatch, getMismatchTimes } = recordScene((time) => drawStatus(time, '90'))
  expect(getMismatchTimes(createTimes(24, 3_727_300))).toEqual([])
  expect(isMatch(drawStatus(0, '80'))).toBe(false)
  expect(isMatch(drawStatus(0, '98'))).toBe(false)
})

test.for(['horizontal', 'vertical'])(
  'a slow %s progress bar matches at any value, and only along its track',
  (axis) => {
    const createBar = (length: number) =>
      axis === 'horizontal' ? createRect(10, 10, length, 10) : createRect(10, 10, 10, length)
    const scene: Scene = (time) => [
      [growRect(createBar(100), 1), BLACK],
      [createBar(100), GREY],
      [createBar(10 + Math.floor(time / 300)), BLUE],
    ]
    const { noise, getMismatchTimes } = recordScene(scene)
    expect(getMismatchTimes(createTimes(9, 3000))).toEqual([])
    expect(noise.moving).toMatchObject([createBar(100)])
  },
)

test('a video matches in later frames, and its still caption stays compared', () => {
  const drawVideo = (time: number, caption: string): Shape[] => [
    ...Array.from({ length: 30 }, (_, index): Shape => [
      createRect(20 + (index % 6) * 20, 10 + Math.floor(index / 6) * 20, 20, 20),
      // The last tile changes only at a cut.
      index === 29 ? Math.floor(time / 4000) : (index * 7919 + time * 31) % WHITE,
    ]),
    ...drawText(caption, 40, 80),
  ]
  const { isMatch, getMismatchTimes } = recordScene((time) => drawVideo(time, '12'))
  expect(getMismatchTimes(createTimes(5, 9000))).toEqual([])
  expect(isMatch(drawVideo(0, '13'))).toBe(false)
})

test('a bouncing ball matches between its recorded paths, and the text that it passes stays compared', () => {
  const bounce = (distance: number, range: number) => Math.abs((Math.floor(distance) % (2 * range)) - range)
  const drawBall = (x: number, y: number): Shape => [createRect(x, y, 8, 8), BLUE]
  const { isMatch } = recordScene((time) => [
    drawBall(bounce(time / 21, 240), bounce(time / 17, 100)),
    ...drawText('9000', 110, 50),
  ])
  for (const [x, y] of [
    [20, 10],
    [20, 90],
    [200, 10],
    [200, 90],
    [60, 50],
  ] as const)
    expect(isMatch([drawBall(x, y), ...drawText('9000', 110, 50)]), `ball at (${x}, ${y})`).toBe(true)
  expect(isMatch(drawText('9080', 110, 50))).toBe(false)
  expect(isMatch(drawText('90001', 110, 50))).toBe(false)
})
