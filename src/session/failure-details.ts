import { toRelativePath } from '../cassette/paths.ts'
import { waitOrTimeout } from '../core/deadline.ts'
import type { Difference, Divergence } from '../core/divergence.ts'
import type { Frame } from '../core/frame.ts'
import { mapStrings } from '../core/json.ts'
import { redact } from '../core/secret.ts'
import { getOutputTail } from '../executor/launched-app.ts'
import type { LiveDesktop } from '../executor/live-desktop.ts'
import { formatDivergence } from '../reporters/divergence-message.ts'
import { DivergenceSignal } from '../strategies/strategy.ts'
import type { PendingRecording } from '../strategies/verify.ts'
import { maskSecretFields } from '../vision/masks/secret-masker.ts'
import { describeEnvironmentChanges, ReplayDivergenceError, writeEvidence } from './failure.ts'
import type { Identity } from './host.ts'
import { explainInText } from './text-explanation.ts'

const EVIDENCE_TIMEOUT_MS = 30_000

export interface Failure {
  error: unknown
  divergence?: Divergence
  /** The screen at the time of the failure. */
  screen?: Frame
  /** The path of the PNG file of `screen`, relative to the run's root. */
  evidence?: string
}

export interface FailureSource {
  readonly context: { root: string }
  readonly identity: Identity
  readonly logger: { stepCount: number }
  readonly desktop: Pick<LiveDesktop, 'apps' | 'machine' | 'maskDrawnSecrets'> | undefined
  readonly recordingToVerify: PendingRecording | undefined
  readonly calibration: { trialCount: number } | undefined
  captureScreen(): Promise<Frame | undefined>
}

/** Writes the evidence images for `error`, and converts a `DivergenceSignal` to a `ReplayDivergenceError`. */
export async function collectFailureDetails(
  source: FailureSource,
  error: unknown,
  failureIndex: number,
): Promise<Failure> {
  const signal = error instanceof DivergenceSignal ? error : undefined
  const screen = await (signal?.evidence ? maskEvidence(source, signal.evidence) : source.captureScreen())
  // Several `expect.soft` checks can fail at one step number.
  const suffix = failureIndex > 0 ? `-failure-${failureIndex + 1}` : ''
  const name = `${source.identity.key}/step-${source.logger.stepCount + 1}${suffix}`
  const evidence =
    screen &&
    (await waitOrTimeout(
      'the evidence images to be written',
      EVIDENCE_TIMEOUT_MS,
      writeEvidence(source.context.root, name, screen, signal?.evidence?.expected),
    ))
  if (!signal) return { error, screen, evidence }
  const difference = await addTextExplanation(source, signal, screen)
  return { screen, evidence, ...describeDivergence(source, difference, signal.position, evidence) }
}

/** `actual` is the evidence frame with all secrets masked, so no quoted text holds one. */
async function addTextExplanation(
  source: FailureSource,
  { difference, evidence }: DivergenceSignal,
  actual: Frame | undefined,
): Promise<Difference> {
  if (!actual || !evidence || !('pixels' in difference) || difference.kind === 'app-exited') return difference
  const { expected } = evidence
  const laterFrame =
    evidence.laterFrame && (await maskEvidence(source, { actual: evidence.laterFrame, expected }))
  const isVerifying = source.recordingToVerify !== undefined
  return {
    ...difference,
    ...(await explainInText(difference, { actual, laterFrame, expected }, isVerifying)),
  }
}

/** Masks the recorded covers last, since the rest of a longer secret could not be recognized beside one. */
async function maskEvidence(
  { desktop }: FailureSource,
  { actual, expected }: NonNullable<DivergenceSignal['evidence']>,
): Promise<Frame | undefined> {
  const masked = await desktop?.maskDrawnSecrets(actual).catch(() => undefined)
  return masked && maskSecretFields(masked, expected.drawnSecrets?.covers)
}

function describeDivergence(
  { desktop, identity, context, recordingToVerify, calibration }: FailureSource,
  difference: Difference,
  { cassette, at, completion }: DivergenceSignal['position'],
  evidence: string | undefined,
): Failure {
  const environment = describeEnvironmentChanges(cassette.data.desktop, desktop?.machine.info)
  const divergence = mapStrings({ ...difference, at, completion, environment }, redact)
  const exitedApp = desktop?.apps.findLast(({ exit }) => exit)
  const message = formatDivergence(divergence, {
    test: identity,
    cassette: toRelativePath(context.root, cassette.folder),
    timeline: cassette.timeline(),
    evidence,
    output: exitedApp && getOutputTail(exitedApp),
    isPending: recordingToVerify !== undefined,
    calibrationReplayCount: calibration?.trialCount,
  })
  return { divergence, error: new ReplayDivergenceError(redact(message), divergence) }
}
