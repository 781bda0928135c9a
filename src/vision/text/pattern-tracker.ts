import { findChanges } from '../../core/changes.ts'
import type { Frame } from '../../core/frame.ts'
import { growRect, overlaps, type Rect } from '../../core/geometry.ts'
import { inBackground } from '../../core/time.ts'
import { findText, readText } from '../ocr/index.ts'
import { GLYPH_MARGIN } from './diff-text.ts'

/** A taller change is a new window or page. Text in it is located when that text changes by itself. */
const MAX_AREA_HEIGHT = 100
const AREA_GAP = 16

/** Locates changing text that matches a pattern during a recording, so that a ticking clock is not learned as motion. */
export class PatternTracker {
  /** The bounds of the matches that have changed, as of the last frame that was read. */
  rects: Rect[] = []
  readonly #getPatterns: () => readonly RegExp[]
  readonly #languages: readonly string[] | undefined
  #lastFrame: Frame | undefined
  #isReading = false

  constructor(getPatterns: () => readonly RegExp[], languages?: readonly string[]) {
    this.#getPatterns = getPatterns
    this.#languages = languages
  }

  /** Updates `rects` in the background. A frame that arrives during a read is skipped. */
  addFrame(frame: Frame): void {
    if (this.#isReading) return
    const [previous, patterns] = [this.#lastFrame, this.#getPatterns()]
    this.#lastFrame = frame
    if (patterns.length === 0) this.rects = []
    if (!previous || patterns.length === 0) return
    this.#isReading = true
    // After a failed read the text is treated as motion, and the replay reports the reader's error.
    void inBackground(this.#updateRects(previous, frame, patterns).finally(() => (this.#isReading = false)))
  }

  async #updateRects(previous: Frame, frame: Frame, patterns: readonly RegExp[]): Promise<void> {
    const { areas } = findChanges(previous, frame, AREA_GAP)
    const overlapping = areas.filter(({ height }) => height <= MAX_AREA_HEIGHT)
    const [oldMatches, newMatches] = await Promise.all(
      [previous, frame].map(async (source) => {
        const { lines } = await readText(source, { overlapping, languages: this.#languages })
        return patterns.flatMap((pattern) => findText(lines, pattern)).map(({ rect }) => rect)
      }),
    )
    const changed = newMatches!
      .filter((rect) => oldMatches!.some((oldRect) => overlaps(oldRect, rect)))
      .map((rect) => growRect(rect, 2 * GLYPH_MARGIN))
    this.rects = [...this.rects.filter((rect) => !areas.some((area) => overlaps(area, rect))), ...changed]
  }
}
