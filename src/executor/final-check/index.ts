import type { Driver, Screen } from '../../core/driver.ts'
import { CuaError } from '../../core/errors.ts'
import type { Frame } from '../../core/frame.ts'
import type { Rect } from '../../core/geometry.ts'
import { redact } from '../../core/secret.ts'
import { quoteText, formatSeconds } from '../../core/text.ts'
import { inBackground, now, sleep } from '../../core/time.ts'
import { SETTLE_MS } from '../../vision/stability/activity-tracker.ts'
import { extendExpectation, findDifference, type Expectation } from '../../vision/compare.ts'
import type { ScreenWaitResult } from '../../vision/wait.ts'
import { hasCrashed, type LaunchedApp } from '../launched-app.ts'
import { collectChangedAreas, findLateMismatch } from './screen-monitor.ts'
import { SideEffectDetector } from './side-effects.ts'
import { createPatternRule, type IgnoreTarget, type TextRule } from '../../core/text-rule.ts'
import { matchesWithVariableText } from '../../vision/text/variable-text.ts'

/** Milliseconds for an app to finish a late repaint. It is longer if the recording observed that period too. */
const DRAW_TIMEOUT_MS = { observed: 400, unobserved: 100 }
/** How long a recording observes its last screen: the longest time for which a replay can monitor it. */
const OBSERVATION_MS = SETTLE_MS + DRAW_TIMEOUT_MS.observed
const EXIT_POLL_INTERVAL_MS = 25

export interface FinalCheckTarget {
  driver: Screen & Pick<Driver, 'waitUntilHandled'>
  findUnresponsiveWindow(timeout: number): Promise<string | undefined>
  apps: readonly LaunchedApp[]
  /** The directories through which a test can change what an app shows. */
  directories: readonly string[]
  signal: AbortSignal
}

/** Background work on the last compared screen. */
interface Monitor {
  controller: AbortController
  /** What the test started to ignore after the comparison. Absent if no screen was compared. */
  added?: { masks: Rect[]; textRules: TextRule[] }
  finish(): Promise<void>
}

/**
 * Checks the last compared screen and the apps until `SETTLE_MS` after the last input, the period that a recording
 * saw stay unchanged. Monitoring starts in the background at each comparison, so only `run` waits.
 */
export class FinalCheck {
  readonly #target: FinalCheckTarget
  #endTime = 0
  #inputCount = 0
  #monitor: Monitor | undefined

  constructor(target: FinalCheckTarget) {
    this.#target = target
  }

