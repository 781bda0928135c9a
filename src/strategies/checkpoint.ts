import type { Frame } from '../core/frame.ts'
import { isSameSize, type Rect } from '../core/geometry.ts'
import type { ReferenceFrame } from '../core/reference-frame.ts'
import { createPatternRule, createStoredRule } from '../core/text-rule.ts'
import { formatCount, formatSeconds } from '../core/text.ts'
import { now, sleep } from '../core/time.ts'
import { hasCrashed } from '../executor/launched-app.ts'
import { extendExpectation, findDifference, type Expectation } from '../vision/compare.ts'
import { STABLE_MS } from '../vision/stability/interval.ts'
import { ScreenMatcher } from '../vision/text/screen-matcher.ts'
import { waitForScreen } from '../vision/wait.ts'
import type { CassetteCursor } from './cassette-cursor.ts'
import { PlaceholderValues } from './placeholder-values.ts'
import { createScreenDivergence, findUnexpectedExit } from './screen-divergence.ts'
import type { CompareOptions, StrategyContext } from './strategy.ts'
import {
  analyzeFailedWait,
  findMessageInWait,
  listStorableTexts,
  showsTransientMessage,
  type FinishedWait,
  type TransientState,
} from './transient-state.ts'

/** An app on a busy machine may take this many times as long as it did in the recording, up to a bound. */
const SLOWDOWN = { factor: 4, extraMs: 30_000 }
/**
 * Chromium drops input briefly after its first paint. The first input is therefore delayed in proportion to the
 * time that the window took to appear (`show`) or to paint (`fill`) beyond `thresholdMs`, up to `maxMs`.
 */
const SLOW_START = { show: { thresholdMs: 200, share: 1 / 3 }, fill: { thresholdMs: 30 }, maxMs: 500 }

function computeInputGraceMs(windowDelayMs: number, paintDelayMs: number): number {
  const { show, fill, maxMs } = SLOW_START
  return Math.min(
    Math.max((windowDelayMs - show.thresholdMs) * show.share, paintDelayMs - fill.thresholdMs),
    maxMs,
  )
}

/** Blocks a replay until the live screen matches the recorded frame. */
export class Checkpoint {
  readonly placeholders = new PlaceholderValues()
  /** What came and went during the last wait, if that failed and the cassette is being updated. */
  transientState: TransientState | undefined
  readonly #context: StrategyContext
  readonly #matcher = new ScreenMatcher()
  #lastMatch: Expectation | undefined
  /** The last frame whose `delay` has elapsed. A step may wait for its frame several times. */
  #delayedReference: ReferenceFrame | undefined
  /** The live frame of the last match. */
  #matchedFrame: Frame | undefined
  /** When the last input was sent, until the screen has shown its effect. */
  #inputSentAt: number | undefined
  /** The number of apps that have painted, and the time from which the last one accepts input. */
  #startup = { apps: 0, readyAt: 0 }

  constructor(context: StrategyContext) {
    this.#context = context
  }

  /** Starts the interval against which minimum delays and stale frames are measured. */
  markInputSent(): void {
    this.#inputSentAt = now()
  }

  /** Clears the last match, after a screen change that the cassette does not record. */
  reset(): void {
    this.transientState = undefined
    this.#lastMatch = undefined
    this.#inputSentAt = undefined
  }

