import { existsSync, writeFileSync } from 'node:fs'
import path from 'node:path'
import { hasCassette, readCassette } from '../cassette/cassette.ts'
import { PendingStore } from '../cassette/store.ts'
import type { Divergence } from '../core/divergence.ts'
import type { Mode } from '../core/mode.ts'
import type { CalibrationSummary } from '../core/trace.ts'
import { findLibfaketime } from '../executor/environment/clock.ts'
import { hasCrashed, type LaunchedApp } from '../executor/launched-app.ts'
import { Calibration } from '../strategies/calibration/calibration.ts'
import type { Mismatch } from '../strategies/calibration/trial.ts'
import type { CassetteStrategy, StrategyContext } from '../strategies/strategy.ts'
import type { PendingRecording } from '../strategies/verify.ts'
import type { Settings } from './options.ts'
import { getOutputPaths } from './output.ts'

/** Marks a pending recording whose test passed, unlike one that is only kept for its billed completions. */
const COMPLETE_MARKER = 'complete'
/** Some apps hang under libfaketime, so a trial that sets the clock waits this long for a window. */
const WINDOW_TIMEOUT = { launchFactor: 3, extraMs: 8000, unmeasuredMs: 20_000 }

/** The part of `SessionHost` that calibration uses. */
interface CalibrationHost {
  readonly context: { mode: Mode; root: string; ownerPid: number }
  readonly identity: { key: string }
  readonly repeatIndex: number
  readonly attempts: { last?: CalibrationProgress }
}

/** What an attempt passes to the next one for calibration. */
export interface CalibrationProgress {
  pending?: PendingRecording
  /** Whether the host must repeat the test, because calibration has not passed yet. */
  needsVerification: boolean
  /** Set if the attempt was a trial after which calibration continues. The host must then discard its failure. */
  isInconclusive?: boolean
  /** Set only while trials remain, since it retains frames. */
  calibration?: SessionCalibration
  calibrationSummary?: CalibrationSummary
  /** When the attempt that recorded began, in ms since the epoch, and how long its slowest launch took. */
  timing?: { startTime: number; launchMs: number }
}

export interface TrialOutcome {
  passed: boolean
  divergence: Divergence | undefined
  apps: readonly LaunchedApp[]
}

/** A calibration and the storage of its cassette. */
export class SessionCalibration {
  /** Set once the calibration has passed. */
  summary: CalibrationSummary | undefined
  /** The recording that is promoted if the calibration passes. A stored cassette gets one only by changing. */
  pending: PendingRecording | undefined
  readonly #calibration: Calibration
  readonly #host: CalibrationHost
  readonly #directory: string
  readonly #launchMs: number | undefined

  /** Continues or starts the calibration that this attempt belongs to, if any. `directory` is the stored cassette's. */
  static open(host: CalibrationHost, settings: Settings, directory: string): SessionCalibration | undefined {
    const { last } = host.attempts
    if (last?.isInconclusive) return last.calibration
    if (host.context.mode !== 'calibrate') {
      const pending = host.repeatIndex > 0 && last?.needsVerification ? last.pending : undefined
      return pending && new SessionCalibration(host, settings, directory, pending)
    }
    const isRepeatable =
      settings.verify && (settings.desktop === 'private' || settings.desktop === 'recorded')
    if (!isRepeatable || (last && !last.needsVerification)) return undefined
    const from = createPendingStore(host).findLatest()
    const isComplete = from !== undefined && existsSync(path.join(from, COMPLETE_MARKER))
    const pending = isComplete ? { key: host.identity.key, from, to: directory } : undefined
    return pending || hasCassette(directory)
      ? new SessionCalibration(host, settings, directory, pending)
      : undefined
  }

  private constructor(
    host: CalibrationHost,
    settings: Settings,
    directory: string,
    pending?: PendingRecording,
  ) {
    const cassette = readCassette(pending?.from ?? directory)
    const { desktop, recordedAt } = cassette.data
    const isThorough = host.context.mode === 'calibrate'
    const recording = isThorough ? undefined : host.attempts.last?.timing
    const isClockFixed =
      settings.clock !== undefined || desktop.clock !== undefined || desktop.kind === 'none'
    this.#calibration = new Calibration(cassette, {
      recordedTime: desktop.clock
        ? Date.parse(desktop.clock.now)
        : (recording?.startTime ?? Date.parse(recordedAt)),
      clockControl: isClockFixed ? 'fixed' : findLibfaketime() ? 'available' : 'unavailable',
      isThorough,
    })
    this.pending = pending
    this.#host = host
    this.#directory = directory
    this.#launchMs = recording?.launchMs
    if (pending) writeFileSync(path.join(pending.from, COMPLETE_MARKER), '')
  }

  get outcome(): Calibration['outcome'] {
    return this.#calibration.outcome
  }

  get trialCount(): number {
    return this.#calibration.trialCount
  }

  startTrial(context: StrategyContext): CassetteStrategy {
    if (this.trialCount > 1) context.printNotice(`calibrating, replay ${this.trialCount}`)
    return this.#calibration.startTrial(context)
  }

  /** The machine options for a trial in which calibration, and not the test, sets the clock. */
  get clockTrial(): { isProbe: boolean; windowTimeoutMs: number } | undefined {
    const { clock } = this.#calibration.trial
    const { launchFactor, extraMs, unmeasuredMs } = WINDOW_TIMEOUT
    const windowTimeoutMs =
      this.#launchMs === undefined ? unmeasuredMs : this.#launchMs * launchFactor + extraMs
    return clock === 'unchanged' ? undefined : { isProbe: clock !== 'pinned', windowTimeoutMs }
  }

  /** Ends the current trial. After the last one, it writes what was learned to the pending recording. */
  async finishTrial(outcome: TrialOutcome): Promise<void> {
    const calibration = this.#calibration
    await calibration.finishTrial(outcome.passed ? undefined : getMismatchCause(outcome))
    if (calibration.outcome !== 'passed') return
    this.summary = calibration.getSummary()
    if (this.summary.learned.length === 0) return
    const { identity, context } = this.#host
    const from = this.pending?.from ?? createPendingStore(this.#host).allocateDirectory(context.ownerPid)
    calibration.getCalibratedCassette().save(from)
    this.pending = { key: identity.key, from, to: this.#directory }
  }
}

function createPendingStore({ context, identity }: CalibrationHost): PendingStore {
  return new PendingStore(getOutputPaths(context.root).directory, identity.key)
}

function getMismatchCause({ divergence, apps }: TrialOutcome): Mismatch['cause'] {
  if (apps.some(hasCrashed)) return 'fatal'
  if (!divergence) return apps.length === 0 ? 'fatal' : 'error'
  if (divergence.kind === 'tool-output-changed' || divergence.kind === 'app-exited') return 'error'
  if (!('pixels' in divergence)) return 'fatal'
  return divergence.unexpectedMessage ? 'error' : 'screen'
}
