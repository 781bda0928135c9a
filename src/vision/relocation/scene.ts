import { getColours, type Frame } from '../../core/frame.ts'
import {
  getBottom,
  contains,
  encloses,
  rectFromEdges,
  growRect,
  overlaps,
  getRight,
  getUnion,
  getBounds,
} from '../../core/geometry.ts'
import type { Point, Rect } from '../../core/geometry.ts'
import { measureContrast } from '../masks/widen.ts'
import { findTexts, toGreyImage, isSameText, type GreyImage } from './text-shapes.ts'

/** The minimum contrast that ends a surface. A button's gradient stays below it. */
export const SURFACE_EDGE_CONTRAST = 4
/** A surface up to this high is a button, a field or a row. */
const MAX_CONTROL_HEIGHT = 72
/** A surface this thin is a border or an underline. */
const MAX_BORDER_WIDTH = 3
/** How far a label may be from what it names, in pixels. */
const MAX_LABEL_DISTANCE = { own: 14, left: 400, above: 18, right: 24 }

/** What is at a point, and the texts that name it. */
export interface Target {
  /** The area around the point that has one colour, text aside. */
  surface: Rect
  isControl: boolean
  /** The text on the control, or at the point. */
  own?: Rect
  /** Labels beside it, which are on no control of their own. */
  left?: Rect
  above?: Rect
  right?: Rect
}

export const getCentre = ({ x, y, width, height }: Rect): Point => ({
  x: x + (width >> 1),
  y: y + (height >> 1),
})

/** How far a point is from the nearest pixel of a rectangle. */
export function getDistance(rect: Rect, { x, y }: Point): number {
  return Math.hypot(Math.max(0, rect.x - x, x - getRight(rect)), Math.max(0, rect.y - y, y - getBottom(rect)))
}

export function findNearest(rects: Rect[], point: Point): Rect | undefined {
  return rects.toSorted((a, b) => getDistance(a, point) - getDistance(b, point))[0]
}

export const isSameRow = (a: Rect, b: Rect): boolean => a.y < getBottom(b) && b.y < getBottom(a)

/** A frame, seen as texts on surfaces. */
export class Scene {
  readonly texts: Rect[]
  readonly #frame: Frame
  readonly #grey: GreyImage
  /** The bounds of all texts. A surface continues behind them. */
  readonly #textBounds: Rect[]