  /** Waits until a newly started app accepts input. Returns whether it had to wait. */
  async waitUntilInputReady(): Promise<boolean> {
    const remainingMs = this.#startup.readyAt - now()
    if (remainingMs > 0) await sleep(remainingMs, this.#context.signal)
    return remainingMs > 0
  }

  buildExpectation(
    { frame, alternates, moving = [], fields = [], textPatterns = [], values }: ReferenceFrame,
    { tolerance }: CompareOptions,
  ): Expectation {
    const changedValues = this.placeholders.changed
    const maskedFields = fields.filter(({ name, secret }) => secret || changedValues.has(name))
    const desktop = this.#context.getDesktop()
    return {
      frame,
      alternates,
      masks: [...moving, ...maskedFields, ...(desktop?.ignored ?? [])],
      passwordFields: fields.filter(({ bullets }) => bullets),
      drawnSecrets: desktop?.drawnSecrets.describeCovers(fields),
      tolerance,
      textRules: [
        ...(desktop?.ignoredPatterns ?? []).map(createPatternRule),
        ...textPatterns.map(createStoredRule),
        ...this.placeholders.createRules({ values }),
      ],
      languages: desktop?.options.languages,
    }
  }

  /**
   * Resolves once the screen matches `reference`, before and after its `delay`. Throws a `DivergenceSignal` on timeout
   * or if an app exits.
   */
  async waitForFrame(...args: Parameters<Checkpoint['waitForMatch']>): Promise<void> {
    const [, reference] = args
    if (this.#context.recorded || reference.skipped) return
    await this.waitForMatch(...args)
    if (!reference.delay || this.#delayedReference === reference) return
    this.#delayedReference = reference
    await sleep(reference.delay, this.#context.signal)
    await this.waitForMatch(...args)
  }

  protected async waitForMatch(
    cursor: CassetteCursor,
    reference: ReferenceFrame,
    compareOptions: CompareOptions,
    title: string,
  ): Promise<void> {
    const desktop = this.#context.getDesktop()
    if (!desktop)
      throw cursor.createDivergence({
        kind: 'environment-changed',
        detail: 'the recording has a desktop, and the test uses none',
      })
    const { driver } = desktop.machine
    if (!isSameSize(driver.size, reference.frame)) {
      throw cursor.createDivergence({
        kind: 'environment-changed',
        detail: `the screen has another size than in the recording: ${driver.size.width}x${driver.size.height}, expected ${reference.frame.width}x${reference.frame.height}`,
      })
    }
    this.transientState = undefined
    driver.setExpectedFrame?.(reference.frame)
    const expected = this.buildExpectation(reference, compareOptions)
    const { took = 0 } = reference
    const minDelayMs = Math.max(reference.wait ?? 0, compareOptions.pace ?? 0)
    const timeout =
      compareOptions.matchTimeout +
      Math.max(minDelayMs, Math.min(took * SLOWDOWN.factor, took + SLOWDOWN.extraMs))
    const [lastMatch, inputSentAt] = [this.#lastMatch, this.#inputSentAt]
    const findExitedApp = () => findUnexpectedExit(desktop, cursor.cassette.data)
    const waitResult = await waitForScreen(driver, {
      expected,
      matcher: this.#matcher,
      timeout,
      hold: compareOptions.hold,
      notBefore: minDelayMs && inputSentAt && inputSentAt + minDelayMs,
      stale:
        lastMatch && inputSentAt
          ? {
              expected: extendExpectation(lastMatch, expected),
              until: inputSentAt + Math.max(STABLE_MS, took + 100),
            }
          : undefined,
      mayMatchAgain: (frame) =>
        showsTransientMessage(frame, expected, cursor.cassette, this.#context.updatesScreens),
      shouldAbort: () => findExitedApp() !== undefined,
      onSlow: (frame) => {
        const { pixels, areas } = findDifference(frame, expected)
        const summary = `${formatCount(pixels, 'pixel')} differ, from (${areas[0]?.x}, ${areas[0]?.y})`
        this.#context.printNotice(
          `waiting up to ${formatSeconds(timeout)} for the recorded screen, for ${title}: ${summary}`,
        )
      },
      signal: this.#context.signal,
    })
    const app = findExitedApp()
    const wait: FinishedWait = {
      desktop,
      cursor,
      location: cursor.getLocation(),
      reference,
      expected,
      waitResult,
      previousFrame: lastMatch ? this.#matchedFrame : desktop.lastStableFrame,
      followsCheck: lastMatch !== undefined,
    }
    if (waitResult.outcome === 'matched' && !(app && hasCrashed(app))) {
      const message = await findMessageInWait(wait)
      if (message) {
        if (this.#context.updatesScreens)
          this.transientState = { texts: await listStorableTexts(message, wait) }
        throw await createScreenDivergence({ ...wait, message })
      }
      await this.placeholders.assertNoRecordedValue(waitResult.frame, this.#matchedFrame, reference, expected)
      this.#matchedFrame = waitResult.frame
      this.#lastMatch = expected
      this.#inputSentAt = undefined
      if (desktop.apps.length > this.#startup.apps) {
        const graceMs = computeInputGraceMs(
          desktop.apps.at(-1)!.took,
          waitResult.waited - compareOptions.hold,
        )
        this.#startup = { apps: desktop.apps.length, readyAt: now() + graceMs }
      }
      return
    }
    const { closestFrame, state } = await analyzeFailedWait(wait, this.#context.updatesScreens)
    this.transientState = state
    throw await createScreenDivergence({ ...wait, closestFrame })
  }

  /** Passes the last matched frame to the final check, which monitors the screen until the next input. */
  monitorScreen(cursor: CassetteCursor, reference: ReferenceFrame, laterChanges: Rect[] | undefined): void {
    const [desktop, expected, location] = [this.#context.getDesktop(), this.#lastMatch, cursor.getLocation()]
    if (!desktop || !expected) return
    desktop.finalCheck.verifyScreen(expected, laterChanges, async (waitResult) =>
      (await showsTransientMessage(waitResult.frame, expected, cursor.cassette))
        ? undefined
        : createScreenDivergence({ desktop, location, reference, expected, waitResult }),
    )
  }
}
