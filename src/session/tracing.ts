import type { Cassette } from '../cassette/cassette.ts'
import { toRelativePath } from '../cassette/paths.ts'
import type { Frame } from '../core/frame.ts'
import { computeHash } from '../core/hash.ts'
import { toWebp } from '../core/image.ts'
import { redact } from '../core/secret.ts'
import type { Trace } from '../core/trace.ts'
import { sumSpend } from '../core/usage.ts'
import type { LiveDesktop } from '../executor/live-desktop.ts'
import { describeExit } from '../executor/process/managed-process.ts'
import { tryReadCassette } from '../strategies/create-strategy.ts'
import type { CassetteState, CassetteStrategy } from '../strategies/strategy.ts'
import { requiresVerification, type PendingRecording } from '../strategies/verify.ts'
import type { ActionLogger } from './action-logger.ts'
import type { Failure } from './failure-details.ts'
import type { SessionHost } from './host.ts'
import { getMachineWarning } from './machines.ts'
import type { SessionCalibration } from './session-calibration.ts'

/** The limit on one test's images. A browser can load a report of a few hundred megabytes at most. */
const MAX_IMAGE_BYTES = 48 * 2 ** 20

/** The state of one attempt from which its trace is built. */
export interface TraceSource {
  readonly host: Pick<
    SessionHost,
    'context' | 'identity' | 'attempts' | 'repeatIndex' | 'publishResult' | 'signal'
  >
  readonly settings: { verify: boolean }
  readonly directory: string
  readonly recorded: boolean
  readonly recordingToVerify: PendingRecording | undefined
  readonly calibration: SessionCalibration | undefined
  readonly startDate: Date
  readonly desktop: LiveDesktop | undefined
  readonly drift: Trace['drift']
  readonly logger: Pick<ActionLogger, 'spent' | 'durations' | 'ignored'>
  readonly strategy: Pick<CassetteStrategy, 'getState'>
  readonly failures: { failure: Failure | undefined }
}

/** Sends the host the trace of an attempt that has ended and, if it passed, its pending recording. */
export async function publishTrace(
  source: TraceSource,
  screen: Frame | undefined,
  passed: boolean,
): Promise<void> {
  const { host, desktop, directory, settings, calibration } = source
  const { key } = host.identity
  const apps = desktop?.apps ?? []
  // After a timeout or a cancellation, the failure stands.
  if (!host.signal.aborted)
    await calibration?.finishTrial({ passed, divergence: source.failures.failure?.divergence, apps })
  const state = await getCassetteState(source)
  const trace = await buildTrace(source, screen, state)
  const { cassette, changed } = state
  const newRecording =
    passed && changed && cassette ? { key, from: cassette.folder, to: directory } : undefined
  const pending = calibration?.pending ?? source.recordingToVerify ?? newRecording
  const needsVerification = calibration
    ? calibration.outcome !== 'passed'
    : newRecording !== undefined && requiresVerification(settings.verify, desktop?.machine.info)
  const isInconclusive = calibration !== undefined && !calibration.outcome && !host.signal.aborted
  const timing = newRecording
    ? { startTime: source.startDate.getTime(), launchMs: Math.max(0, ...apps.map(({ took }) => took)) }
    : host.attempts.last?.timing
  host.attempts.last = {
    repeat: host.repeatIndex,
    spent: trace.spent,
    pending,
    needsVerification,
    isInconclusive,
    calibration: isInconclusive ? calibration : undefined,
    calibrationSummary: trace.calibration,
    timing,
  }
  const warning = desktop && (await getMachineWarning(desktop.machine))
  await host.publishResult({
    testKey: key,
    passed,
    evidence: source.failures.failure?.evidence,
    trace,
    pending: passed && !(calibration && needsVerification) ? pending : undefined,
    warning,
  })
}

/**
 * Builds the trace of the attempt so far. `screen` becomes its `actual` image. The other images are the cassette's
 * files, so they are not encoded again.
 */
export async function buildTrace(source: TraceSource, screen?: Frame, state?: CassetteState): Promise<Trace> {
  const { host, logger, desktop, directory } = source
  const { cassette, changed: isNew } = state ?? (await getCassetteState(source))
  const changed = isNew || (source.calibration?.pending ?? source.recordingToVerify) !== undefined
  const previous = changed ? tryReadCassette(directory) : undefined
  const images = encodeImages([cassette, previous])
  const actual = screen && (await toWebp(screen))
  if (actual) images[computeHash(actual)] = actual.toString('base64')
  // The total includes earlier attempts, such as the one whose recording this attempt verifies.
  const spends = [logger.spent, ...(host.attempts.last ? [host.attempts.last.spent] : [])]
  return {
    mode: host.context.mode,
    desktop: source.recorded ? 'recorded' : (desktop?.machine.info.kind ?? 'none'),
    cassette: toRelativePath(host.context.root, directory),
    recording: cassette?.recording(),
    previous: previous?.recording(),
    changed,
    durations: logger.durations,
    ignored: logger.ignored,
    divergence: source.failures.failure?.divergence,
    calibration: source.calibration?.summary ?? host.attempts.last?.calibrationSummary,
    drift: source.drift,
    actual: actual && computeHash(actual),
    apps: (desktop?.apps ?? []).map(({ command, app, exit }) => ({
      command: redact(command),
      output: redact(app.output),
      exit: exit && describeExit(exit),
    })),
    spent: { ...sumSpend(spends), requests: spends.reduce((sum, { requests }) => sum + requests, 0) },
    images,
  }
}

/** Ignores a write error, which has already failed the test. */
function getCassetteState({ strategy }: TraceSource): Promise<CassetteState> {
  return strategy.getState().catch(() => ({ changed: false }))
}

/** Returns the cassettes' images in Base64, by name, up to `MAX_IMAGE_BYTES`. */
function encodeImages(cassettes: (Cassette | undefined)[]): Record<string, string> {
  const images: Record<string, string> = {}
  let byteCount = 0
  for (const cassette of cassettes) {
    for (const name of cassette?.imageNames() ?? []) {
      const image = name in images || byteCount > MAX_IMAGE_BYTES ? undefined : tryReadImage(cassette, name)
      if (!image) continue
      images[name] = image.toString('base64')
      byteCount += image.length
    }
  }
  return images
}

/** Replay reports a corrupt image, so the trace only omits it. */
function tryReadImage(cassette: Cassette | undefined, name: string): Buffer | undefined {
  try {
    return cassette?.image(name)
  } catch {
    return undefined
  }
}
