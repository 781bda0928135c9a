import type { Frame } from '../core/frame.ts'
import { findClosestFrame } from '../vision/text/closest-frame.ts'
import { getMessageKey, isErrorText } from '../vision/text/message-wording.ts'
import { createExpiredMessage, type ExpiredMessage } from '../vision/text/restore-message.ts'
import { findUnexpectedMessage, type UnexpectedMessage } from '../vision/text/unexpected-message.ts'
import type { CassetteCursor } from './cassette-cursor.ts'
import { isRecordedText, listAcceptedMessages } from './recorded-text.ts'
import { maskTypedSecrets, type Mismatch } from './screen-divergence.ts'
import { readText } from '../vision/ocr/index.ts'
import type { Cassette } from '../cassette/cassette.ts'
import type { Expectation } from '../vision/compare.ts'

/** A state that the recording saw and did not store lasted at most `took`. A message must outlast that by this much. */
const MESSAGE_MARGIN_MS = 600

/** What came and went during a failed wait. `--accept` and `--heal` store it, since they cannot observe it again. */
export interface TransientState {
  /** The new look of a message that the recorded frame has. */
  expiredMessage?: ExpiredMessage
  /** Messages that the recording never showed. */
  texts: string[]
}

/** A finished wait for a recorded frame. */
export interface FinishedWait extends Mismatch {
  cursor: CassetteCursor
  /** Whether the previous check directly preceded that input, with no direct step or launch between them. */
  followsCheck: boolean
}

/** Finds a message that stood during `wait` on what then became its last frame. */
export function findMessageInWait(wait: FinishedWait): Promise<UnexpectedMessage | undefined> {
  const { cursor, reference, expected, waitResult, previousFrame, followsCheck } = wait
  return findUnexpectedMessage({
    history: waitResult.history ?? [],
    expected: { ...expected, frame: waitResult.frame },
    previousFrame,
    minDurationMs: (reference.took ?? 0) + MESSAGE_MARGIN_MS,
    expectsTransientState: !followsCheck || reference.wait !== undefined,
    isRecordedText: (text) => isRecordedText(text, cursor, expected),
  })
}

/**
 * Resolves to whether `frame` is the expected screen with a message that may disappear again: one that `cassette` has
 * accepted or, with `includesNewMessages`, any.
 */
export async function showsTransientMessage(
  frame: Frame,
  expected: Expectation,
  cassette: Cassette,
  includesNewMessages = false,
): Promise<boolean> {
  const acceptedKeys = listAcceptedMessages(cassette).map(getMessageKey)
  if (!includesNewMessages && acceptedKeys.length === 0) return false
  const message = await findUnexpectedMessage({
    history: [{ frame, durationMs: 0 }],
    expected,
    minDurationMs: 0,
    expectsTransientState: false,
    isRecordedText: async () => false,
  })
  return (
    message?.texts.every((text) => includesNewMessages || acceptedKeys.includes(getMessageKey(text))) ?? false
  )
}

/** Selects the evidence of a failed `wait`. With `updatesScreens`, it also collects what a new cassette needs. */
export async function analyzeFailedWait(
  wait: FinishedWait,
  updatesScreens: boolean | undefined,
): Promise<{ closestFrame?: Frame; state?: TransientState }> {
  const { expected, waitResult, previousFrame } = wait
  if (waitResult.outcome !== 'screen-changed' && waitResult.outcome !== 'never-settled') return {}
  const closest = await findClosestFrame(waitResult.history ?? [], waitResult.frame, expected, previousFrame)
  if (!updatesScreens) return { closestFrame: closest?.frame }
  if (closest?.showsRecordedMessage) {
    const [frame, laterFrame] = [
      maskTypedSecrets(closest.frame, wait),
      maskTypedSecrets(waitResult.frame, wait),
    ]
    const expiredMessage = createExpiredMessage(frame, laterFrame, expected)
    return { closestFrame: closest.frame, state: { expiredMessage, texts: [] } }
  }
  const message = await findMessageInWait(wait)
  const texts = message ? await listStorableTexts(message, wait) : []
  return { closestFrame: closest?.frame, state: { texts: texts.filter((text) => !isErrorText(text)) } }
}

/** Returns the lines of `message` that hold no secret: those that read the same once secrets are masked. */
export async function listStorableTexts(
  { frame, texts }: UnexpectedMessage,
  wait: FinishedWait,
): Promise<string[]> {
  const masked = await wait.desktop.maskDrawnSecrets(maskTypedSecrets(frame, wait))
  const { lines } = await readText(masked, { languages: wait.expected.languages })
  return texts.filter((text) => lines.some((line) => line.text === text))
}
