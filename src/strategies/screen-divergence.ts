import type { CassetteData } from '../cassette/schema.ts'
import type { ScreenDivergence } from '../core/divergence.ts'
import type { Frame } from '../core/frame.ts'
import { clusterRects, getArea, type Rect } from '../core/geometry.ts'
import type { ReferenceFrame } from '../core/reference-frame.ts'
import { describeApp, hasCrashed, type LaunchedApp } from '../executor/launched-app.ts'
import type { LiveDesktop } from '../executor/live-desktop.ts'
import { findDifference, findFieldsWithoutBullets, type Expectation } from '../vision/compare.ts'
import { diagnosePixels } from '../vision/diagnose.ts'
import { maskSecretFields } from '../vision/masks/secret-masker.ts'
import { widenToText } from '../vision/masks/widen.ts'
import type { UnexpectedMessage } from '../vision/text/unexpected-message.ts'
import { maskVariableText } from '../vision/text/variable-text.ts'
import type { ScreenWaitResult } from '../vision/wait.ts'
import { DivergenceSignal } from './strategy.ts'

/** The limits within which a difference may be volatile, such as a clock, and is suggested for `desktop.ignore`. */
const IGNORABLE = { areas: 6, height: 48, pixels: 40_000 }

/** A failed comparison of the live screen with `reference`. */
export interface Mismatch {
  desktop: LiveDesktop
  location: DivergenceSignal['position']
  reference: ReferenceFrame
  expected: Expectation
  waitResult: ScreenWaitResult
  /** An earlier frame of the wait that is the evidence in place of the last one. */
  closestFrame?: Frame
  message?: UnexpectedMessage
  /** The screen before the last input. */
  previousFrame?: Frame | undefined
}

/** Returns the first app that has exited with a status that the recording does not have. */
export function findUnexpectedExit(
  desktop: LiveDesktop,
  { exits = [] }: CassetteData,
): LaunchedApp | undefined {
  return desktop.apps.find(
    ({ exit }, index) => exit && !exits.some(({ app, code }) => app === index && code === exit.code),
  )
}

/** Masks the secrets that were typed. `collectFailureDetails` masks those that the app draws elsewhere. */
export function maskTypedSecrets(
  frame: Frame,
  { desktop, reference }: Pick<Mismatch, 'desktop' | 'reference'>,
): Frame {
  const typedFields = reference.fields?.filter(({ characterWidth }) => !characterWidth)
  return maskSecretFields(desktop.masker.maskFrame(frame), typedFields)
}

export async function createScreenDivergence(mismatch: Mismatch): Promise<DivergenceSignal> {
  const { desktop, location, waitResult, closestFrame, message } = mismatch
  const app = findUnexpectedExit(desktop, location.cassette.data) ?? desktop.apps.find(hasCrashed)
  const frame = message?.frame ?? closestFrame ?? waitResult.frame
  const actual = maskTypedSecrets(frame, mismatch)
  const laterFrame = closestFrame && maskTypedSecrets(waitResult.frame, mismatch)
  const expected = await maskVariableText(frame, mismatch.expected)
  const { pixels, areas } = findDifference(frame, expected)
  const lacksBullets = findFieldsWithoutBullets(frame, expected).length > 0
  const outcome = waitResult.outcome === 'matched' ? 'screen-changed' : waitResult.outcome
  const difference: ScreenDivergence = {
    kind: app && !message ? 'app-exited' : outcome,
    pixels,
    areas,
    lacksBullets: lacksBullets || undefined,
    ignorable: lacksBullets ? [] : suggestIgnoreAreas(areas, [actual, expected.frame]),
    diagnosis: diagnosePixels(frame, expected, mismatch.previousFrame),
    waited: Math.round(waitResult.waited),
    captures: waitResult.captures,
    stillAfter: Math.round(waitResult.stillAfter),
    exit: app && describeApp(app),
    isCrash: app && hasCrashed(app),
    isEarlierFrame: closestFrame && true,
    unexpectedMessage: message && { durationMs: Math.round(message.durationMs) },
  }
  return new DivergenceSignal(difference, location, { actual, expected, laterFrame })
}

function suggestIgnoreAreas(areas: Rect[], frames: Frame[]): Rect[] {
  if (areas.length > 2 * IGNORABLE.areas || areas.some(({ height }) => height > IGNORABLE.height)) return []
  const fields = clusterRects(
    areas.flatMap((rect) => frames.map((frame) => widenToText(frame, rect))),
    0,
  )
  const pixels = fields.reduce((sum, rect) => sum + getArea(rect), 0)
  return fields.length <= IGNORABLE.areas && pixels <= IGNORABLE.pixels ? fields : []
}
