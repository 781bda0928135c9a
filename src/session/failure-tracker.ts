import { CuaError } from '../core/errors.ts'
import type { Failure } from './failure-details.ts'
import { setCallSiteStack, TextMatchError, VerdictError } from './failure.ts'

/** Keeps the first failure of one attempt. It fails the test even if it is caught. A fatal one rejects all later calls. */
export class FailureTracker {
  failure: Failure | undefined
  readonly #signal: AbortSignal
  readonly #softErrors = new Set<unknown>()
  readonly #collectDetails: (error: unknown, failureIndex: number) => Promise<Failure>
  #isBusy = false
  #fatalFailure: Promise<Failure> | undefined
  #detailsCollected: Promise<unknown> | undefined

  constructor(
    signal: AbortSignal,
    collectDetails: (error: unknown, failureIndex: number) => Promise<Failure>,
  ) {
    this.#signal = signal
    this.#collectDetails = collectDetails
  }

  /** Whether a call to `guard` is in progress. */
  get busy(): boolean {
    return this.#isBusy
  }

  /** Runs one of the test's calls. Any error but a `VerdictError` or a `TextMatchError` becomes the failure. */
  async guard<Result>(operation: () => Promise<Result>): Promise<Result> {
    const callSite = new Error('call site')
    if (this.#fatalFailure) throw (await this.#fatalFailure).error
    this.#signal.throwIfAborted()
    const isOverlapping = this.#isBusy
    this.#isBusy = true
    try {
      if (isOverlapping)
        throw new CuaError(
          'A desktop or agent call started while the previous call was still running. Is an `await` missing?',
        )
      return await operation()
    } catch (thrown) {
      const error =
        thrown instanceof VerdictError || thrown instanceof TextMatchError ? thrown : await this.fail(thrown)
      if (error instanceof CuaError) setCallSiteStack(error, callSite)
      throw error
    } finally {
      this.#isBusy = isOverlapping && this.#isBusy
    }
  }

  /** Records `thrown` as the fatal failure, unless there is one already. Resolves to the error to show to the user. */
  async fail(thrown: unknown): Promise<unknown> {
    if (this.#softErrors.has(thrown)) return thrown
    return (await this.recordFatalFailure(thrown)).error
  }

  recordFatalFailure(thrown: unknown): Promise<Failure> {
    return (this.#fatalFailure ??= this.#recordFailure(thrown))
  }

  /** Records a failure of `expect.soft`, which fails the test but does not reject later calls. */
  async recordSoftFailure(thrown: unknown): Promise<Failure> {
    const failure = await this.#recordFailure(thrown)
    this.#softErrors.add(failure.error)
    return failure
  }

  #recordFailure(thrown: unknown): Promise<Failure> {
    const failure: Failure = { error: thrown }
    this.failure ??= failure
    const completeFailure = this.#collectDetails(thrown, this.#softErrors.size).then((details) =>
      Object.assign(failure, details),
    )
    this.#detailsCollected ??= completeFailure
    return completeFailure
  }

  /** Resolves once `failure`, if there is one, is complete. Until then its `error` may be a `DivergenceSignal`. */
  async waitForEvidence(): Promise<void> {
    await this.#detailsCollected?.catch(() => {})
  }
}
