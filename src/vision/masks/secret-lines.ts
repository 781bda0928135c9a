import { getUnmaskedSpans } from '../../core/changes.ts'
import { getColours, type Frame } from '../../core/frame.ts'
import { getBottom, getRight, getUnion, rectFromEdges, type Rect } from '../../core/geometry.ts'
import type { Mask } from '../../core/mask.ts'
import type { Field } from '../../core/timeline.ts'

/** How much wider than the recorded value's another value's characters may be on average. */
const MAX_WIDTH_RATIO = 1.4
/** Unchanged columns that are compared on each side of a difference. */
const CONTEXT_COLUMN_COUNT = 2
/** Column symbols are code points from here on, which have no meaning in a RegExp. */
const FIRST_SYMBOL = 0x100

/** The recorded cover of a secret that the app drew within other text. */
export interface SecretCover extends Field {
  characterWidth: number
}

export interface DrawnSecrets {
  covers: readonly SecretCover[]
  /** The secrets of this run. */
  values: readonly string[]
}

/**
 * Returns the areas of `live` that differ from `recorded` only because a secret has another width: the rest of the
 * line has the recorded pixels, shifted horizontally. This reads no text. `masks` includes the covers.
 */
export function findShiftedLines(
  live: Frame,
  recorded: Frame,
  { covers, values }: DrawnSecrets,
  masks: readonly Mask[],
): Rect[] {
  const maxLength = Math.max(0, ...values.map(({ length }) => length))
  // The margins of neighbouring lines may overlap, so covers are on one line only if one has the other's center row.
  const findFirstOnLine = ({ y, height }: Rect) =>
    covers.find((other) => other.y <= y + (height >> 1) && y + (height >> 1) < getBottom(other))
  return [...Map.groupBy(covers, findFirstOnLine).values()].flatMap((bandCovers) => {
    const band = bandCovers.sort((a, b) => a.x - b.x).reduce<Rect>(getUnion, bandCovers[0]!)
    const changes = findRowChanges(live, recorded, band, masks)
    if (changes.length === 0) return []
    const extents = [...changes, ...bandCovers]
    const left = Math.max(0, Math.min(...extents.map(({ x }) => x)) - CONTEXT_COLUMN_COUNT)
    const right = Math.min(live.width, Math.max(...extents.map(getRight)) + CONTEXT_COLUMN_COUNT)
    const encodeColumns = createColumnEncoder(changes.map(({ y }) => y))
    let [source, x] = ['', left]
    for (const cover of bandCovers) {
      const maxWidth = Math.max(cover.width, MAX_WIDTH_RATIO * cover.characterWidth * maxLength)
      source += `${toPattern(encodeColumns(recorded, x, cover.x), band.height)}.{1,${Math.ceil(maxWidth)}}`
      x = Math.max(x, getRight(cover))
    }
    source += toPattern(encodeColumns(recorded, x, right), band.height)
    const isMatch = new RegExp(`^${source}$`, 'su').test(encodeColumns(live, left, right))
    return isMatch ? [rectFromEdges(left, band.y, right, getBottom(band))] : []
  })
}

/** For each row of `band` that differs outside `masks`, the extent of its differences. */
function findRowChanges(a: Frame, b: Frame, band: Rect, masks: readonly Mask[]): Rect[] {
  const changes: Rect[] = []
  for (let y = band.y; y < Math.min(getBottom(band), a.height); y++) {
    const [first, second] = [getColours(a.rows[y]!), getColours(b.rows[y]!)]
    let [left, right] = [Infinity, 0]
    for (const [start, end] of getUnmaskedSpans(masks, y, a.width))
      for (let x = start; x < end; x++) if (first[x] !== second[x]) [left, right] = [Math.min(left, x), x + 1]
    if (right > 0) changes.push(rectFromEdges(left, y, right, y + 1))
  }
  return changes
}

/** Returns a function that encodes columns as a string, with one symbol for each distinct column of `rows`. */
function createColumnEncoder(rows: number[]): (frame: Frame, start: number, end: number) => string {
  const symbols = new Map<string, string>()
  return (frame, start, end) => {
    const rowColors = rows.map((y) => getColours(frame.rows[y]!))
    let text = ''
    for (let x = start; x < end; x++) {
      const column = rowColors.map((colors) => colors[x]).join()
      text += symbols.getOrInsertComputed(column, () => String.fromCodePoint(FIRST_SYMBOL + symbols.size))
    }
    return text
  }
}

/** Lets the outer runs of identical columns, and those that are wider than a space, have any length. */
function toPattern(columns: string, lineHeight: number): string {
  return columns.replaceAll(/(.)\1*/gsu, (run, symbol: string, offset: number) =>
    offset === 0 || offset + run.length === columns.length || run.length > lineHeight / 2
      ? `${symbol}+`
      : run,
  )
}
