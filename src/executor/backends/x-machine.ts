import { existsSync, readFileSync } from 'node:fs'
import { parseEnv } from 'node:util'
import { waitOrTimeout } from '../../core/deadline.ts'
import { CURRENT_ENVIRONMENT } from '../../core/environment.ts'
import { CuaError, getErrorMessage } from '../../core/errors.ts'
import type { Machine, MachineOptions } from '../../core/machine.ts'
import { escapeControls } from '../../core/text.ts'
import { inBackground } from '../../core/time.ts'
import { findConfinementProblem } from '../process/confinement.ts'
import { loadX11, type Connection } from '../drivers/x11/connection.ts'
import { X11Driver } from '../drivers/x11/driver.ts'
import { getSocketPath } from '../drivers/x11/sockets.ts'
import { ManagedProcess, findProgram } from '../process/managed-process.ts'
import { buildClockEnv } from '../environment/clock.ts'
import { getFontNames } from '../environment/fonts.ts'
import { Launcher } from './launcher.ts'
import { createTempDirectory } from '../environment/temp-directory.ts'
import { GTK4_POPOVER_CSS } from '../environment/theme.ts'
import { Workspace } from '../environment/workspace.ts'

/** The programs that a desktop needs, with their Debian packages. */
export const SERVICES = { Xvfb: 'xvfb', openbox: 'openbox', 'dbus-daemon': 'dbus-daemon' } as const

/** No service directories, so that D-Bus activates no installed service. Confined apps have another uid. */
const buildBusConfig = (socket: string) => `<busconfig>
<type>session</type><listen>unix:path=${socket}</listen><auth>EXTERNAL</auth><auth>ANONYMOUS</auth><allow_anonymous/>
<policy context="default"><allow send_destination="*" eavesdrop="true"/><allow eavesdrop="true"/><allow own="*"/></policy>
</busconfig>`

/** The resources with which a backend opens its display. */
export interface DisplayContext {
  workspace: Workspace
  /** Starts a program that ends with the desktop. */
  start(
    program: keyof typeof SERVICES | 'bwrap',
    args: string[],
    env?: Record<string, string>,
  ): ManagedProcess
  /** Registers `cleanup` to run when the desktop closes. */
  onClose(cleanup: () => unknown): void
}

export interface Display {
  name: string
  /** The host path of the socket file, if it is not the standard one. */
  socketPath?: string
  connection: Connection
  /** Runs once there is a driver, and before any app. */
  prepare?: (driver: X11Driver) => Promise<void>
}

export function requireServices(programs: (keyof typeof SERVICES)[]): void {
  if (process.platform !== 'linux') {
    throw new CuaError(
      `The private desktop and X displays need Linux, and this is ${process.platform}. There are two ways forward:\n` +
        '  Run the tests in a container that CI also uses: npx vitest-cua setup --container\n' +
        "  Or drive this machine's own desktop, with cua({ desktop: 'host' }).",
    )
  }
  const missing = programs.filter((program) => !findProgram(program))
  if (missing.length === 0) return
  throw new CuaError(
    `The desktop needs ${missing.join(' and ')}, which ${missing.length > 1 ? 'are' : 'is'} not on PATH.\n` +
      `  Install:  sudo apt-get install ${missing.map((program) => SERVICES[program]).join(' ')}\n` +
      '  Check:    npx vitest-cua doctor',
  )
}

/** The line that a service prints once it is ready. */
export async function waitForReadyLine(child: ManagedProcess, name: string): Promise<string> {
  const line = await waitOrTimeout(`${name} to start`, 30_000, child.readFirstLine())
  if (line !== undefined) return line
  throw new CuaError(
    `${name} did not start. Run: npx vitest-cua doctor\n${escapeControls(child.output.trim())}`,
  )
}

