import { Deadline, TimeoutError } from '../core/deadline.ts'

/** The phases that end an attempt, in order. Vitest applies no timeout to fixture teardown. */
const TEARDOWN_PHASES = {
  cleanup: { subject: "the test's tools, API proxy and own agent to close", timeoutMs: 30_000 },
  finalCheck: { subject: 'the final check of the screen and the app', timeoutMs: 30_000 },
  cassette: { subject: 'the cassette to be checked and written', timeoutMs: 60_000 },
  trace: { subject: 'the trace to be encoded and sent to the reporter', timeoutMs: 30_000 },
  monitor: { subject: 'the live page feed and the VNC server to close', timeoutMs: 15_000 },
  desktop: { subject: "the desktop's processes to exit and its directory to be removed", timeoutMs: 30_000 },
}

export type TeardownPhase = keyof typeof TEARDOWN_PHASES

/** Runs the teardown phases of one attempt, each under its own deadline. */
export class Teardown {
  /** Includes every phase's timeout, so that one is reported even if the test has failed already. */
  readonly #errors = new Set<unknown>()

  readonly addError = (error: unknown): void => void this.#errors.add(error)

  /** Throws the collected error, or an `AggregateError` of several. */
  throwErrors(): void {
    const errors = [...this.#errors]
    if (errors.length > 1) throw new AggregateError(errors, `The attempt ended with ${errors.length} errors.`)
    if (errors.length === 1) throw errors[0]
  }

  /**
   * Settles like `work`, or rejects with a `TimeoutError` that names the phase. `getExtensionMs` is called once, on
   * expiry, and returns how much longer a wait that has a timeout of its own may need.
   */
  async runPhase(phase: TeardownPhase, work: () => unknown, getExtensionMs?: () => number): Promise<void> {
    const { subject, timeoutMs } = TEARDOWN_PHASES[phase]
    using deadline = new Deadline(`${subject} (teardown phase "${phase}")`, timeoutMs)
    const finished = Promise.try(work).then(() => true)
    if (await deadline.waitOrTimeout(finished)) return
    const extensionMs = getExtensionMs?.()
    if (extensionMs) {
      deadline.log(`extended by ${extensionMs} ms`)
      deadline.reset(extensionMs)
      if (await deadline.waitOrTimeout(finished)) return
    }
    const { message } = deadline.createTimeoutError()
    const error = new TimeoutError(`${message}\nRun with NODE_DEBUG=vitest-cua to print each wait.`)
    this.addError(error)
    throw error
  }
}
