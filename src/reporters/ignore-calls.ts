import type { ScreenDivergence } from '../core/divergence.ts'
import type { Rect } from '../core/geometry.ts'

export function formatIgnoreCall({ x, y, width, height }: Rect): string {
  return `desktop.ignore({ x: ${x}, y: ${y}, width: ${width}, height: ${height} })`
}

/** The suggested calls of `desktop.ignore`. Patterns come first, since they hide less than rectangles. */
export function listIgnoreCalls({ patterns = [], ignorable }: ScreenDivergence): string[] {
  return [
    ...patterns.map((pattern) => `desktop.ignore({ text: ${pattern} })`),
    ...ignorable.map(formatIgnoreCall),
  ]
}