/** What the private desktop and an existing display have in common: a home, a bus, a driver and apps. */
export async function openXMachine(
  kind: 'private' | 'display',
  {
    root,
    key,
    signal,
    environment = CURRENT_ENVIRONMENT,
    allowUnconfined = false,
    clock,
    clockTrial,
  }: MachineOptions,
  openDisplay: (context: DisplayContext) => Promise<Display>,
): Promise<Machine> {
  const clockEnv = buildClockEnv(clock)
  const tempDirectory = await createTempDirectory(key, signal)
  const resources = new AsyncDisposableStack()
  const concurrentCleanups: Promise<unknown>[] = []
  resources.defer(async () => {
    await Promise.allSettled(concurrentCleanups)
    await tempDirectory.remove()
  })
  // A private desktop's cleanups run concurrently. On a shared display, apps must exit before its lock is released.
  const onClose = (cleanup: () => unknown) => {
    // `openDisplay` may still acquire a resource after another start-up step has failed.
    if (resources.disposed) return void inBackground(Promise.try(cleanup))
    resources.defer(async () => {
      if (kind === 'private') concurrentCleanups.push(inBackground(Promise.try(cleanup)))
      else await cleanup()
    })
  }
  let closing: Promise<void> | undefined
  const close = () => (closing ??= resources.disposeAsync())

  try {
    const workspace = new Workspace(tempDirectory.path)
    if (environment.opaquePopovers) workspace.writeFile('home/.config/gtk-4.0/gtk.css', GTK4_POPOVER_CSS)
    const context: DisplayContext = {
      workspace,
      onClose,
      start(program, args, env) {
        const child = new ManagedProcess(program, args, {
          env: { ...workspace.buildEnv('', false), ...env },
          cwd: tempDirectory.path,
        })
        // Xvfb needs a moment to remove its socket.
        context.onClose(() => child.stop(program === 'Xvfb' ? 1000 : 0))
        return child
      },
    }
    const displayPromise = inBackground(openDisplay(context))
    const config = workspace.writeFile('bus.conf', buildBusConfig(workspace.resolvePath('run/bus')))
    const bus = context.start('dbus-daemon', [
      '--nofork',
      '--nosyslog',
      '--print-address',
      '--config-file',
      config,
    ])
    const busReady = inBackground(waitForReadyLine(bus, 'dbus-daemon'))
    const problem = findConfinementProblem()
    // This loads while the programs start.
    loadX11()
    const { name: display, socketPath, connection, prepare } = await displayPromise
    const driver = await X11Driver.open(connection, {
      surrogatePairs: environment.surrogatePairs,
      // An existing display also has windows that do not belong to the test.
      fittedWindows: environment.fittedWindows && kind === 'private',
    })
    context.onClose(() =>
      kind === 'private' ? connection.fail(new CuaError('The desktop has closed.')) : driver.close(),
    )
    // The first capture reads the whole screen.
    await Promise.all([prepare?.(driver), driver.capture(), busReady])
    const launchContext = {
      root,
      display,
      socketPath: socketPath ?? getSocketPath(/:(\d+)/.exec(display)?.[1] ?? ''),
      workspace,
      environment,
      clockEnv,
      windowTimeoutMs: clockTrial?.windowTimeoutMs,
      allowUnconfined,
      confinementProblem: await problem,
    }
    const confined = launchContext.confinementProblem === undefined
    const launcher = new Launcher(launchContext, connection, driver)
    context.onClose(() => launcher.close())
    signal.throwIfAborted()
    return {
      info: {
        kind,
        ...driver.size,
        system: getSystemName(),
        fonts: getFontNames(),
        confined,
        environment,
        clock,
      },
      driver,
      env: { ...workspace.buildEnv(display, false), ...(!clockTrial?.isProbe && clockEnv) },
      home: workspace.home,
      launch: (...launchArgs) => launcher.launch(...launchArgs),
      close,
    }
  } catch (error) {
    await close()
    if (error instanceof CuaError || signal.aborted) throw error
    throw new CuaError(`Can't set the desktop up: ${getErrorMessage(error)}. Run: npx vitest-cua doctor`, {
      cause: error,
    })
  }
}

function getSystemName(): string {
  const release = existsSync('/etc/os-release') ? parseEnv(readFileSync('/etc/os-release', 'utf8')) : {}
  return `${release.NAME ?? 'Linux'} ${release.VERSION_ID ?? release.VERSION_CODENAME ?? ''} ${process.arch}`
}
