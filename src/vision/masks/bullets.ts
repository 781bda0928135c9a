import type { Frame } from '../../core/frame.ts'
import { getIntersection, getBounds, type Rect } from '../../core/geometry.ts'
import { getColourAt, getDominantColour, measureContrast } from './widen.ts'

const INK_CONTRAST = 20
/** A wider gap ends a run of glyphs, which separates the text from an icon in its field. */
const MAX_GLYPH_GAP = 9
/** A column with this many consecutive ink pixels is part of a caret or a selection. */
const MIN_CARET_HEIGHT = 12
/** A narrower run, such as an icon or two characters, is not classified. */
const MIN_RUN_WIDTH = 20
const PERIOD = { min: 3, max: 32 }
/** Bounds on `measureAperiodicity`. A run between them is not classified. */
const APERIODICITY = { maxForBullets: 0.12, minForText: 0.22 }

/** The contrast of each pixel with the background, or `undefined` for a column of a caret or a selection. */
type Column = number[] | undefined

/** Whether the widest run of glyphs in `field` is one glyph repeated, as in a password field. */
export function showsBullets(frame: Frame, field: Rect): boolean {
  const [widest] = listRuns(readColumns(frame, field)).toSorted((a, b) => b.length - a.length)
  return (measureAperiodicity(widest ?? []) ?? 1) <= APERIODICITY.maxForBullets
}

/** Whether `field` has clear text and no bullets, or nothing but a caret. False if that is uncertain. */
export function lacksBullets(frame: Frame, field: Rect): boolean {
  const runs = listRuns(readColumns(frame, field))
  if (runs.every(({ length }) => length < PERIOD.min)) return true
  const scores = runs.map(measureAperiodicity).filter((score) => score !== undefined)
  return scores.length > 0 && scores.every((score) => score >= APERIODICITY.minForText)
}

/** Whether `value` in clear text could be taken for bullets, since one character makes up most of it. */
export function resemblesBullets(value: string): boolean {
  const characters = Array.from(value)
  return Map.groupBy(characters, (character) => character)
    .values()
    .some(({ length }) => length * 2 > characters.length)
}

function readColumns(frame: Frame, rect: Rect): Column[] {
  const field = getIntersection(rect, getBounds(frame))
  if (!field) return []
  const background = getDominantColour(frame, field)
  return Array.from({ length: field.width }, (_, x) => {
    let [inkHeight, maxInkHeight] = [0, 0]
    const column = Array.from({ length: field.height }, (_unused, y) => {
      const ink = measureContrast(getColourAt(frame, field.x + x, field.y + y), background)
      inkHeight = ink > INK_CONTRAST ? inkHeight + 1 : 0
      maxInkHeight = Math.max(maxInkHeight, inkHeight)
      return ink > INK_CONTRAST ? ink : 0
    })
    return maxInkHeight >= MIN_CARET_HEIGHT ? undefined : column
  })
}

function listRuns(columns: Column[]): Column[][] {
  const ranges: { start: number; end: number }[] = []
  for (const [x, column] of columns.entries()) {
    if (column?.every((ink) => ink === 0)) continue
    const last = ranges.at(-1)
    if (last && x - last.end <= MAX_GLYPH_GAP) last.end = x + 1
    else ranges.push({ start: x, end: x + 1 })
  }
  return ranges.map(({ start, end }) => columns.slice(start, end))
}

/** The least relative difference between a run and its shifted copy: 0 for a repeated glyph, about 0.5 for text. */
function measureAperiodicity(run: Column[]): number | undefined {
  if (run.filter(Boolean).length < MIN_RUN_WIDTH) return undefined
  let least: number | undefined
  for (let period = PERIOD.min; period <= Math.min(PERIOD.max, run.length / 2); period++) {
    let [difference, total] = [0, 0]
    for (const [x, column] of run.entries()) {
      const shifted = run[x + period]
      if (!column || !shifted) continue
      for (const [y, ink] of column.entries()) {
        difference += Math.abs(ink - shifted[y]!)
        total += ink + shifted[y]!
      }
    }
    if (total > 0) least = Math.min(least ?? 1, difference / total)
  }
  return least
}
