import { getUnmaskedSpans } from '../../core/changes.ts'
import { getColours, type Frame } from '../../core/frame.ts'
import {
  getBottom,
  rectFromEdges,
  getIntersection,
  toRect,
  getRight,
  getUnion,
  type Rect,
} from '../../core/geometry.ts'
import { getMaskSpans, type Mask, type Span } from '../../core/mask.ts'

/**
 * A set of screen pixels within `bounds`, at one bit a pixel. Words are aligned to screen columns, so set operations
 * between bitmaps with different bounds process 32 pixels at a time.
 */
export class Bitmap {
  readonly bounds: Rect
  readonly #firstWord: number
  readonly #wordsPerRow: number
  readonly #words: Int32Array

  constructor(bounds: Rect) {
    this.bounds = toRect(bounds)
    this.#firstWord = bounds.x >> 5
    this.#wordsPerRow = ((getRight(bounds) - 1) >> 5) - this.#firstWord + 1
    this.#words = new Int32Array(this.#wordsPerRow * bounds.height)
  }

  static fromPredicate(bounds: Rect, isSet: (x: number, y: number) => boolean): Bitmap {
    const bitmap = new Bitmap(bounds)
    for (let y = bounds.y; y < getBottom(bounds); y++)
      for (let x = bounds.x; x < getRight(bounds); x++) if (isSet(x, y)) bitmap.add(x, y)
    return bitmap
  }

  static fromMask(mask: Mask): Bitmap {
    const bitmap = new Bitmap(mask)
    for (let y = mask.y; y < getBottom(mask); y++)
      for (const [start, end] of getMaskSpans(mask, y)) for (let x = start; x < end; x++) bitmap.add(x, y)
    return bitmap
  }

  /** The pixels of `bounds` that differ between two frames, outside `ignored`. */
  static fromDifference(first: Frame, second: Frame, bounds: Rect, ignored: readonly Mask[]): Bitmap {
    const bitmap = new Bitmap(bounds)
    for (let y = bounds.y; y < getBottom(bounds); y++) {
      if (first.rows[y] === second.rows[y]) continue
      const [firstRow, secondRow] = [getColours(first.rows[y]!), getColours(second.rows[y]!)]
      for (const [start, end] of getUnmaskedSpans(ignored, y, getRight(bounds)))
        for (let x = Math.max(start, bounds.x); x < end; x++)
          if (firstRow[x] !== secondRow[x]) bitmap.add(x, y)
    }
    return bitmap
  }

  /** `bitmaps` must not be empty. */
  static fromUnion(bitmaps: readonly Bitmap[]): Bitmap {
    const result = new Bitmap(bitmaps.map(({ bounds }) => bounds).reduce(getUnion))
    for (const bitmap of bitmaps) {
      bitmap.#someWord((word, column, y) => {
        result.#words[result.#getIndex(column, y)]! |= word
        return false
      })
    }
    return result
  }

  get byteLength(): number {
    return this.#words.byteLength
  }

  /** The pixel must be within `bounds`. */
  add(x: number, y: number): void {
    this.#words[this.#getIndex(x >> 5, y)]! |= 1 << x
  }

  has(x: number, y: number): boolean {
    return (this.#getWord(x >> 5, y) & (1 << x)) !== 0
  }

  intersects(other: Bitmap): boolean {
    return (
      getIntersection(this.bounds, other.bounds) !== undefined &&
      this.#someWord((word, column, y) => (word & other.#getWord(column, y)) !== 0)
    )
  }

  isSubsetOf(other: Bitmap): boolean {
    return !this.#someWord((word, column, y) => (word & ~other.#getWord(column, y)) !== 0)
  }

  filterPixels(isKept: (x: number, y: number) => boolean): Bitmap {
    return Bitmap.fromPredicate(this.bounds, (x, y) => this.has(x, y) && isKept(x, y))
  }

  countPixels(): number {
    let count = 0
    for (let word of this.#words) for (; word !== 0; word &= word - 1) count++
    return count
  }

  /** The smallest rectangle around the set pixels, or undefined if there are none. */
  getExtent(): Rect | undefined {
    let [left, top, end, lastRow] = [Infinity, Infinity, 0, 0]
    this.#someWord((word, column, y) => {
      left = Math.min(left, column * 32 + 31 - Math.clz32(word & -word))
      end = Math.max(end, column * 32 + 32 - Math.clz32(word))
      top = Math.min(top, y)
      lastRow = y
      return false
    })
    return end > 0 ? rectFromEdges(left, top, end, lastRow + 1) : undefined
  }

  /** The spans of row `y`. Spans at most `maxGap` pixels apart are joined. */
  getSpans(y: number, maxGap = 0): Span[] {
    const spans: Span[] = []
    for (let x = this.bounds.x; x < getRight(this.bounds); x++) {
      if (!this.has(x, y)) continue
      const lastSpan = spans.at(-1)
      if (lastSpan && x - lastSpan[1] <= maxGap) lastSpan[1] = x + 1
      else spans.push([x, x + 1])
    }
    return spans
  }

  #getIndex(column: number, y: number): number {
    return (y - this.bounds.y) * this.#wordsPerRow + column - this.#firstWord
  }

  #getWord(column: number, y: number): number {
    const isInside = column >= this.#firstWord && column < this.#firstWord + this.#wordsPerRow
    return isInside && y >= this.bounds.y && y < getBottom(this.bounds)
      ? this.#words[this.#getIndex(column, y)]!
      : 0
  }

  /** Visits the non-zero words in row order, until `predicate` returns true. */
  #someWord(predicate: (word: number, column: number, y: number) => boolean): boolean {
    for (let y = this.bounds.y, index = 0; y < getBottom(this.bounds); y++) {
      for (let offset = 0; offset < this.#wordsPerRow; offset++) {
        const word = this.#words[index++]!
        if (word !== 0 && predicate(word, this.#firstWord + offset, y)) return true
      }
    }
    return false
  }
}
