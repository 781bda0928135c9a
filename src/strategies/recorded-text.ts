import { FrameReader } from '../cassette/frame-reader.ts'
import { getStoredFrames } from '../cassette/timeline.ts'
import { findPatternRanges } from '../core/text-pattern.ts'
import type { Expectation } from '../vision/compare.ts'
import { readText } from '../vision/ocr/index.ts'
import { getMessageKey, isErrorText } from '../vision/text/message-wording.ts'
import type { CassetteCursor } from './cassette-cursor.ts'
import type { Cassette } from '../cassette/cassette.ts'

/** The stored frames around the cursor that are read. It bounds the time of a failure in a long cassette. */
const FRAME_RANGE = { before: 30, after: 10 }

/** The messages that `--accept` has stored as transient. */
export function listAcceptedMessages({ data }: Cassette): string[] {
  return getStoredFrames(data.entries).flatMap(({ transientText = [] }) => transientText)
}

/** Resolves to whether the recording showed `text` near the position of `cursor`, or a text rule permits it. */
export async function isRecordedText(
  text: string,
  { cassette, position }: CassetteCursor,
  { textRules = [], languages }: Expectation,
): Promise<boolean> {
  // An id within an error message does not excuse the message.
  const isPermitted = textRules
    .flatMap(({ newPattern }) => findPatternRanges(text, newPattern))
    .some(([start, end]) => end - start === text.length || !isErrorText(text))
  const isSameMessage = (other: string) => getMessageKey(other) === getMessageKey(text)
  if (isPermitted || listAcceptedMessages(cassette).some(isSameMessage)) return true
  const frames = getStoredFrames(cassette.data.entries)
  const currentIndex = getStoredFrames(cassette.data.entries.slice(0, position)).length
  const endIndex = Math.min(frames.length, currentIndex + FRAME_RANGE.after + 1)
  const reader = new FrameReader(cassette)
  for (let index = Math.max(0, currentIndex - FRAME_RANGE.before); index < endIndex; index++) {
    const { lines } = await readText((await reader.readFrame(index)).frame, { languages })
    if (lines.some((line) => isSameMessage(line.text))) return true
  }
  return false
}
