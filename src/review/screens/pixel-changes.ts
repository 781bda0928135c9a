import { cropFrame, type Frame } from '../../core/frame.ts'
import { contains, growRect, type Point, type Rect } from '../../core/geometry.ts'
import { computeHash } from '../../core/hash.ts'
import { createChange, RANK, type Change } from '../change.ts'
import type { ChangedPixels } from './changed-pixels.ts'
import { createBlendTest, formatColour } from './colours.ts'

/** One pair of colours in this many pixels is a recoloured surface. Fewer could be an icon or a check mark. */
const MIN_FILL_PIXELS = 400
const MAX_FILLS = 8
const MAX_OFFSETS = 8
/** Unexplained pixels form at most this many entries per screen. */
const MAX_OTHER_AREAS = 6
/** A colour that covers this share of a frame is a background, which a move may cover or expose. */
const MIN_BACKGROUND_SHARE = 0.02
const BACKGROUND_SAMPLE_STEP = 37
const COLOUR_COUNT = 2 ** 24

export function createMoveChange({ x, y }: Point, areas: Rect[]): Change {
  const distances = [
    x !== 0 && `${Math.abs(x)} px ${x > 0 ? 'right' : 'left'}`,
    y !== 0 && `${Math.abs(y)} px ${y > 0 ? 'down' : 'up'}`,
  ]
  const description = `content moved ${distances.filter(Boolean).join(' and ')}`
  return createChange('moved', [x, y], { description, rank: RANK.position, areas })
}

export function createFillChange(oldColour: number, newColour: number, areas: Rect[]): Change {
  const description = `the colour ${formatColour(oldColour)} became ${formatColour(newColour)}`
  return createChange('restyled', [oldColour, newColour], { description, rank: RANK.style, areas })
}

export function hashAreas(frames: Frame[], areas: Rect[]): string {
  return computeHash(...frames.flatMap((frame) => areas.map((area) => cropFrame(frame, area))))
}

/** Assigns every remaining pixel to a move by one of `offsets`, to a recoloured surface, or to an area of its own. */
export function describePixels(pixels: ChangedPixels, frames: [Frame, Frame], offsets: Point[]): Change[] {
  const explained = [...extractMoves(pixels, offsets.slice(0, MAX_OFFSETS)), ...extractFills(pixels)]
  const others = pixels
    .extractAreas(() => true, MAX_OTHER_AREAS)
    .map((area) =>
      createChange('pixels-changed', hashAreas(frames, [area]), {
        description: `a ${area.width}x${area.height} area without readable text changed`,
        rank: RANK.pixels,
        areas: [area],
      }),
    )
  return [...explained, ...others]
}

function findBackgrounds(colours: Uint32Array): Set<number> {
  const counts = new Map<number, number>()
  for (let index = 0; index < colours.length; index += BACKGROUND_SAMPLE_STEP)
    counts.set(colours[index]!, (counts.get(colours[index]!) ?? 0) + BACKGROUND_SAMPLE_STEP)
  return new Set(
    counts.keys().filter((colour) => counts.get(colour)! >= MIN_BACKGROUND_SHARE * colours.length),
  )
}

/** A move explains a pixel only if it accounts for both colours: the one that arrived and the one that left. */
function extractMoves(pixels: ChangedPixels, offsets: Point[]): Change[] {
  if (offsets.length === 0) return []
  const { oldColours, newColours, width } = pixels
  const backgrounds = findBackgrounds(oldColours).intersection(findBackgrounds(newColours))
  const shifts = offsets.map(({ x, y }) => y * width + x)
  const hasArrived = (index: number, shift: number) => oldColours[index - shift] === newColours[index]
  const hasLeft = (index: number, shift: number) => newColours[index + shift] === oldColours[index]
  return offsets.map((offset, offsetIndex) => {
    const shift = shifts[offsetIndex]!
    const areas = pixels.extractAreas(
      (index) =>
        (hasArrived(index, shift) || hasLeft(index, shift)) &&
        (backgrounds.has(newColours[index]!) || shifts.some((other) => hasArrived(index, other))) &&
        (backgrounds.has(oldColours[index]!) || shifts.some((other) => hasLeft(index, other))),
    )
    return createMoveChange(offset, areas)
  })
}

function extractFills(pixels: ChangedPixels): Change[] {
  const { oldColours, newColours } = pixels
  const changes: Change[] = []
  while (changes.length < MAX_FILLS) {
    const pair = findMostFrequentPair(pixels)
    if (!pair) break
    const [oldColour, newColour] = pair
    const areas = pixels.extractAreas(
      (index) => oldColours[index] === oldColour && newColours[index] === newColour,
    )
    const isBlend = createBlendTest(oldColour, newColour)
    const surroundings = areas.map((area) => growRect(area, 2))
    const edges = pixels.extractAreas(
      (index, x, y) =>
        isBlend(oldColours[index]!, newColours[index]!) &&
        surroundings.some((rect) => contains(rect, { x, y })),
    )
    changes.push(createFillChange(oldColour, newColour, [...areas, ...edges]))
  }
  return changes
}

function findMostFrequentPair({
  indexes,
  oldColours,
  newColours,
}: ChangedPixels): [number, number] | undefined {
  const counts = new Map<number, number>()
  const getKey = (position: number) =>
    oldColours[indexes[position]!]! * COLOUR_COUNT + newColours[indexes[position]!]!
  for (let start = 0, end = 0; start < indexes.length; start = end) {
    const key = getKey(start)
    while (end < indexes.length && getKey(end) === key) end++
    counts.set(key, (counts.get(key) ?? 0) + end - start)
  }
  const [key, count] = counts.entries().reduce((best, entry) => (entry[1] > best[1] ? entry : best), [0, 0])
  return count >= MIN_FILL_PIXELS ? [Math.floor(key / COLOUR_COUNT), key % COLOUR_COUNT] : undefined
}
