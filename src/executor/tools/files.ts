import { finished } from 'node:stream/promises'
import { Deadline } from '../../core/deadline.ts'
import { ToolError } from '../../core/errors.ts'
import type { Sandbox } from './sandbox.ts'

export interface File {
  sandbox: Sandbox
  /** As Claude gave it: absolute, or relative to the home. */
  path: string
  signal: AbortSignal
}

const MAX_BYTES = 8 * 2 ** 20
const FILE_OPERATION_TIMEOUT_MS = 30_000

/** Prints `file` and the bytes as base64, or `directory` and its non-hidden entries. */
const READ_SCRIPT = `if [ -d "$1" ]; then
  cd "$1" && echo directory && { find . -mindepth 1 -maxdepth 2 -name '.*' -prune -o -print 2>/dev/null | head -n 20000; }
elif [ ! -e "$1" ]; then echo 'it does not exist' >&2; exit 1
elif [ ! -f "$1" ]; then echo 'it is not a regular file' >&2; exit 1
else set -o pipefail; echo file; head -c ${MAX_BYTES + 1} <"$1" | base64
fi`

/** Writes in place, which keeps the file's mode and links. */
const WRITE_SCRIPT = `if [ -e "$1" ] && [ ! -f "$1" ]; then echo 'it is not a regular file' >&2; exit 1; fi
mkdir -p "$(dirname "$1")" && cat >"$1"`

/** Terminates the output of `READ_SCRIPT`. Neither base64 nor a path has a NUL. */
const OUTPUT_TERMINATOR = '\0'
/** Writes only after a line that says so, since a pipe that just closes would empty the file. */
const EDIT_SCRIPT = `${READ_SCRIPT} && printf '\\0' && read -r _ && cat >"$1"`

/** A file's bytes, or a directory's entries two levels deep. */
export async function readFileOrDirectory(file: File): Promise<Buffer | string[]> {
  return parseReadOutput(await runScript(READ_SCRIPT, 'read', file), file)
}

function parseReadOutput(output: string, file: File): Buffer | string[] {
  const [kind, ...lines] = output.trimEnd().split('\n')
  if (kind === 'directory') return lines.map((line) => line.slice('./'.length)).toSorted()
  const bytes = Buffer.from(lines.join(''), 'base64')
  if (bytes.length > MAX_BYTES) throw new ToolError(`Can't read ${file.path}: it is larger than 8 MiB.`)
  return bytes
}

/** Reads and writes in one sandbox, since starting one is most of the work. */
export async function editFile(file: File, edit: (bytes: Buffer) => string): Promise<void> {
  await runScript(EDIT_SCRIPT, 'edit', file, (output) => {
    const content = parseReadOutput(output, file)
    if (Array.isArray(content)) throw new ToolError(`Can't edit ${file.path}: it is a folder.`)
    return `write\n${edit(content)}`
  })
}

export async function writeFile(file: File, text: string): Promise<void> {
  await runScript(WRITE_SCRIPT, 'write', file, text)
}

/** `input` may be a function of what the script prints before `OUTPUT_TERMINATOR`. */
async function runScript(
  script: string,
  verb: string,
  { sandbox, path, signal }: File,
  input: string | ((output: string) => string) = '',
): Promise<string> {
  signal.throwIfAborted()
  // With `./` in front, no name can pass for an option.
  const child = sandbox.start(
    script,
    sandbox.toSandboxPath(path.startsWith('/') ? path : `./${path.replace(/^~(\/|$)/, '')}`),
  )
  const { stdin, stdout, stderr } = child.process
  let [output, errorOutput] = ['', '']
  const inputRequested = Promise.withResolvers<string>()
  stdout?.on('data', (text: string) => {
    output += text
    if (text.endsWith(OUTPUT_TERMINATOR)) inputRequested.resolve(output.slice(0, -OUTPUT_TERMINATOR.length))
  })
  stderr?.on('data', (text: string) => (errorOutput += text))
  const inputPromise = typeof input === 'string' ? Promise.resolve(input) : inputRequested.promise.then(input)
  try {
    const done = Promise.all([child.exited, stdout && finished(stdout), stderr && finished(stderr)])
    const inputSent = inputPromise.then((text) => void stdin?.end(text)).then(() => done)
    using deadline = new Deadline(`the editor tool to ${verb} a file`, FILE_OPERATION_TIMEOUT_MS, signal)
    const [{ code }] = await deadline.wait(
      Promise.race([done, inputSent]),
      () => new ToolError(`Can't ${verb} ${path}: timed out after ${FILE_OPERATION_TIMEOUT_MS} ms.`),
    )
    if (code === 0) return output
    if (errorOutput.startsWith('bwrap:')) throw new Error(`The editor did not start: ${errorOutput}`)
    // Only the system's reason, since the text around it differs from one version of a program to the next.
    const reason = errorOutput.trim().split(': ').at(-1)
    throw new ToolError(`Can't ${verb} ${path}: ${reason}. Your files are in /home/user.`)
  } finally {
    await child.stop()
  }
}