  /** Texts that overlap `noise` are excluded. */
  constructor(frame: Frame, noise: readonly Rect[]) {
    this.#frame = frame
    this.#grey = toGreyImage(frame)
    const found = findTexts(this.#grey)
    this.texts = found.filter((text) => !noise.some((rect) => overlaps(rect, text)))
    this.#textBounds = found.map((text) => growRect(text, 1))
  }

  /** Whether one of its texts is the same as one of another scene's. */
  hasSameText(text: Rect, other: Scene, otherText: Rect): boolean {
    return isSameText(this.#grey, text, other.#grey, otherText)
  }

  /** The texts of `other` that match `text` of this scene. */
  findMatchesIn(other: Scene, text: Rect): Rect[] {
    return other.texts.filter((otherText) => this.hasSameText(text, other, otherText))
  }

  getTargetAt(point: Point): Target {
    const surface = this.#findControlSurface(point)
    const isControl = surface.height <= MAX_CONTROL_HEIGHT
    const ownTexts = this.texts.filter((text) =>
      isControl ? contains(surface, getCentre(text)) : getDistance(text, point) <= MAX_LABEL_DISTANCE.own,
    )
    const own = findNearest(ownTexts, point)
    const body = isControl ? surface : (own ?? { ...point, width: 1, height: 1 })
    const findLabel = (isCandidate: (text: Rect) => boolean) => {
      const text = findNearest(this.texts.filter(isCandidate), point)
      const labelSurface = text && this.#findSurface(getCentre(text))
      // A label is on the window background, or on a surface adjacent to its control.
      if (!labelSurface) return undefined
      const isLabel =
        overlaps(growRect(labelSurface, MAX_BORDER_WIDTH), body) ||
        (labelSurface.height > MAX_CONTROL_HEIGHT && !this.#isOutsideContainer(text, labelSurface, body))
      return isLabel ? text : undefined
    }
    const isWithin = (gap: number, maxDistance: number) => gap >= 0 && gap <= maxDistance
    return {
      surface,
      isControl,
      own,
      left: findLabel(
        (text) =>
          isSameRow(text, growRect(body, MAX_BORDER_WIDTH)) &&
          isWithin(body.x - getRight(text), MAX_LABEL_DISTANCE.left),
      ),
      right: findLabel(
        (text) =>
          isSameRow(text, growRect(body, MAX_BORDER_WIDTH)) &&
          isWithin(text.x - getRight(body), MAX_LABEL_DISTANCE.right),
      ),
      above: findLabel(
        (text) =>
          Math.abs(text.x - body.x) <= 16 && isWithin(body.y - getBottom(text), MAX_LABEL_DISTANCE.above),
      ),
    }
  }

  /** Whether a surface of the same size is above or below that of `target`, as in the rows of a list or a grid. */
  hasRepeatedSurface({ surface }: Target): boolean {
    const { x } = getCentre(surface)
    for (let y = 0; y < this.#frame.height; y += Math.max(1, surface.height >> 2)) {
      const other = this.#findSurface({ x, y })
      const sizeDifference = Math.abs(other.width - surface.width) + Math.abs(other.height - surface.height)
      if (!overlaps(other, surface) && sizeDifference <= 2 * MAX_BORDER_WIDTH) return true
    }
    return false
  }

  /** Whether `text`, to the left of `body`, is behind the dialog or outside the card that holds `body`. */
  #isOutsideContainer(text: Rect, textSurface: Rect, body: Rect): boolean {
    const outline = growRect(body, 2 * MAX_BORDER_WIDTH)
    if (getRight(text) > outline.x || !encloses(getBounds(this.#frame), outline)) return false
    return [outline.y, getBottom(outline) - 1].every((y) => {
      const container = this.#findSurface({ x: outline.x, y })
      // The columns of a table have equal heights, and a cell's label is in another one.
      return container.x > getRight(text) && container.height !== textSurface.height
    })
  }

  /** A point on a border or an underline belongs to the adjacent control. */
  #findControlSurface(point: Point): Rect {
    const surface = this.#findSurface(point)
    if (surface.height > MAX_BORDER_WIDTH) return surface
    return [point.y - MAX_BORDER_WIDTH, point.y + MAX_BORDER_WIDTH]
      .filter((y) => y >= 0 && y < this.#frame.height)
      .map((y) => this.#findSurface({ x: point.x, y }))
      .filter(
        ({ width, height }) => height <= MAX_CONTROL_HEIGHT && width <= surface.width + 2 * MAX_BORDER_WIDTH,
      )
      .reduce(getUnion, surface)
  }

  #findSurface(point: Point): Rect {
    const [xStart, xEnd] = [this.#findSurfaceEdge(point, -1, 0).x, this.#findSurfaceEdge(point, 1, 0).x]
    return rectFromEdges(
      xStart,
      this.#findSurfaceEdge(point, 0, -1).y,
      xEnd + 1,
      this.#findSurfaceEdge(point, 0, 1).y + 1,
    )
  }

  /** The last pixel of the surface in one direction. */
  #findSurfaceEdge(start: Point, dx: number, dy: number): Point {
    const screen = getBounds(this.#frame)
    const line = dx === 0 ? { ...screen, x: start.x, width: 1 } : { ...screen, y: start.y, height: 1 }
    const textBounds = this.#textBounds.filter((textRect) => overlaps(textRect, line))
    const getPointColour = ({ x, y }: Point) => getColours(this.#frame.rows[y]!)[x]!
    const textAtStart = textBounds.find((textRect) => contains(textRect, start))
    let colour = getPointColour(textAtStart ? { x: Math.max(0, textAtStart.x - 1), y: start.y } : start)
    let last = start
    for (
      let position = start;
      contains(screen, position);
      position = { x: position.x + dx, y: position.y + dy }
    ) {
      if (!textBounds.some((textRect) => contains(textRect, position))) {
        if (measureContrast(colour, getPointColour(position)) >= SURFACE_EDGE_CONTRAST) break
        colour = getPointColour(position)
      }
      last = position
    }
    return last
  }
}
