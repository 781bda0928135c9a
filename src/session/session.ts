import { getHostCassetteDirectory, toRelativePath } from '../cassette/paths.ts'
import type { EntryOf } from '../cassette/schema.ts'
import type { Call } from '../core/call.ts'
import { resolveClock } from '../core/clock.ts'
import { waitOrTimeout } from '../core/deadline.ts'
import type { Frame } from '../core/frame.ts'
import type { Size } from '../core/geometry.ts'
import { isWritingMode, type Mode } from '../core/mode.ts'
import { getRealDate, now } from '../core/time.ts'
import type { Trace } from '../core/trace.ts'
import type { Identity, RunContext, SessionHost, SessionMonitor } from './host.ts'
import { ActionLogger } from './action-logger.ts'
import { openMachine } from './machines.ts'
import { Budget } from '../anthropic/budget.ts'
import { withDefaults, type Settings } from './options.ts'
import { getOutputPaths, removeEvidence } from './output.ts'
import { LiveDesktop } from '../executor/live-desktop.ts'
import { tryReadCassette } from '../strategies/create-strategy.ts'
import { isHandover, type Handover } from '../strategies/handover.ts'
import type {
  ScreenCheck,
  CompletionRequest,
  Step,
  StepResult,
  CassetteStrategy,
} from '../strategies/strategy.ts'
import type { PendingRecording } from '../strategies/verify.ts'
import { AttemptCloser } from './attempt-closer.ts'
import { collectFailureDetails } from './failure-details.ts'
import { SessionCalibration } from './session-calibration.ts'
import { createSessionStrategy } from './session-strategy.ts'
import { skipMismatchedScreen } from './soft-screen-check.ts'
import { FailureTracker } from './failure-tracker.ts'
import type { IgnoreTarget } from '../core/text-rule.ts'

const CAPTURE_TIMEOUT_MS = 1000

/** One attempt at one test. All fixtures use it, so they share one strategy and one failure state. */
export class Session {
  readonly host: SessionHost
  readonly context: RunContext
  readonly identity: Identity
  readonly settings: Settings
  /** A repeat never writes: it replays what the first run of the test recorded. */
  readonly mode: Mode
  /** Whether recorded frames replace the live desktop. */
  readonly recorded: boolean
  readonly signal: AbortSignal
  readonly logger: ActionLogger
  readonly budget: Budget
  readonly strategy: CassetteStrategy
  /** The stored cassette's directory. */
  readonly directory: string
  /** The previous attempt's pending recording, if this attempt verifies it. */
  readonly recordingToVerify: PendingRecording | undefined
  /** Set if this attempt is a trial of a calibration. */
  readonly calibration: SessionCalibration | undefined
  readonly startDate = getRealDate()
  readonly failures: FailureTracker
  desktop: LiveDesktop | undefined
  drift: Trace['drift']
  readonly #closer = new AttemptCloser(this)
  readonly #monitor: SessionMonitor | undefined
  #closing: Promise<void> | undefined
  #recordedScreenSize: Size | undefined
  #pendingCheckCount = 0

