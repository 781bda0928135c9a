import type { Action } from '../core/action.ts'
import { waitOrTimeout } from '../core/deadline.ts'
import type { HiddenTooltips, Screen } from '../core/driver.ts'
import { CuaError } from '../core/errors.ts'
import type { Frame } from '../core/frame.ts'
import type { Rect } from '../core/geometry.ts'
import type { App, Machine } from '../core/machine.ts'
import { getScopeValues } from '../core/secret.ts'
import { waitUntilStable } from '../core/stability.ts'
import { now } from '../core/time.ts'
import { InputController } from './input/input-controller.ts'
import { DrawnSecretMasker } from '../vision/masks/drawn-secret-masker.ts'
import { SecretMasker } from '../vision/masks/secret-masker.ts'
import { FinalCheck } from './final-check/index.ts'
import { waitForFirstPaint } from './first-paint.ts'
import { assertNoCrash, createAppHandle, type LaunchedApp } from './launched-app.ts'
import type { IgnoreTarget } from '../core/text-rule.ts'

/** The time without change after which the screen is stable. A newly launched app may not accept input yet. */
const MIN_STABLE_MS = { afterLaunch: 400, otherwise: 100 }

/** Text to type: a literal, or the value of a placeholder. */
export interface TextSegment {
  text: string
  placeholder?: { name: string; secret: boolean }
}

export interface LiveDesktopOptions {
  projectRoot: string
  /** Set to replay a cassette that was recorded with every tooltip hidden. */
  hiddenTooltips?: Extract<HiddenTooltips, 'all'>
  /** Tesseract language codes for the text reader. */
  languages?: readonly string[]
  /** Runs before the test's `app.close()` terminates an app. */
  beforeAppClose(): Promise<void>
}

/** The live desktop of one test, with what the test has done to it. */
export class LiveDesktop {
  readonly machine: Machine
  readonly input: InputController
  readonly masker = new SecretMasker()
  readonly drawnSecrets: DrawnSecretMasker
  /** The screen with typed secrets masked. Pass a frame to `maskDrawnSecrets` before storing, showing or sending it. */
  readonly screen: Screen
  readonly apps: LaunchedApp[] = []
  readonly finalCheck: FinalCheck
  readonly options: LiveDesktopOptions
  /** The last result of `waitForStableScreen`, which precedes each direct input. */
  lastStableFrame: Frame | undefined
  readonly #signal: AbortSignal
  readonly #ignored = new Set<IgnoreTarget>()
  /** The frame before the last launch. Cleared after the first paint or the next input. */
  #beforeLaunch: Frame | undefined
  #closing: Promise<void> | undefined

  constructor(machine: Machine, signal: AbortSignal, options: LiveDesktopOptions) {
    this.machine = machine
    this.input = new InputController(machine.driver, signal, machine.info.environment)
    this.#signal = signal
    this.screen = this.masker.wrapScreen(machine.driver)
    this.drawnSecrets = new DrawnSecretMasker(getScopeValues(), options.languages)
    this.options = options
    const { driver, info, home } = machine
    if (options.hiddenTooltips) driver.hideTooltips?.(options.hiddenTooltips)
    // An existing display also has windows that do not belong to the test.
    const pingScope = info.kind === 'private' ? 'all' : 'active'
    this.finalCheck = new FinalCheck({
      driver,
      findUnresponsiveWindow: async (timeout) => driver.findUnresponsiveWindow?.(pingScope, timeout),
      apps: this.apps,
      directories: [home, options.projectRoot],
      signal,
    })
  }

  get ignored(): Rect[] {
    return [...this.#ignored].flatMap((target) => ('text' in target ? [] : [target]))
  }

  get ignoredPatterns(): RegExp[] {
    return [...this.#ignored].flatMap((target) => ('text' in target ? [target.text] : []))
  }

  /** Excludes `target` from comparisons until the returned function is called. */
  ignore(target: IgnoreTarget): () => void {
    this.#ignored.add(target)
    this.finalCheck.addIgnoreTarget(target)
    return () => void this.#ignored.delete(target)
  }

  /** Masks the secrets that the app draws in `frame`. It loads the text reader if the test has a secret. */
  async maskDrawnSecrets(frame: Frame): Promise<Frame> {
    return (await this.drawnSecrets.mask(frame)).frame
  }

  async launch(...[command, args, options, onStart]: Parameters<Machine['launch']>): Promise<App> {
    const before = await this.machine.driver.capture()
    const start = now()
    const app = await this.finalCheck.trackInput(() => this.machine.launch(command, args, options, onStart))
    const launched: LaunchedApp = { command, app, took: now() - start }
    this.#beforeLaunch = before
    this.apps.push(launched)
    void app.exited.then((exit) => {
      if (!launched.isClosed && !this.#closing) launched.exit = exit
    })
    return createAppHandle(launched, {
      beforeClose: () => this.options.beforeAppClose().finally(() => this.finalCheck.discardScreen()),
      onExitAwaited: () => this.finalCheck.discardScreen(),
    })
  }

  async perform(action: Action): Promise<void> {
    this.#assertOpen()
    this.#beforeLaunch = undefined
    this.masker.endAttribution()
    await this.#sendInput(action)
  }

  /** Types text, and follows where each placeholder's value shows. */
  async type(segments: TextSegment[]): Promise<void> {
    const { driver } = this.machine
    for (const [index, { text, placeholder }] of segments.entries()) {
      if (!placeholder) await this.perform({ action: 'type', text })
      else {
        // The previous segment must be visible first, or its change would be attributed to this value.
        if (index > 0) await this.waitForStableScreen(150)
        await this.masker.track(driver, { ...placeholder, text }, async (part) => {
          await this.#sendInput({ action: 'type', text: part })
          await driver.waitUntilHandled?.()
        })
      }
    }
  }

  /** Waits until a newly launched window is not blank. A blank window is stable, but the app is not ready. */
  async waitForFirstPaint(): Promise<void> {
    const before = this.#beforeLaunch
    this.#beforeLaunch = undefined
    if (before) await waitForFirstPaint(this.machine.driver, before, this.#signal)
  }

  /** Waits until the screen is stable. Used where there is no recorded frame to wait for. */
  async waitForStableScreen(minStableMs = 0): Promise<Frame> {
    this.#assertOpen()
    const stableMs = Math.max(minStableMs, MIN_STABLE_MS[this.#beforeLaunch ? 'afterLaunch' : 'otherwise'])
    await this.waitForFirstPaint()
    await this.machine.driver.waitUntilHandled?.()
    this.lastStableFrame = await waitUntilStable(this.screen, {
      stableMs,
      timeoutMs: 3000,
      ignored: this.ignored,
    })
    return this.lastStableFrame
  }

  close(): Promise<void> {
    return (this.#closing ??= waitOrTimeout(
      'held keys and buttons to be released',
      1000,
      this.input.releaseAll().catch(() => {}),
    ).then(() => this.machine.close()))
  }

  #sendInput(action: Action): Promise<void> {
    assertNoCrash(this.apps)
    return this.finalCheck.trackInput(() => this.input.perform(action))
  }

  #assertOpen(): void {
    if (this.#closing)
      throw new CuaError('The test is over, and its desktop has closed. Is an `await` missing?')
  }
}
