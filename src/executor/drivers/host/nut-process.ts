import { fork, type ChildProcess } from 'node:child_process'
import { createRequire } from 'node:module'
import path from 'node:path'
import { waitOrTimeout } from '../../../core/deadline.ts'
import { CuaError } from '../../../core/errors.ts'
import { escapeControls } from '../../../core/text.ts'
import { describeExit } from '../../process/managed-process.ts'
import type { HostResponse, HostCommands, Request } from './protocol.ts'

const PACKAGE = '@nut-tree-fork/nut-js'
const CALL_TIMEOUT_MS = 30_000

/** Calls nut-js in a process of its own. Once that is gone, every call rejects with the reason. */
export class NutProcess {
  readonly #child: ChildProcess
  readonly #exited: Promise<unknown>
  readonly #pending = new Map<number, (response: HostResponse | undefined) => void>()
  #callCount = 0
  #failure: CuaError | undefined

  constructor(root: string) {
    const script = path.join(import.meta.dirname, `child${path.extname(import.meta.filename)}`)
    this.#child = fork(script, [findNut(root)], {
      env: { ...process.env, NODE_OPTIONS: '' },
      execArgv: [],
      serialization: 'advanced',
      stdio: ['ignore', 'ignore', 'pipe', 'ipc'],
    })
    let stderr = ''
    this.#child.stderr
      ?.setEncoding('utf8')
      .on('data', (text: string) => (stderr = (stderr + text).slice(-2000)))
    this.#child.on('message', (response: HostResponse) => this.#pending.get(response.id)?.(response))
    this.#child.on('error', (error) => this.#fail(`could not be reached (${error.message})`))
    this.#exited = new Promise((resolve) => this.#child.on('exit', resolve))
    this.#child.on('close', (code, signal) => this.#fail(describeExit({ code, signal }), stderr))
  }

  call<Method extends keyof HostCommands>(
    method: Method,
    ...args: Parameters<HostCommands[Method]>
  ): ReturnType<HostCommands[Method]>
  async call(method: keyof HostCommands, ...args: unknown[]): Promise<unknown> {
    if (this.#failure) throw this.#failure
    const request: Request = { id: ++this.#callCount, method, args }
    const responsePromise = new Promise<HostResponse | undefined>((resolve) =>
      this.#pending.set(request.id, resolve),
    )
    // A send to a process that has just died fails, and its exit is the better explanation.
    this.#child.send(request, () => {})
    const response = await waitOrTimeout(`the nut-js call ${method}`, CALL_TIMEOUT_MS, responsePromise)
    this.#pending.delete(request.id)
    if (!response) throw this.#fail(`stopped answering: "${method}" timed out after ${CALL_TIMEOUT_MS} ms`)
    if (response.error !== undefined)
      throw new CuaError(`nut-js failed at "${method}": ${escapeControls(response.error)}`)
    return response.value
  }

  async close(): Promise<void> {
    this.#rejectPending(new CuaError('The desktop has closed.'))
    if (this.#child.connected) this.#child.disconnect()
    await waitOrTimeout('the nut-js process to exit', 2000, this.#exited)
    this.#child.kill('SIGKILL')
  }

  #fail(cause: string, stderr = ''): CuaError {
    const lines = [
      `The nut-js process, which drives this machine's desktop, ${cause}.`,
      'Check that the desktop is running and unlocked. On macOS, allow Accessibility and Screen Recording.',
      stderr.trim() && `It printed:\n${escapeControls(stderr.trim())}`,
    ]
    return this.#rejectPending(new CuaError(lines.filter(Boolean).join('\n')))
  }

  #rejectPending(reason: CuaError): CuaError {
    for (const settle of this.#pending.values()) settle(undefined)
    return (this.#failure ??= reason)
  }
}

function findNut(root: string): string {
  try {
    return createRequire(import.meta.url).resolve(PACKAGE, { paths: [root, import.meta.dirname] })
  } catch {
    throw new CuaError(
      `desktop: 'host' needs nut-js, which is not installed.\n  Install:  npm install -D ${PACKAGE}`,
    )
  }
}
