import { getBottom, contains, overlaps, type Rect } from '../../core/geometry.ts'
import { computeHash } from '../../core/hash.ts'
import { findLanguageData } from './language-data.ts'
import { extractBitmap } from './line-bitmap.ts'
import { readBitmap } from './line-reader.ts'
import { LruCache } from './lru-cache.ts'
import type { ColorImage } from './regions.ts'
import { segmentImage } from './segment.ts'
import { createLine, translateLine, translateRect } from './spans.ts'
import type { ReadTextOptions, ScreenText, TextLine } from './types.ts'

export interface ReadRequest extends ReadTextOptions {
  /** Whole rows of a frame, from its row `top`. Rectangles are in the frame's coordinates. */
  image: ColorImage
  top: number
  languages: readonly string[]
}

const lineCache = new LruCache<ScreenText>(4000)

/** Segments an image and reads each selected line, or takes its text from the cache. */
export async function readImage({
  image,
  top,
  region,
  overlapping,
  languages,
  includeGuesses = false,
}: ReadRequest): Promise<ScreenText> {
  // Fails on a missing model even if every line is in a pinned font.
  for (const language of languages) findLanguageData(language)
  const isSelected = (rect: Rect) =>
    (!region || overlaps(rect, region)) && (overlapping?.some((other) => overlaps(rect, other)) ?? true)
  const imageOffset = { x: 0, y: top }
  const layout = segmentImage(image)
  const lines: TextLine[] = []
  const unreadable: Rect[] = []
  const graphics = layout.graphics.map((rect) => translateRect(rect, imageOffset))
  for (const segment of layout.segments) {
    const bounds = translateRect(segment.rect, imageOffset)
    if (!isSelected(bounds)) continue
    const bitmap = extractBitmap(image, segment)
    const key = computeHash(`${languages.join('+')} ${includeGuesses} ${bitmap.width} `, bitmap.values)
    const text = lineCache.get(key) ?? lineCache.set(key, await readBitmap(bitmap, languages, includeGuesses))
    lines.push(...text.lines.map((line) => translateLine(line, bounds)))
    unreadable.push(...text.unreadable.map((rect) => translateRect(rect, bounds)))
    graphics.push(...text.graphics.map((rect) => translateRect(rect, bounds)))
  }
  const selectedLines = lines.filter(({ rect }) => isSelected(rect))
  return {
    lines: sortLines(region ? selectedLines.flatMap((line) => clipLine(line, region)) : selectedLines),
    unreadable: unreadable.filter(isSelected),
    graphics: graphics.filter(isSelected),
  }
}

function clipLine(line: TextLine, region: Rect): TextLine[] {
  const words = line.words.filter(({ rect }) =>
    contains(region, { x: rect.x + (rect.width >> 1), y: rect.y + (rect.height >> 1) }),
  )
  return words.length > 0 ? [createLine(words)] : []
}

/** Sorts into rows from top to bottom, and each row from left to right. */
function sortLines(lines: TextLine[]): TextLine[] {
  const getCenterY = ({ rect }: TextLine) => rect.y + rect.height / 2
  const rows: TextLine[][] = []
  for (const line of lines.toSorted((a, b) => getCenterY(a) - getCenterY(b))) {
    const row = rows.at(-1)
    if (row && getCenterY(line) < getBottom(row[0]!.rect)) row.push(line)
    else rows.push([line])
  }
  return rows.flatMap((row) => row.sort((a, b) => a.rect.x - b.rect.x))
}
