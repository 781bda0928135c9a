import { getBottom, toRect, getRight, getUnion, type Rect } from '../../core/geometry.ts'
import { labelBackgrounds, MAX_GLYPH_HEIGHT } from './background.ts'
import { findComponents, type Component } from './components.ts'
import { getColorDistance, type ColorImage } from './regions.ts'

/** Lower components, such as dots, hyphens and quotes, attach to a line but do not define its height. */
const MIN_LETTER_HEIGHT = 6

/** Components that are aligned like one line of text. */
export interface Segment {
  rect: Rect
  components: Component[]
}

/** Finds the candidate lines of `image`, and the marks that are too high to be text. */
export function segmentImage(image: ColorImage): { segments: Segment[]; graphics: Rect[] } {
  const components = findComponents(image, labelBackgrounds(image))
  const { letter = [], small = [], graphic = [] } = Object.groupBy(components, classifyComponent)
  const words = mergeSegments(letter.map(createSegment))
  // In a large font, a comma or an accent is as high as a letter of a small font.
  const lines = new Set(words)
  for (const word of words) {
    if (word.components.length > 2) continue
    const hosts = [...lines].filter(({ rect }) => rect.height >= 2 * word.rect.height)
    if (attachSegment(hosts, word, 0.5)) lines.delete(word)
  }
  const hosts = [...lines]
  const detached = small.map(createSegment).filter((mark) => !attachSegment(hosts, mark, 1.6))
  const segments = mergeSegments([...hosts, ...detached]).filter(
    ({ rect, components }) => rect.height >= 4 && !components.every(({ isOnBoundary }) => isOnBoundary),
  )
  return { segments, graphics: graphic.filter(({ width }) => width >= 16).map(toRect) }
}

function countPixels(runs: Component['runs']): number {
  let pixelCount = 0
  for (let index = 0; index < runs.length; index += 3) pixelCount += runs[index + 2]! - runs[index + 1]!
  return pixelCount
}

function classifyComponent({ width, height, isOnBoundary, runs }: Component): string {
  if (height >= MAX_GLYPH_HEIGHT) return 'graphic'
  if (isOnBoundary && height >= 16 && height >= 5 * width) return 'border'
  if (isOnBoundary && width >= 32 && countPixels(runs) <= 2.5 * (width + height)) return 'border'
  return height >= MIN_LETTER_HEIGHT ? 'letter' : 'small'
}

const createSegment = (component: Component): Segment => ({
  rect: toRect(component),
  components: [component],
})

const getHorizontalGap = (a: Rect, b: Rect) => Math.max(a.x, b.x) - Math.min(getRight(a), getRight(b))
const getVerticalGap = (a: Rect, b: Rect) => Math.max(a.y, b.y) - Math.min(getBottom(a), getBottom(b))

/** Merges segments from left to right. */
function mergeSegments(segments: Segment[]): Segment[] {
  const merged: Segment[] = []
  let open: Segment[] = []
  for (const segment of segments.toSorted((a, b) => a.rect.x - b.rect.x)) {
    const line = open.findLast((candidate) => continuesLine(candidate, segment))
    if (line) {
      line.rect = getUnion(line.rect, segment.rect)
      line.components.push(...segment.components)
      continue
    }
    open = open.filter(({ rect }) => segment.rect.x - getRight(rect) <= 2 * MAX_GLYPH_HEIGHT)
    open.push(segment)
    merged.push(segment)
  }
  return merged
}

function areAligned(a: Rect, b: Rect): boolean {
  const minHeight = Math.min(a.height, b.height)
  return -getVerticalGap(a, b) >= 0.55 * minHeight && Math.max(a.height, b.height) <= 2.4 * minHeight
}

/** Compares with the line's last letters, not its bounds, so that an icon beside two lines does not join them. */
function continuesLine(line: Segment, next: Segment): boolean {
  if (getVerticalGap(line.rect, next.rect) >= 0) return false
  const gap = getHorizontalGap(line.rect, next.rect)
  const letters = line.components.filter(({ height }) => height >= MIN_LETTER_HEIGHT).slice(gap > 0 ? -2 : -1)
  const last = (letters.length > 0 ? letters : [line.rect]).find((letter: Rect) =>
    areAligned(letter, next.rect),
  )
  if (!last) return false
  const maxHeight = Math.max(last.height, next.rect.height)
  const [left, first] = [line.components.at(-1)!, next.components[0]!]
  if (left.backgroundLabel === first.backgroundLabel)
    return gap <= 1.6 * Math.max(maxHeight, line.rect.height)
  // Different backgrounds are separate cells or controls, unless one is a selection within the line.
  return gap <= 0.7 * maxHeight && getColorDistance(left.backgroundColor, first.backgroundColor) > 40
}

/**
 * Adds `mark` to the nearest of `lines` that it can punctuate, at most `maxGapRatio` line heights away, and returns
 * whether there is one.
 */
function attachSegment(lines: Segment[], mark: Segment, maxGapRatio: number): boolean {
  const { isOnBoundary, backgroundLabel } = mark.components[0]!
  let nearest: Segment | undefined
  let minDistance = Infinity
  for (const line of lines) {
    const { height } = line.rect
    const verticalGap = getVerticalGap(line.rect, mark.rect)
    if (verticalGap > (isOnBoundary ? -1 : 0.3 * height)) continue
    const horizontalGap = getHorizontalGap(line.rect, mark.rect)
    if (horizontalGap > (isOnBoundary ? 0.3 : maxGapRatio) * height) continue
    if (!line.components.some((component) => component.backgroundLabel === backgroundLabel)) continue
    const distance = 4 * Math.max(verticalGap + 1, 0) + Math.max(horizontalGap, 0)
    if (distance < minDistance) [nearest, minDistance] = [line, distance]
  }
  if (!nearest) return false
  nearest.rect = getUnion(nearest.rect, mark.rect)
  nearest.components.push(...mark.components)
  return true
}