  constructor(host: SessionHost, createMonitor?: (session: Session) => SessionMonitor) {
    const { context, identity, options, signal } = host
    const { last } = host.attempts
    const isRepeat = host.repeatIndex > 0
    this.host = host
    this.context = context
    this.identity = identity
    this.settings = withDefaults(context.options, options)
    const isReplay = context.mode === 'calibrate' || (isRepeat && isWritingMode(context.mode))
    this.mode = isReplay ? 'replay' : context.mode
    this.recorded =
      context.mode === 'drift' || (context.mode === 'replay' && this.settings.desktop === 'recorded')
    this.signal = AbortSignal.any([signal, this.#closer.signal])
    this.directory =
      this.settings.desktop === 'host' ? getHostCassetteDirectory(identity.directory) : identity.directory
    this.calibration = SessionCalibration.open(host, this.settings, this.directory)
    this.recordingToVerify = this.calibration?.pending ?? (isRepeat ? last?.pending : undefined)
    const { root, ownerPid } = context
    if (!last || last.isInconclusive) removeEvidence(root, identity.key)
    const getCassettePath = () => toRelativePath(root, this.strategy.directory ?? this.directory)
    this.logger = new ActionLogger({ root, mode: this.mode, identity, getCassettePath })
    this.budget = new Budget(getOutputPaths(root).ledger(ownerPid), last?.spent.cost ?? 0)
    this.failures = new FailureTracker(this.signal, (error, index) =>
      collectFailureDetails(this, error, index),
    )
    this.strategy = createSessionStrategy(this)
    this.#monitor = createMonitor?.(this)
    // After a timeout in a fixture's set-up, Vitest runs no teardown.
    // The listener is removed when the attempt ends, since the host's signal would retain this session.
    signal.addEventListener('abort', () => void this.close().catch(() => {}), { signal: this.#closer.signal })
  }

  /** Whether the host has failed, skipped or aborted the test. */
  get stopped(): boolean {
    return this.host.hasStopped() || this.signal.aborted
  }

  get hasPendingCheck(): boolean {
    return this.#pendingCheckCount > 0
  }

  async openDesktop(): Promise<void> {
    if (this.recorded) return
    const { desktop, screen } = this.settings
    const { cassette } = await this.strategy.getState()
    const machine = await openMachine(desktop, {
      root: this.context.projectRoot,
      key: this.identity.key,
      screen,
      signal: this.signal,
      environment: cassette?.data.desktop.environment,
      clock: resolveClock(this.settings.clock, cassette?.data.desktop.clock, this.startDate),
      clockTrial: this.calibration?.clockTrial,
      allowUnconfined: this.settings.unconfined,
    })
    this.desktop = new LiveDesktop(machine, this.signal, {
      projectRoot: this.context.projectRoot,
      languages: this.settings.languages,
      hiddenTooltips: cassette?.data.hiddenTooltips,
      beforeAppClose: async () => {
        if (!this.failures.busy) await this.#closer.runFinalCheck()
      },
    })
    for (const target of [this.context.options.ignore, this.host.options?.ignore].flatMap(
      (list) => list ?? [],
    ))
      this.ignore({ ...target })
    if (this.signal.aborted) await this.desktop.close()
    await this.#monitor?.opened(machine)
  }

  /** Excludes `target` from comparisons until the returned function is called. */
  ignore(target: IgnoreTarget): () => void {
    const disposers = [
      this.desktop?.ignore(target),
      'text' in target ? undefined : this.logger.trackIgnore(target),
    ]
    return () => disposers.forEach((dispose) => dispose?.())
  }

  /** The size of the live screen or, without one, of the recorded screen. */
  getScreenSize(): Size {
    if (this.desktop) return this.desktop.machine.driver.size
    return (this.#recordedScreenSize ??=
      tryReadCassette(this.directory)?.data.desktop ?? this.settings.screen)
  }

  /** Registers `cleanup` to run at the end of the test, before the strategy closes. Its error fails the test. */
  onClose(cleanup: () => unknown): void {
    this.#closer.addCleanup(cleanup)
  }

  async requestCompletion(request: CompletionRequest): Promise<EntryOf<'completion'> | Handover> {
    const entry = await this.strategy.requestCompletion(request)
    if (!isHandover(entry)) this.logger.logCompletion(entry)
    return entry
  }

  async runStep(step: Step): Promise<StepResult | Handover> {
    this.signal.throwIfAborted()
    await this.#monitor?.beforeStep(this.logger.stepCount + 1, step.call)
    let start = now()
    // The time that a person takes to approve is excluded from the step's duration.
    const approve = async (call: Call): Promise<void> => {
      const approvalStart = now()
      await step.approve?.(call).finally(() => (start += now() - approvalStart))
    }
    const promise = this.strategy.runStep(step.approve ? { ...step, approve } : step)
    const stepResult = await this.#logOnFailure(step.call, () => start, promise)
    if (isHandover(stepResult)) return stepResult
    if (step.kind === 'tool') this.desktop?.finalCheck.noteInput()
    this.logger.logStep(stepResult, start)
    return stepResult
  }

  /** With `isSoft`, a replay continues after a pixel mismatch. A verification or a calibration trial does not. */
  async checkScreen(check: ScreenCheck, isSoft = false): Promise<Frame | undefined | Handover> {
    const start = now()
    this.#pendingCheckCount++
    const frame = await this.#logOnFailure(
      check,
      () => start,
      this.strategy.checkScreen(check),
      isSoft && !this.recordingToVerify && !this.calibration,
    ).finally(() => this.#pendingCheckCount--)
    if (!isHandover(frame)) this.logger.logCheck(check, frame, start)
    return frame
  }

  /** Captures the screen with secrets masked. Resolves to undefined if there is no desktop or the capture fails. */
  async captureScreen(): Promise<Frame | undefined> {
    const { desktop } = this
    if (!desktop) return undefined
    const capture = desktop.screen.capture().catch(() => undefined)
    const frame = await waitOrTimeout('a capture of the screen', CAPTURE_TIMEOUT_MS, capture)
    return frame && desktop.maskDrawnSecrets(frame).catch(() => undefined)
  }

  /** Ends the attempt. Rejects if the test has to fail and has not. */
  close(): Promise<void> {
    return (this.#closing ??= this.#closer.close(this.#monitor))
  }

  async #logOnFailure<Result>(
    operation: Call | ScreenCheck,
    getStart: () => number,
    promise: Promise<Result>,
    isSoft = false,
  ): Promise<Result> {
    try {
      return await promise
    } catch (thrown) {
      const { error, evidence } = await (isSoft && skipMismatchedScreen(this.strategy, thrown)
        ? this.failures.recordSoftFailure(thrown)
        : this.failures.recordFatalFailure(thrown))
      this.logger.logFailure(operation, error, getStart(), evidence)
      throw error
    }
  }
}
