import { getBottom, getRight, type Rect } from '../../core/geometry.ts'
import type { TextLine } from '../ocr/index.ts'

/** The largest gap between two lines of one row, and between two lines of one paragraph, in line heights. */
const MAX_ROW_GAP = 8
const MAX_PARAGRAPH_GAP = 1.3

/** Returns the distance from `line` to `next`, or undefined if `next` does not continue it. */
type GetGap = (line: Rect, next: Rect) => number | undefined

const getRowGap: GetGap = (line, next) => {
  const overlap = Math.min(getBottom(line), getBottom(next)) - Math.max(line.y, next.y)
  const gap = next.x - getRight(line)
  const isAligned = overlap >= Math.min(line.height, next.height) / 2
  return isAligned && gap >= 0 && gap <= MAX_ROW_GAP * Math.max(line.height, next.height) ? gap : undefined
}

const getParagraphGap: GetGap = (line, next) => {
  const height = Math.max(line.height, next.height)
  const offsets = [next.x - line.x, getRight(next) - getRight(line)] as const
  const isAligned = [...offsets, (offsets[0] + offsets[1]) / 2].some((offset) => Math.abs(offset) <= height)
  const gap = next.y - getBottom(line)
  return isAligned && gap >= -1 && gap <= MAX_PARAGRAPH_GAP * height ? gap : undefined
}

/** Partitions `lines`, which are in reading order, into chains in which each line continues the previous one. */
function chainLines(lines: readonly TextLine[], getGap: GetGap): TextLine[][] {
  const chains: TextLine[][] = []
  for (const line of lines) {
    const [nearest] = chains
      .map((chain) => ({ chain, gap: getGap(chain.at(-1)!.rect, line.rect) ?? Infinity }))
      .filter(({ gap }) => gap < Infinity)
      .sort((a, b) => a.gap - b.gap)
    if (nearest) nearest.chain.push(line)
    else chains.push([line])
  }
  return chains
}

/** Groups neighbouring lines on one baseline, such as a label and its value. */
export function groupRows(lines: readonly TextLine[]): TextLine[][] {
  return chainLines(lines, getRowGap)
}

/** Groups aligned lines that directly follow each other, as wrapped text does. */
export function groupParagraphs(lines: readonly TextLine[]): TextLine[][] {
  return chainLines(lines, getParagraphGap)
}
