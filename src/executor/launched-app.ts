import { CuaError } from '../core/errors.ts'
import type { App, AppProcess, Exit } from '../core/machine.ts'
import { redact } from '../core/secret.ts'
import { escapeControls } from '../core/text.ts'
import { describeExit } from './process/managed-process.ts'

/** Number of trailing output lines that an error quotes. */
const OUTPUT_LINE_COUNT = 8

export interface LaunchedApp {
  command: string
  app: AppProcess
  /** Milliseconds from the launch to the first window. */
  took: number
  /** Set if the process exited before the test closed it. */
  exit?: Exit
  /** True once the test has awaited `app.exited`. The exit status is then the test's to assert. */
  isExitAwaited?: boolean
  /** True once `app.close()` has started to terminate the process. */
  isClosed?: boolean
}

export const describeApp = ({ command, exit }: LaunchedApp): string =>
  `${command} ${exit ? describeExit(exit) : 'is running'}`

/** True for an exit by a signal or with a non-zero code that the test has not awaited. */
export function hasCrashed({ exit, isExitAwaited }: LaunchedApp): boolean {
  return exit !== undefined && exit.code !== 0 && !isExitAwaited
}

export function getOutputTail({ app }: LaunchedApp): string {
  return app.output.trim().split('\n').slice(-OUTPUT_LINE_COUNT).join('\n')
}

/** Throws a `CuaError` for the first of `apps` that has crashed. */
export function assertNoCrash(apps: readonly LaunchedApp[]): void {
  const crashed = apps.find(hasCrashed)
  if (!crashed) return
  const output = getOutputTail(crashed)
  const lines = [
    `${describeApp(crashed)} during the test. A crash fails the test in every mode.`,
    output ? `It printed:\n${output}` : 'It printed nothing.',
    'If the test expects this exit, await `app.exited` before the next input.',
  ]
  throw new CuaError(escapeControls(redact(lines.join('\n'))))
}

/** A promise that reports its consumers. `await` calls `then` on a subclass, but not on a plain `Promise`. */
class ObservedPromise<Value> extends Promise<Value> {
  onThen: (() => void) | undefined

  static override get [Symbol.species](): PromiseConstructor {
    return Promise
  }

  // oxlint-disable-next-line unicorn/no-thenable
  override then<Fulfilled = Value, Rejected = never>(
    onFulfilled?: ((value: Value) => Fulfilled | PromiseLike<Fulfilled>) | null,
    onRejected?: ((reason: unknown) => Rejected | PromiseLike<Rejected>) | null,
  ): Promise<Fulfilled | Rejected> {
    this.onThen?.()
    return super.then(onFulfilled, onRejected)
  }
}

export interface AppHooks {
  /** Runs to completion before `app.close()` terminates the process. */
  beforeClose(): Promise<void>
  onExitAwaited(): void
}

/** Creates the `App` that `desktop.launch` returns. It records in `launched` how the test uses it. */
export function createAppHandle(launched: LaunchedApp, hooks: AppHooks): App {
  const { app } = launched
  const quit = Promise.withResolvers<Exit>()
  const exited = new ObservedPromise<Exit>((resolve) => resolve(Promise.race([app.exited, quit.promise])))
  exited.onThen = () => {
    if (!launched.isExitAwaited) void app.waitForQuit?.().then(quit.resolve)
    launched.isExitAwaited = true
    hooks.onExitAwaited()
  }
  let closing: Promise<void> | undefined
  return {
    close: () =>
      (closing ??= hooks.beforeClose().finally(() => {
        launched.isClosed = true
        return app.close()
      })),
    exited,
    get output() {
      return app.output
    },
  }
}
