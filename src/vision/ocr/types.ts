import type { Rect } from '../../core/geometry.ts'

/** Stands in `text` for a run of glyphs that could not be read: U+FFFD, the replacement character. */
export const UNREADABLE_CHARACTER = '\uFFFD'

/** A character, a word or a line. */
export interface TextSpan {
  readonly text: string
  /** In frame coordinates. */
  readonly rect: Rect
  /** From 0 to 1; the minimum over the span's characters. For ranking only: `isConfirmed` decides a match. */
  readonly confidence: number
  /**
   * Whether a second check agrees with `text`: the pinned font's glyphs reproduce the pixels or, in other fonts, two
   * recognitions at different scales are identical and confident. Only confirmed text may make a test pass.
   */
  readonly isConfirmed: boolean
}

export interface TextWord extends TextSpan {
  readonly characters: readonly TextSpan[]
}

/** Text on one baseline within one label, cell or control. `text` is its words joined by single spaces. */
export interface TextLine extends TextSpan {
  readonly words: readonly TextWord[]
}

export interface ScreenText {
  /** In reading order. An unreadable part of a line is an unconfirmed `UNREADABLE_CHARACTER`. */
  readonly lines: readonly TextLine[]
  /** Marks that have the shape of text but could not be read, including the unreadable parts of `lines`. */
  readonly unreadable: readonly Rect[]
  /** Marks that do not have the shape of text, such as icons and images. Text inside them is not read. */
  readonly graphics: readonly Rect[]
}

export interface ReadTextOptions {
  /** Returns only the words whose centre is inside this rectangle. A glyph that its edge crosses is read whole. */
  region?: Rect
  /** Reads only the lines that overlap one of these rectangles. Each is returned whole. */
  overlapping?: readonly Rect[]
  /** Tesseract language codes, for text that the pinned fonts' Latin glyphs do not match. Default: `['eng']`. */
  languages?: readonly string[]
  /** Returns a recognition of low confidence as unconfirmed text, and does not report it as unreadable. */
  includeGuesses?: boolean
}

/** A character with the horizontal metrics that determine where words and lines end. */
export interface PositionedCharacter extends TextSpan {
  /** The pen's position before and after it. */
  start: number
  end: number
  spaceWidth: number
}
