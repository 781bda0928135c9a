import type { ScreenText, TextLine } from '../ocr/index.ts'
import { getMessageKey, isErrorText } from './message-wording.ts'

/** Returns the lines of `after` that read like an English error message, unless `before` has them too. */
export function findNewErrorLines(before: ScreenText, after: ScreenText): TextLine[] {
  const knownKeys = new Set(
    before.lines
      .map(({ text }) => text)
      .filter(isErrorText)
      .map(getMessageKey),
  )
  return after.lines.filter(({ text }) => isErrorText(text) && !knownKeys.has(getMessageKey(text)))
}
