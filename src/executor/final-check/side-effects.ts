import { subscribe, unsubscribe } from 'node:diagnostics_channel'
import { lstatSync, readdirSync, readFileSync } from 'node:fs'
import path from 'node:path'
import { getRealDate } from '../../core/time.ts'

/** Node publishes to these when it spawns a process or sends a request. */
const CHANNELS = ['child_process', 'net.client.socket', 'http.client.request.start', 'undici:request:create']
/** File timestamps come from a coarse kernel clock, which lags by up to one tick. */
const TIMESTAMP_TOLERANCE_MS = 10
const MAX_SCANNED_FILE_COUNT = 20_000
const SKIPPED_DIRECTORIES = new Set(['node_modules', '.git', '.cua', '__cassettes__'])

/**
 * Detects whether the test's own code did something that can change the screen without an input: spawning a
 * process, sending a request, or writing a file. It covers the time from construction to `stop()`.
 */
export class SideEffectDetector {
  readonly #directories: readonly string[]
  readonly #startTime = getRealDate().getTime() - TIMESTAMP_TOLERANCE_MS
  readonly #childFaultCount = readChildFaultCount()
  readonly #onMessage = () => void (this.#hasProcessOrRequest = true)
  #endTime: number | undefined
  #hasProcessOrRequest = false

  /** `directories` are those whose files an app can read. */
  constructor(directories: readonly string[]) {
    this.#directories = directories
    for (const channel of CHANNELS) subscribe(channel, this.#onMessage)
  }

  stop(): void {
    if (this.#endTime !== undefined) return
    this.#endTime = getRealDate().getTime()
    this.#hasProcessOrRequest ||= readChildFaultCount() !== this.#childFaultCount
    for (const channel of CHANNELS) unsubscribe(channel, this.#onMessage)
  }

  /** Scans the directories, so call it only after a mismatch. */
  hasSideEffects(): boolean {
    this.stop()
    return this.#hasProcessOrRequest || this.#directories.some((directory) => this.#hasWrite(directory))
  }

  #hasWrite(directory: string): boolean {
    const queue = [directory]
    for (const file of queue) {
      try {
        const stats = lstatSync(file)
        if (stats.ctimeMs >= this.#startTime && stats.ctimeMs <= this.#endTime! + 1) return true
        if (!stats.isDirectory() || queue.length > MAX_SCANNED_FILE_COUNT) continue
        for (const name of readdirSync(file))
          if (!SKIPPED_DIRECTORIES.has(name)) queue.push(path.join(file, name))
      } catch {
        // The file was deleted during the scan, or is unreadable.
      }
    }
    return false
  }
}

/** Linux's `cminflt`. It grows when a child is reaped, which reveals `spawnSync`, for which Node has no channel. */
function readChildFaultCount(): string | undefined {
  if (process.platform !== 'linux') return undefined
  const stat = readFileSync('/proc/self/stat', 'latin1')
  return stat.slice(stat.lastIndexOf(')') + 2).split(' ')[8]
}
