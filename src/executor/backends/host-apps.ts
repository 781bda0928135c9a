import { execFile } from 'node:child_process'
import { existsSync } from 'node:fs'
import path from 'node:path'
import { spawn } from 'cross-spawn'
import { waitOrTimeout } from '../../core/deadline.ts'
import { CuaError } from '../../core/errors.ts'
import { LIMITS } from '../../core/limits.ts'
import type { App, Exit, LaunchOptions } from '../../core/machine.ts'
import { quoteText } from '../../core/text.ts'
import { sleep } from '../../core/time.ts'
import type { HostDriver } from '../drivers/host/driver.ts'
import { ManagedProcess, type ProcessOptions } from '../process/managed-process.ts'
import { matchesTitle, waitForWindow } from './wait-for-window.ts'

/** `open` on macOS, and many launchers, exit with 0 while the real app is still starting. */
const EXIT_GRACE_PERIOD_MS = 10_000

/** Starts apps on this machine's own desktop, unconfined. */
export class HostApps {
  readonly #driver: HostDriver
  readonly #root: string
  readonly #env: Record<string, string>
  readonly #apps: App[] = []
  #closed = false

  constructor(driver: HostDriver, root: string, env: Record<string, string>) {
    this.#driver = driver
    this.#root = root
    this.#env = env
  }

  async launch(
    command: string,
    args: string[],
    { env, cwd = '.', waitFor, network, sandbox }: LaunchOptions,
  ): Promise<App> {
    if (network === false || sandbox)
      throw new CuaError(
        `\`${sandbox ? 'sandbox: true' : 'network: false'}\` needs bubblewrap, which \`desktop: 'host'\` does not use. Remove one.`,
      )
    const directory = path.resolve(this.#root, cwd)
    if (!existsSync(directory))
      throw new CuaError(`Can't launch the app in ${quoteText(directory, 300)}: it does not exist.`)
    // The user's other windows are on this desktop too, so their titles must stay out of error messages.
    const listMatchingWindows = async () =>
      (await this.#driver.windows()).filter(({ title }) => matchesTitle(title, waitFor))
    const existingIds = new Set((await listMatchingWindows()).map(({ id }) => id))
    if (this.#closed) throw new CuaError('The desktop has closed.')
    const startApp = process.platform === 'win32' ? startOnWindows : startInGroup
    const app = startApp(command, args, { cwd: directory, env: { ...this.#env, ...env } })
    this.#apps.push(app)
    await waitForWindow(app, {
      command,
      waitFor,
      listNewWindows: async () => (await listMatchingWindows()).filter(({ id }) => !existingIds.has(id)),
      waitForNextPoll: () => sleep(20),
      getExitGracePeriodMs: () => EXIT_GRACE_PERIOD_MS,
    })
    return app
  }

  async close(): Promise<void> {
    this.#closed = true
    await Promise.all(this.#apps.map((app) => app.close()))
  }
}

function startInGroup(command: string, args: string[], options: ProcessOptions): App {
  const child = new ManagedProcess(command, args, options)
  return {
    close: () => child.stop(2000),
    exited: child.exited,
    get output() {
      return child.output
    },
  }
}

/** Windows has no process groups. Node puts its children in a job, which ends them when it ends. */
function startOnWindows(command: string, args: string[], { env, cwd }: ProcessOptions): App {
  // Unlike Node's `spawn`, cross-spawn starts `.cmd` shims such as `npx`, and escapes their arguments for cmd.exe.
  const child = spawn(command, args, { env, cwd, stdio: ['ignore', 'pipe', 'pipe'] })
  let output = ''
  const appendOutput = (text: string) => {
    output += text
    // Truncates at a line boundary, because a partial secret would not be redacted.
    if (output.length > LIMITS.appOutput) output = output.slice(-LIMITS.appOutput).replace(/^.*/, '')
  }
  for (const stream of [child.stdout, child.stderr]) stream.setEncoding('utf8').on('data', appendOutput)
  const exited = new Promise<Exit>((resolve) => {
    child.on('exit', (code, signal) => resolve({ code, signal }))
    child.on('error', (error) => {
      appendOutput(error.message)
      resolve({ code: 127, signal: null })
    })
  })
  return {
    async close() {
      const running = child.pid && child.exitCode === null && child.signalCode === null
      if (running) execFile('taskkill', ['/pid', String(child.pid), '/t', '/f'], () => {})
      await waitOrTimeout('a process to exit after taskkill', 5000, exited)
    },
    exited,
    get output() {
      return output
    },
  }
}
