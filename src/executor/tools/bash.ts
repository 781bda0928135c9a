import * as v from 'valibot'
import { Deadline } from '../../core/deadline.ts'
import { ToolError } from '../../core/errors.ts'
import { formatSeconds } from '../../core/text.ts'
import type { Tool } from '../../core/tool.ts'
import { describeExit } from '../process/managed-process.ts'
import { parseInput, withoutNul } from './input.ts'
import type { Sandbox } from './sandbox.ts'
import { Shell } from './shell.ts'

const Input = v.object({ command: v.pipe(withoutNul, v.maxLength(2 ** 20, 'it is too long')) })

/** Claude's bash: one shell that keeps its working directory and variables from call to call, started on first use. */
export function createBashTool(sandbox: Sandbox, timeout = 120_000): Tool {
  let shell: Shell | undefined
  // What a stopped command has printed so far depends on timing, so it would never replay.
  const timeoutMessage =
    `The command did not finish in ${formatSeconds(timeout)} and was stopped. The next one gets a new shell. ` +
    'Run long commands in the background, with their output in a file.'

  async function close(): Promise<void> {
    const old = shell
    shell = undefined
    await old?.stop()
  }

  async function runCommand(command: string, signal: AbortSignal): Promise<string> {
    shell ??= new Shell(sandbox)
    using deadline = new Deadline('a bash command to finish', timeout, signal)
    const { output, end } = await deadline.wait(
      shell.run(sandbox.toSandboxPath(command)),
      () => new ToolError(timeoutMessage),
    )
    const text = output.toText(sandbox.toHostPath).replace(/\n$/, '')
    if (end === 0) return text.trim() ? text : '(no output)'
    if (typeof end !== 'number') await close()
    const note =
      typeof end === 'number'
        ? `exit code ${end}`
        : `the shell ${describeExit(end)}; the next command gets a new one`
    return `${text && `${text}\n`}(${note})`
  }

  return {
    name: 'bash',
    definition: { type: 'bash_20250124', name: 'bash' },
    async run(input, signal) {
      signal.throwIfAborted()
      if (input.restart === true) {
        await close()
        if (!input.command) return 'The shell was restarted.'
      }
      return runCommand(parseInput(Input, input).command, signal).catch(async (error: unknown) => {
        await close()
        throw error
      })
    },
    close,
  }
}
