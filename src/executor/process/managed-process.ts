import { spawn, type ChildProcess } from 'node:child_process'
import { accessSync, constants, statSync } from 'node:fs'
import path from 'node:path'
import { waitOrTimeout } from '../../core/deadline.ts'
import { LIMITS } from '../../core/limits.ts'
import type { Exit } from '../../core/machine.ts'

/**
 * Runs a command in its own process group, with a watchdog that reads a pipe from this process. When this process
 * exits for any reason, the watchdog kills the group, including grandchildren, which a parent-death signal would
 * miss. While the watchdog runs, the group id cannot be reused.
 */
const WATCHDOG_SCRIPT = `(trap '' TERM; read _ <&3; kill -TERM 0; kill -CONT 0; sleep 1; kill -KILL 0) >/dev/null 2>&1 &
exec "$@" 3<&-`

export interface ProcessOptions {
  env: Record<string, string | undefined>
  cwd?: string
  /** Whether the child gets a pipe for its standard input. */
  stdin?: boolean
  /** Whether the child gets a pipe at file descriptor 5, a write to which resolves `notified`. */
  notifyPipe?: boolean
}

/** A process that can't outlive this one. */
export class ManagedProcess {
  readonly process: ChildProcess
  readonly exited: Promise<Exit>
  readonly notified: Promise<unknown>
  /** The tail of its combined stdout and stderr. */
  output = ''
  #stopping: Promise<void> | undefined

  constructor(command: string, args: readonly string[], { env, cwd, stdin, notifyPipe }: ProcessOptions) {
    this.process = spawn('/bin/sh', ['-c', WATCHDOG_SCRIPT, 'sh', command, ...args], {
      env,
      cwd,
      detached: true,
      stdio: [stdin ? 'pipe' : 'ignore', 'pipe', 'pipe', 'pipe', 'ignore', notifyPipe ? 'pipe' : 'ignore'],
    })
    this.notified = new Promise((resolve) => this.process.stdio.at(5)?.once('data', resolve))
    for (const stream of this.process.stdio) stream?.on('error', () => {})
    const drained = [this.process.stdout, this.process.stderr].map((stream) => {
      stream?.setEncoding('utf8').on('data', (text: string) => this.#appendOutput(text))
      return new Promise((resolve) => stream?.once('close', resolve))
    })
    this.exited = new Promise<Exit>((resolve) => {
      this.process.once('exit', (code, signal) => resolve({ code, signal }))
      this.process.once('error', (error) => {
        this.#appendOutput(error.message)
        resolve({ code: 127, signal: null })
      })
    }).then(async (exit) => {
      // Output may remain in the pipes, which its descendants can keep open indefinitely.
      if (!this.#stopping)
        await waitOrTimeout("an exited process's output to drain", 50, Promise.all(drained))
      return exit
    })
  }

  /** The first line of its standard output, or undefined if it ends before that. */
  readFirstLine(): Promise<string | undefined> {
    let text = ''
    return new Promise((resolve) => {
      this.process.stdout?.on('data', (chunk: string) => {
        if (!text.includes('\n') && (text += chunk).includes('\n')) resolve(text.split('\n')[0])
      })
      void this.exited.then(() => resolve(undefined))
    })
  }

  /** Sends SIGTERM to the process group, and SIGKILL after `gracePeriodMs`. */
  stop(gracePeriodMs = 0): Promise<void> {
    return (this.#stopping ??= this.#stop(gracePeriodMs))
  }

  async #stop(gracePeriodMs: number): Promise<void> {
    if (gracePeriodMs > 0) {
      this.#sendSignal('SIGTERM')
      this.#sendSignal('SIGCONT')
      await waitOrTimeout('a process to exit after SIGTERM', gracePeriodMs, this.exited)
    }
    this.#sendSignal('SIGKILL')
    await waitOrTimeout('a process to exit after SIGKILL', 2000, this.exited)
    for (const stream of this.process.stdio) stream?.destroy()
  }

  #sendSignal(signal: NodeJS.Signals): void {
    try {
      if (this.process.pid) process.kill(-this.process.pid, signal)
    } catch {
      // The group is gone already.
    }
  }

  #appendOutput(text: string): void {
    this.output += text
    if (this.output.length <= 2 * LIMITS.appOutput) return
    // Truncates at a line boundary, because a partial secret would not be redacted.
    const tail = this.output.slice(-LIMITS.appOutput)
    this.output = tail.slice(tail.indexOf('\n') + 1 || tail.length / 2)
  }
}

/** The absolute path of a program, looked up as a shell would. */
export function findProgram(
  command: string,
  searchPath = process.env.PATH ?? '',
  cwd = '.',
): string | undefined {
  const directories = command.includes('/') ? ['.'] : searchPath.split(path.delimiter)
  return directories
    .map((directory) => path.resolve(cwd, directory, command))
    .find((file) => {
      try {
        accessSync(file, constants.X_OK)
        return statSync(file).isFile()
      } catch {
        return false
      }
    })
}

export function describeExit({ code, signal }: Exit): string {
  return signal ? `was ended by ${signal}` : `exited with code ${code}`
}
