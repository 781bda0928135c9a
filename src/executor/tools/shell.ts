import type { Exit } from '../../core/machine.ts'
import type { ManagedProcess } from '../process/managed-process.ts'
import { Output } from './output.ts'
import type { Sandbox } from './sandbox.ts'

/** Follows each command's output, with its exit code as three digits. */
const MARKER = '\0vitest-cua:done:'
const CODE_DIGITS = 3

/**
 * Runs each NUL-ended command in the one shell. A command can't read the next one as its input, and the marker
 * goes out through a descriptor of its own, from the loop's condition, whatever the command has redirected.
 */
const COMMAND_LOOP_SCRIPT =
  'exec 2>&1 200>&1 201<&0 </dev/null; ' +
  `while { builtin printf '\\0%s%03d' '${MARKER.slice(1)}' $? >&200; IFS= builtin read -r -d '' -u 201 __command; } 2>/dev/null; ` +
  'do builtin eval "$__command" 200>&- 201<&-; done'

/** A persistent bash process. */
export class Shell {
  readonly #child: ManagedProcess
  readonly #started: Promise<number | Exit>
  #output = new Output()
  /** The end of the stream, where a marker may have begun. */
  #pendingText = ''
  #onMarker: ((code: number) => void) | undefined

  constructor(sandbox: Sandbox) {
    this.#child = sandbox.start(COMMAND_LOOP_SCRIPT)
    this.#child.process.stdout?.on('data', (text: string) => this.#handleChunk(text))
    this.#started = this.#waitForMarker()
  }

  /** Resolves to the command's exit code, or to the shell's exit if the command ended it. */
  async run(command: string): Promise<{ output: Output; end: number | Exit }> {
    if (typeof (await this.#started) !== 'number')
      throw new Error(`bash did not start: ${this.#child.output}`)
    this.#child.process.stdin?.write(`${command}\0`)
    const end = await this.#waitForMarker()
    const output = this.#output
    this.#output = new Output()
    if (typeof end !== 'number') output.add(this.#pendingText)
    return { output, end }
  }

  /** Ends the shell and all that it started. */
  stop(): Promise<void> {
    return this.#child.stop()
  }

  #waitForMarker(): Promise<number | Exit> {
    return Promise.race([new Promise<number>((resolve) => (this.#onMarker = resolve)), this.#child.exited])
  }

  #handleChunk(chunk: string): void {
    const text = this.#pendingText + chunk
    const length = MARKER.length + CODE_DIGITS
    const markerIndex = text.indexOf(MARKER)
    const hasMarker = markerIndex !== -1 && markerIndex + length <= text.length
    const outputEnd = hasMarker ? markerIndex : Math.max(0, text.length - length)
    this.#output.add(text.slice(0, outputEnd))
    this.#pendingText = text.slice(hasMarker ? markerIndex + length : outputEnd)
    if (hasMarker) this.#onMarker?.(Number(text.slice(markerIndex + MARKER.length, markerIndex + length)))
  }
}
