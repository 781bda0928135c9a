import { getColours, type Frame } from '../../core/frame.ts'
import type { Point, Rect } from '../../core/geometry.ts'
import { measureContrast } from './widen.ts'

const EDGE_CONTRAST = 40
/** The lowest contrast of an edge in disabled or dimmed text. */
export const FAINT_CONTRAST = 5
/** Fewer edges than this are a line or a corner, not text. */
const MIN_EDGES = 24
/** The share of their edges that two outlines must have in common. */
const MIN_SIMILARITY = 0.7
/** The sharpest edges, which any recolouring keeps, are tried first. */
const PROBE_COUNT = 8

const rowContrastCache = new WeakMap<Buffer, Uint8Array>()

/** For each pixel of row `y`, its contrast with the next. Cached per row buffer, since frames share rows. */
function getRowContrasts(frame: Frame, y: number): Uint8Array {
  const row = frame.rows[y]!
  let contrasts = rowContrastCache.get(row)
  if (!contrasts) {
    const pixels = getColours(row)
    contrasts = new Uint8Array(frame.width)
    for (let x = 0; x + 1 < frame.width; x++) {
      if (pixels[x] !== pixels[x + 1]) contrasts[x] = measureContrast(pixels[x]!, pixels[x + 1]!)
    }
    rowContrastCache.set(row, contrasts)
  }
  return contrasts
}

const getContrast = (frame: Frame, x: number, y: number): number => getRowContrasts(frame, y)[x] ?? 0

export const isEdge = (frame: Frame, x: number, y: number, minContrast = EDGE_CONTRAST): boolean =>
  getContrast(frame, x, y) > minContrast

/** The edges of a text segment. Unlike its colors, they survive a selection, a focus change and dimming. */
export class Outline {
  readonly rect: Rect
  readonly #edges: boolean[] = []
  readonly #edgePoints: (Point & { strength: number })[]
  readonly #probes: Point[]
  /** Background pixels beside the probes. They reject most positions in a photo cheaply. */
  readonly #flatProbes: Point[]

  constructor(frame: Frame, rect: Rect) {
    this.rect = rect
    const edgePoints: (Point & { strength: number })[] = []
    for (let y = 0; y < rect.height; y++) {
      for (let x = 0; x < rect.width; x++) {
        const strength = getRowContrasts(frame, rect.y + y)[rect.x + x]!
        this.#edges.push(strength > EDGE_CONTRAST)
        if (strength > EDGE_CONTRAST) edgePoints.push({ x, y, strength })
      }
    }
    this.#edgePoints = edgePoints
    // One probe per column, so that a single vertical line cannot satisfy all probes.
    const sharpest = edgePoints.toSorted((a, b) => b.strength - a.strength)
    const columns = Map.groupBy(sharpest, ({ x }) => x)
    this.#probes =
      edgePoints.length < MIN_EDGES
        ? []
        : Array.from(columns.values(), ([edge]) => edge!).slice(0, PROBE_COUNT)
    this.#flatProbes = this.#probes.flatMap(({ x }) => {
      const column = Array.from({ length: rect.height }, (_, y) => ({ x, y }))
      const flat = column.filter(({ y }) => getContrast(frame, rect.x + x, rect.y + y) === 0)
      return flat[flat.length >> 1] ?? []
    })
  }

  matchesAt(frame: Frame, origin: Point): boolean {
    const minContrast = Math.max(FAINT_CONTRAST / 2, EDGE_CONTRAST * this.#measureDimming(frame, origin))
    let [intersectionCount, unionCount] = [0, 0]
    for (const [index, wasEdge] of this.#edges.entries()) {
      const isEdgeNow = isEdge(
        frame,
        origin.x + (index % this.rect.width),
        origin.y + Math.floor(index / this.rect.width),
        minContrast,
      )
      if (wasEdge && isEdgeNow) intersectionCount++
      if (wasEdge || isEdgeNow) unionCount++
    }
    return intersectionCount >= MIN_EDGES && intersectionCount >= unionCount * MIN_SIMILARITY
  }

  /** Yields every position in `frame` at which the outline matches. */
  *search(frame: Frame): Generator<Point> {
    const [first, ...others] = this.#probes
    if (!first || others.length < PROBE_COUNT - 1) return
    for (let y = 0; y + this.rect.height <= frame.height; y++) {
      const row = getRowContrasts(frame, y + first.y)
      for (let x = 0; x + this.rect.width <= frame.width; x++) {
        if (row[x + first.x]! <= FAINT_CONTRAST) continue
        if (this.#passesProbes(frame, x, y) && this.matchesAt(frame, { x, y })) yield { x, y }
      }
    }
  }

  #passesProbes(frame: Frame, x: number, y: number): boolean {
    let weakest = Infinity
    for (const probe of this.#probes) {
      weakest = Math.min(weakest, getContrast(frame, x + probe.x, y + probe.y))
      if (weakest <= FAINT_CONTRAST) return false
    }
    return (
      weakest > EDGE_CONTRAST ||
      this.#flatProbes.every((probe) => getContrast(frame, x + probe.x, y + probe.y) < weakest / 4)
    )
  }

  /** The contrast of the edges at `origin`, as a share of their original contrast, up to 1. */
  #measureDimming(frame: Frame, origin: Point): number {
    let [current, original] = [0, 0]
    for (const { x, y, strength } of this.#edgePoints) {
      current += getContrast(frame, origin.x + x, origin.y + y)
      original += strength
    }
    return current < original ? current / original : 1
  }
}