  /** Milliseconds until the checked period ends. */
  get remainingMs(): number {
    return Math.max(0, this.#endTime - now())
  }

  /** The number of inputs and launches so far. */
  get inputCount(): number {
    return this.#inputCount
  }

  /** Runs an input or a launch. The last compared screen no longer applies, and the checked period restarts. */
  async trackInput<Result>(send: () => Promise<Result>): Promise<Result> {
    this.discardScreen()
    const result = await send()
    this.noteInput()
    return result
  }

  /** Like `trackInput`, for an input that has already been sent. */
  noteInput(): void {
    this.discardScreen()
    this.#inputCount++
    this.#endTime = now() + SETTLE_MS
  }

  discardScreen(): void {
    this.#monitor?.controller.abort()
    this.#monitor = undefined
  }

  addIgnoreTarget(target: IgnoreTarget): void {
    if ('text' in target) this.#monitor?.added?.textRules.push(createPatternRule(target.text))
    else this.#monitor?.added?.masks.push(target)
  }

  /**
   * Replay: requires the screen to keep matching `expected`, outside the `laterChanges` of the recording. If those
   * are unknown or not empty, a mismatch that follows a side effect of the test is attributed to the test.
   * `createError` resolves to undefined for a mismatch that is permitted.
   */
  verifyScreen(
    expected: Expectation,
    laterChanges: Rect[] | undefined,
    createError: (mismatch: ScreenWaitResult) => Promise<Error | undefined>,
  ): void {
    this.discardScreen()
    if (this.remainingMs === 0) return
    const { driver, directories } = this.#target
    const detector = laterChanges?.length === 0 ? undefined : new SideEffectDetector(directories)
    this.#startMonitor(expected, (getExpected, signal) => {
      signal.addEventListener('abort', () => detector?.stop())
      const mismatch = inBackground(
        findLateMismatch(driver, {
          isMatch: (frame) =>
            matchesWithVariableText(frame, extendExpectation(getExpected(), { masks: laterChanges })),
          endTime: this.#endTime,
          drawTimeout: DRAW_TIMEOUT_MS[laterChanges ? 'observed' : 'unobserved'],
          signal,
        }).finally(() => detector?.stop()),
      )
      return async () => {
        detector?.stop()
        const found = await mismatch
        const error = found && !detector?.hasSideEffects() && (await createError(found))
        if (error) throw error
      }
    })
  }

  /**
   * Passes `findError` the frame at the end of the checked period, unless a compared screen is monitored already.
   * An error that follows a side effect of the test is attributed to the test.
   */
  verifyFinalFrame(findError: (frame: Frame) => Promise<Error | undefined>): void {
    if (this.#monitor?.added) return
    this.discardScreen()
    const { driver, directories } = this.#target
    const controller = new AbortController()
    const signal = AbortSignal.any([controller.signal, this.#target.signal])
    const detector = new SideEffectDetector(directories)
    const delayMs = this.remainingMs && this.remainingMs + DRAW_TIMEOUT_MS.unobserved
    const frame = inBackground(
      sleep(delayMs, signal)
        .then(() => driver.capture())
        .finally(() => detector.stop()),
    )
    const finish = async () => {
      detector.stop()
      const error = await findError(await frame)
      if (error && !detector.hasSideEffects()) throw error
    }
    this.#monitor = { controller, finish }
  }

  /** Recording: passes `onChanges` the areas of `screen` that depart from `expected`, if no input follows. */
  observeScreen(screen: Screen, expected: Expectation, onChanges: (laterChanges: Rect[]) => void): void {
    this.discardScreen()
    const endTime = now() + OBSERVATION_MS
    let isFinishing = false
    this.#startMonitor(expected, (getExpected, signal) => {
      const areas = inBackground(
        collectChangedAreas(
          screen,
          (frame) => findDifference(frame, getExpected()).areas,
          () => isFinishing && now() >= endTime,
          signal,
        ),
      )
      return async () => {
        isFinishing = true
        onChanges(await areas)
      }
    })
  }

  /**
   * Waits for the end of the checked period. Throws if the screen changed, or if a window does not answer a ping
   * within `pingTimeout` ms. Returns early after a crash, which the caller reports.
   */
  async run(pingTimeout: number): Promise<void> {
    const { apps, signal } = this.#target
    const monitor = this.#monitor
    const isRunning = () => apps.some(({ exit, isClosed }) => !exit && !isClosed)
    try {
      if (!apps.some(hasCrashed)) await monitor?.finish()
    } catch (error) {
      signal.throwIfAborted()
      if (!monitor?.controller.signal.aborted && !apps.some(hasCrashed)) throw error
    } finally {
      if (this.#monitor === monitor) this.discardScreen()
    }
    while (this.remainingMs > 0 && isRunning() && !apps.some(hasCrashed))
      await sleep(Math.min(this.remainingMs, EXIT_POLL_INTERVAL_MS), signal)
    if (this.#endTime === 0 || apps.some(hasCrashed)) return
    const title = await this.#target.findUnresponsiveWindow(pingTimeout)
    if (title === undefined) return
    throw new CuaError(
      `The app is frozen: its window ${quoteText(redact(title))} did not answer a ping within ${formatSeconds(pingTimeout)} at the end of the test.\n` +
        'If it is only busy, raise matchTimeout, or end the test with a check of its result.',
    )
  }

  /** `start` begins the background work, and returns the function that awaits its result. */
  #startMonitor(
    expected: Expectation,
    start: (getExpected: () => Expectation, signal: AbortSignal) => Monitor['finish'],
  ): void {
    const controller = new AbortController()
    const added: NonNullable<Monitor['added']> = { masks: [], textRules: [] }
    const signal = AbortSignal.any([controller.signal, this.#target.signal])
    this.#monitor = { controller, added, finish: start(() => extendExpectation(expected, added), signal) }
  }
}
