import { findChanges } from '../../core/changes.ts'
import { cropFrame, getColours, type Frame } from '../../core/frame.ts'
import { getArea, growRect, overlaps, type Rect } from '../../core/geometry.ts'
import { areFramesEqual, type Expectation } from '../compare.ts'
import type { TransientFrame } from '../frame-history.ts'
import { diffText } from './diff-text.ts'
import { isErrorText, isProgressText } from './message-wording.ts'
import { maskVariableText } from './variable-text.ts'
import { getDominantColour } from '../masks/widen.ts'

const AREA_GAP = 16
/** The size of a toast, a banner or a status line. A smaller area holds no word, and a larger one is another screen. */
const MESSAGE_SIZE = { minWidth: 12, minHeight: 6, maxScreenShare: 1 / 3, maxAreaCount: 4 }
const MAX_FRAMES_READ = 3
/** An error message over an empty area counts after this long, however slow the recording was. */
const MIN_ERROR_DURATION_MS = 400
const MIN_EMPTY_SHARE = 0.97

export interface MessageQuery {
  history: readonly TransientFrame[]
  /** Describes the live frame at the end of the wait. */
  expected: Expectation
  /** The live frame of the previous check. An area that still equals it shows an app that has not reacted yet. */
  previousFrame?: Frame
  minDurationMs: number
  /** Set if the recording had a transient state of unknown text here. Only error wording is then reported. */
  expectsTransientState: boolean
  /** Resolves to whether the recording showed `text`. */
  isRecordedText(text: string): Promise<boolean>
}

export interface UnexpectedMessage extends TransientFrame {
  texts: string[]
}

/**
 * Finds text that stood on the otherwise expected screen for `minDurationMs`, and is neither a progress indication nor
 * part of the recording. Pixel tests come first, so an app that is only slow does not load the reader.
 */
export async function findUnexpectedMessage(query: MessageQuery): Promise<UnexpectedMessage | undefined> {
  const { history, expected, previousFrame, minDurationMs } = query
  const noise = [...expected.masks, ...expected.alternates.map(({ rect }) => rect)]
  for (const { frame } of history.slice(0, MAX_FRAMES_READ)) {
    // Other text can tick while a message stands, which splits its lifetime over several frames.
    const measureDuration = (area: Rect) =>
      history
        .filter((other) => areFramesEqual(other.frame, frame, noise, area))
        .reduce((sum, { durationMs }) => sum + durationMs, 0)
    const isMessageArea = (area: Rect) =>
      area.width >= MESSAGE_SIZE.minWidth &&
      area.height >= MESSAGE_SIZE.minHeight &&
      getArea(area) <= MESSAGE_SIZE.maxScreenShare * getArea(frame) &&
      !(previousFrame && areFramesEqual(frame, previousFrame, noise, area)) &&
      (measureDuration(area) >= minDurationMs ||
        (!query.expectsTransientState &&
          measureDuration(area) >= MIN_ERROR_DURATION_MS &&
          isEmptyArea(expected.frame, area)))
    if (!findChanges(frame, expected.frame, AREA_GAP, noise).areas.some(isMessageArea)) continue
    const { masks } = await maskVariableText(frame, { ...expected, masks: noise })
    const { areas } = findChanges(frame, expected.frame, AREA_GAP, masks)
    if (areas.length > MESSAGE_SIZE.maxAreaCount || !areas.every(isMessageArea)) continue
    const durationMs = Math.min(...areas.map(measureDuration))
    const isErrorRequired = query.expectsTransientState || durationMs < minDurationMs
    const texts = await readMessageTexts(
      frame,
      areas,
      { ...query, expected: { ...expected, masks } },
      isErrorRequired,
    )
    if (texts.length > 0) return { frame, texts, durationMs }
  }
  return undefined
}

function isEmptyArea(frame: Frame, area: Rect): boolean {
  const background = getDominantColour(frame, area)
  const colours = getColours(cropFrame(frame, area))
  return colours.filter((colour) => colour === background).length >= MIN_EMPTY_SHARE * colours.length
}

async function readMessageTexts(
  frame: Frame,
  areas: Rect[],
  query: MessageQuery,
  isErrorRequired: boolean,
): Promise<string[]> {
  const { changes } = await diffText(query.expected.frame, frame, query.expected)
  const newLines = changes.flatMap(({ kind, newLine }) =>
    newLine && (kind === 'added' || kind === 'changed') && /\p{L}{2}/u.test(newLine.text) ? [newLine] : [],
  )
  // Text in place of expected content is usually a placeholder for it.
  const isAddedToCompleteScreen =
    changes.every(({ kind }) => kind === 'added') &&
    areas.every((area) => newLines.some(({ rect }) => overlaps(growRect(rect, AREA_GAP), area)))
  const reportsAnyText =
    isAddedToCompleteScreen && !isErrorRequired && !newLines.some(({ text }) => isProgressText(text))
  const texts: string[] = []
  for (const { text } of newLines)
    if ((reportsAnyText || isErrorText(text)) && !(await query.isRecordedText(text))) texts.push(text)
  return texts
}
