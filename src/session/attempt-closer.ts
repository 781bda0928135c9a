import { CuaError } from '../core/errors.ts'
import type { Frame } from '../core/frame.ts'
import { LIMITS } from '../core/limits.ts'
import { assertNoCrash } from '../executor/launched-app.ts'
import type { CassetteStrategy } from '../strategies/strategy.ts'
import type { FailureTracker } from './failure-tracker.ts'
import type { SessionMonitor } from './host.ts'
import type { Settings } from './options.ts'
import { Teardown } from './teardown.ts'
import { publishTrace, type TraceSource } from './tracing.ts'

/** An app is frozen if it answers no ping for `matchTimeoutFactor` times `matchTimeout`, and `minMs` at least. */
const PING_TIMEOUT = { matchTimeoutFactor: 3, minMs: 5000 }

export interface ClosableAttempt extends TraceSource {
  readonly settings: Pick<Settings, 'verify' | 'matchTimeout' | 'hold'>
  readonly strategy: Pick<CassetteStrategy, 'getState' | 'close'>
  readonly failures: FailureTracker
  readonly stopped: boolean
  readonly hasPendingCheck: boolean
  captureScreen(): Promise<Frame | undefined>
}

/** Ends one attempt: runs its cleanups and the final check, saves the cassette and publishes the trace. */
export class AttemptCloser {
  readonly #attempt: ClosableAttempt
  readonly #teardown = new Teardown()
  readonly #cleanups = new AsyncDisposableStack()
  readonly #endController = new AbortController()

  constructor(attempt: ClosableAttempt) {
    this.#attempt = attempt
  }

  /** Aborts once the cassette is closed. */
  get signal(): AbortSignal {
    return this.#endController.signal
  }

  /** Cleanups run in reverse order of registration. One that is added after they have started runs immediately. */
  addCleanup(cleanup: () => unknown): void {
    // A screen check waits for `matchTimeout` plus the recorded delay, which may exceed the phase's timeout.
    const getExtensionMs = () =>
      this.#attempt.hasPendingCheck ? this.#attempt.settings.matchTimeout + LIMITS.waitMs : 0
    const runCleanup = () =>
      this.#teardown.runPhase('cleanup', cleanup, getExtensionMs).catch(this.#recordFailure)
    if (this.#cleanups.disposed) void runCleanup()
    else this.#cleanups.defer(runCleanup)
  }

  /** Records an error as the attempt's failure and resolves, so that it never replaces one that the test throws. */
  async runFinalCheck(): Promise<void> {
    const { stopped, failures, settings, desktop } = this.#attempt
    if (stopped || failures.failure) return
    const pingTimeoutMs = Math.max(
      PING_TIMEOUT.minMs,
      PING_TIMEOUT.matchTimeoutFactor * settings.matchTimeout,
    )
    await desktop?.finalCheck.run(pingTimeoutMs).catch(this.#recordFailure)
  }

  /** Rejects with the attempt's failure, unless the host has already failed the test. */
  async close(monitor: Pick<SessionMonitor, 'close'> | undefined): Promise<void> {
    const [attempt, teardown] = [this.#attempt, this.#teardown]
    const { desktop, failures, settings, stopped: wasStopped } = attempt
    const hasPassed = () => !wasStopped && !failures.failure
    if (failures.busy && !wasStopped)
      await failures.fail(
        new CuaError(
          'The test ended before its last call to the desktop or the agent. Is an `await` missing?',
        ),
      )
    await this.#cleanups.disposeAsync()
    const finalCheckMs = (PING_TIMEOUT.matchTimeoutFactor + 1) * settings.matchTimeout + settings.hold
    const runFinalCheck = () => this.runFinalCheck()
    await teardown.runPhase('finalCheck', runFinalCheck, () => finalCheckMs).catch(this.#recordFailure)
    if (desktop && !wasStopped) await Promise.try(assertNoCrash, desktop.apps).catch(this.#recordFailure)
    const passed = hasPassed()
    await teardown.runPhase('cassette', () => attempt.strategy.close(passed)).catch(this.#recordFailure)
    await failures.waitForEvidence()
    const screen = failures.failure?.screen ?? (passed ? undefined : await attempt.captureScreen())
    this.#endController.abort(
      new CuaError('The test is over, and its desktop has closed. Is an `await` missing?'),
    )
    await teardown
      .runPhase('trace', () => publishTrace(attempt, screen, hasPassed()))
      .catch(teardown.addError)
    await Promise.all([
      teardown.runPhase('monitor', () => monitor?.close()).catch(teardown.addError),
      teardown.runPhase('desktop', () => desktop?.close()).catch(teardown.addError),
    ])
    if (failures.failure && !wasStopped) teardown.addError(await failures.fail(failures.failure.error))
    teardown.throwErrors()
  }

  readonly #recordFailure = async (error: unknown): Promise<void> => {
    await this.#attempt.failures.fail(error)
  }
}
