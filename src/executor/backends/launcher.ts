import { constants } from 'node:os'
import type { Screen } from '../../core/driver.ts'
import { CuaError } from '../../core/errors.ts'
import type { AppProcess, Exit, Machine } from '../../core/machine.ts'
import type { Connection } from '../drivers/x11/connection.ts'
import { getClientId, nudgeWindowManager, listTopWindows, type TopWindow } from '../drivers/x11/windows.ts'
import { ManagedProcess } from '../process/managed-process.ts'
import { buildAppCommand, type LaunchContext } from '../process/app-command.ts'
import { waitForQuit } from './wait-for-quit.ts'
import { waitForWindow } from './wait-for-window.ts'

/** Unconfined, a launcher that exits with 0 may have left the real app starting, and we can't see whether it has. */
const EXIT_GRACE_PERIOD_MS = 3000
const CONFINEMENT_HINT =
  'The project is read-only, and its .git and dotenv files are hidden. List the paths that the app needs in `share`, or pass `sandbox: false`.'
const CLOCK_HINT =
  'Its clock is set with libfaketime, under which some programs hang. `clock: false` leaves the real clock.'

/** A shell between us and the app, such as the one under bubblewrap, reports a signal as 128 plus its number. */
function decodeSignalExit(exit: Exit): Exit {
  const signal = Object.entries(constants.signals).find(([, number]) => exit.code === 128 + number)?.[0]
  return signal ? { code: null, signal } : exit
}

/** Starts apps on one X display, and waits for their windows. */
export class Launcher {
  readonly #context: LaunchContext
  readonly #connection: Connection
  readonly #screen: Screen
  readonly #children: ManagedProcess[] = []
  /** The X clients of the windows that each launch waited for. */
  readonly #clientOwners = new Map<number, ManagedProcess>()
  #runningCount = 0
  #closed = false

  constructor(context: LaunchContext, connection: Connection, screen: Screen) {
    this.#context = context
    this.#connection = connection
    this.#screen = screen
  }

  async launch(...[command, args, options, onStart]: Parameters<Machine['launch']>): Promise<AppProcess> {
    const appCommand = buildAppCommand(command, args, options, this.#context)
    // With `waitFor`, an existing window whose title changes counts as new.
    const getWindowKey = ({ id, title }: TopWindow) => (options.waitFor ? `${id} ${title}` : `${id}`)
    const windowsBefore = await listTopWindows(this.#connection)
    const existingWindows = new Set(windowsBefore.map(getWindowKey))
    if (this.#closed) throw new CuaError('The desktop has closed.')
    this.#context.workspace.pinDates(
      this.#runningCount > 0,
      this.#context.environment.preservedModificationTimes,
    )
    const child = new ManagedProcess(...appCommand)
    this.#children.push(child)
    this.#runningCount++
    void child.exited.then(() => this.#runningCount--)
    onStart?.()
    const exited = child.exited.then(decodeSignalExit)
    const isNew = ({ id }: TopWindow) => !windowsBefore.some((window) => window.id === id)
    const isOwn = (window: TopWindow) =>
      isNew(window) && (this.#clientOwners.get(getClientId(window.id)) ?? child) === child
    const hasWindow = async () => (await listTopWindows(this.#connection)).some(isOwn)
    const app: AppProcess = {
      waitForQuit: () => waitForQuit({ treeExited: exited, mainExited: child.notified, hasWindow }),
      close: () => child.stop(2000),
      exited,
      get output() {
        return child.output
      },
    }
    const confined = this.#context.confinementProblem === undefined && options.sandbox !== false
    let frame = await this.#screen.capture()
    await waitForWindow(app, {
      command,
      waitFor: options.waitFor,
      timeoutMs: this.#context.windowTimeoutMs,
      listNewWindows: async () => {
        const windows = await listTopWindows(this.#connection)
        for (const window of windows.filter(isNew)) this.#clientOwners.set(getClientId(window.id), child)
        return windows.filter((window) => !existingWindows.has(getWindowKey(window)))
      },
      waitForNextPoll: async () => {
        await nudgeWindowManager(this.#connection)
        frame = await this.#screen.waitForChange(frame, 20)
      },
      getExitGracePeriodMs: () => (!confined || this.#runningCount > 0 ? EXIT_GRACE_PERIOD_MS : 0),
      hint: [confined && CONFINEMENT_HINT, this.#context.clockEnv.FAKETIME && CLOCK_HINT]
        .filter(Boolean)
        .join(' '),
    })
    return app
  }

  async close(): Promise<void> {
    this.#closed = true
    await Promise.all(this.#children.map((child) => child.stop()))
  }
}
