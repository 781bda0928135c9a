import { CuaError } from '../../core/errors.ts'
import { isSameArea, type Frame } from '../../core/frame.ts'
import { getBounds, type Rect } from '../../core/geometry.ts'
import { redact } from '../../core/secret.ts'
import { quoteText } from '../../core/text.ts'
import type { ScreenText } from '../../vision/ocr/index.ts'
import { findNewErrorLines } from '../../vision/text/late-errors.ts'
import { formatPattern, matchText, type TextPattern } from '../../vision/text/match-text.ts'

/** A `.not.toHaveText` that has passed since the last input. */
export interface AbsentText {
  pattern: TextPattern
  region?: Rect
}

export interface LateTextQuery {
  /** The frame on which the last text assertion passed, and the frame at the end of the checked period. */
  frames: { asserted: Frame; final: Frame }
  absentTexts: readonly AbsentText[]
  readText(frame: Frame, region?: Rect): Promise<ScreenText>
  maskSecrets(frame: Frame): Promise<Frame>
}

/**
 * Returns an error if text that the test asserted to be absent, or an error message, appeared after the last text
 * assertion. Other changes pass, since without a recording they cannot be told from a toast that expires.
 */
export async function findLateText(query: LateTextQuery): Promise<CuaError | undefined> {
  const { asserted, final } = query.frames
  if (isSameArea(asserted, final, getBounds(final))) return undefined
  const createError = (subject: string) =>
    new CuaError(
      redact(
        `${subject} appeared after the test's last text assertion.\n` +
          'If that is intended, end the test with toHaveText for it.',
      ),
    )
  for (const { pattern, region } of query.absentTexts) {
    const isShownIn = async (frame: Frame) =>
      matchText(await query.readText(frame, region), pattern).length > 0
    if ((await isShownIn(final)) && !(await isShownIn(asserted)))
      return createError(`The text ${formatPattern(pattern)}, which the test asserts to be absent,`)
  }
  const readMasked = async (frame: Frame) => query.readText(await query.maskSecrets(frame))
  const [line] = findNewErrorLines(await readMasked(asserted), await readMasked(final))
  return line && createError(`The error message ${quoteText(line.text, 200)}`)
}
