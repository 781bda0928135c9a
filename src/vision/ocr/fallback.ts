import { rectFromEdges, getRight, type Rect } from '../../core/geometry.ts'
import { removeUnderlines } from './decorations.ts'
import { findBaselines, getRowMaxima, type LineBitmap } from './line-bitmap.ts'
import { createWord } from './spans.ts'
import type { RecognizedSymbol, Recognizer } from './tesseract.ts'
import type { TextWord } from './types.ts'

const PADDING = 12
/** Heights above the baseline, in pixels, to which the two recognitions scale the text. */
const PRIMARY_HEIGHT = 30
const SECONDARY_HEIGHT = 22
const MIN_READ_CONFIDENCE = 0.9
const MIN_CONFIRMED_CONFIDENCE = 0.98

/**
 * Reads `rect` of `bitmap`, in any font, with Tesseract. Returns no words if it is unreadable. With `isPinnedFont`, the
 * glyph matcher has rejected these pixels, so a word that consists of its characters is never confirmed.
 */
export function recognizeWords(
  recognize: Recognizer,
  bitmap: LineBitmap,
  rect: Rect,
  { isPinnedFont, includeGuesses }: { isPinnedFont: boolean; includeGuesses: boolean },
): TextWord[] {
  const baseline = findBaselines(bitmap, rect)[0]!
  const cleaned = removeUnderlines(bitmap, baseline)
  const ascent = baseline - rect.y
  const scale = PRIMARY_HEIGHT / ascent
  const words = recognize(resampleBitmap(cleaned, rect, scale, scale))
  const symbols = words.flat()
  const meanConfidence = symbols.reduce((sum, { confidence }) => sum + confidence, 0) / symbols.length
  const isReadable = meanConfidence >= MIN_READ_CONFIDENCE
  if (!isReadable && !includeGuesses) return []

  // Tesseract normalizes the height, so the second image also has another aspect ratio.
  const secondaryScale = SECONDARY_HEIGHT / ascent
  const secondaryWords = isReadable
    ? recognize(resampleBitmap(cleaned, rect, 1.2 * secondaryScale, secondaryScale))
    : []
  const getText = (word: RecognizedSymbol[] = []) => word.map(({ text }) => text).join('')
  const toColumn = (x: number) =>
    Math.min(Math.max(rect.x + (x - PADDING) / scale, rect.x), getRight(rect) - 1)
  // A line of which the two recognitions share no word is a guess at something that is not text.
  const secondaryTexts = new Set(secondaryWords.map(getText))
  const isGuess =
    meanConfidence < MIN_CONFIRMED_CONFIDENCE && !words.some((word) => secondaryTexts.has(getText(word)))
  if (isGuess && !includeGuesses) return []
  return words.map((word, index) => {
    const isRepeated =
      secondaryWords.length === words.length && getText(secondaryWords[index]) === getText(word)
    const isRejected = isPinnedFont && /^[\p{ASCII}À-ÿ€£]+$/u.test(getText(word))
    return createWord(
      word.map(({ text, confidence, rect: box }) => ({
        text,
        rect: rectFromEdges(
          Math.floor(toColumn(box.x)),
          rect.y,
          Math.floor(toColumn(getRight(box))) + 1,
          rect.y + rect.height,
        ),
        confidence,
        isConfirmed: isRepeated && !isRejected && confidence >= MIN_CONFIRMED_CONFIDENCE,
      })),
    )
  })
}

/** Scales `rect` of `bitmap` bilinearly to padded black text on white. */
function resampleBitmap(bitmap: LineBitmap, rect: Rect, scaleX: number, scaleY: number): LineBitmap {
  const contrast = Math.max(...getRowMaxima(bitmap, rect), 1)
  const width = Math.ceil(rect.width * scaleX) + 2 * PADDING
  const height = Math.ceil(rect.height * scaleY) + 2 * PADDING
  const getValue = (x: number, y: number) =>
    x < 0 || y < 0 || x >= rect.width || y >= rect.height
      ? 0
      : bitmap.values[(rect.y + y) * bitmap.width + rect.x + x]!
  const values = new Uint8Array(width * height)
  for (let y = 0; y < height; y++) {
    const sourceY = (y - PADDING + 0.5) / scaleY - 0.5
    const top = Math.floor(sourceY)
    for (let x = 0; x < width; x++) {
      const sourceX = (x - PADDING + 0.5) / scaleX - 0.5
      const left = Math.floor(sourceX)
      const fraction = sourceX - left
      const upper = getValue(left, top) * (1 - fraction) + getValue(left + 1, top) * fraction
      const lower = getValue(left, top + 1) * (1 - fraction) + getValue(left + 1, top + 1) * fraction
      values[y * width + x] = 255 - (255 * (upper + (lower - upper) * (sourceY - top))) / contrast
    }
  }
  return { width, height, values }
}
