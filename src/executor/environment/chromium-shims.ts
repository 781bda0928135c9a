import { existsSync, mkdirSync, writeFileSync } from 'node:fs'
import path from 'node:path'
import { findProgram } from '../process/managed-process.ts'
import { addChromiumFlags, detectChromiumRuntime, readFileHeader } from './renderers.ts'

/** How much of a wrapper script is searched for command names. */
const MAX_SCRIPT_BYTES = 16_384
const SHELL_SHEBANG = /^#!.*\b(ba|da|z)?sh\b/
const COMMAND_NAME = /(?<![\w./$-])[a-z][\w.+-]*(?![\w./=+-])/g

export interface ShimRequest {
  /** The program and its arguments. */
  commandLine: string[]
  cwd: string
  searchPath: string
  disableSandbox: boolean
}

const quoteForShell = (text: string) => `'${text.replaceAll("'", String.raw`'\''`)}'`

/** The tokens of `commandLine`, and of the shell scripts that it names, that could be commands. */
function listCommandNames(commandLine: string[], cwd: string): Set<string> {
  const scripts = commandLine.flatMap((argument) => {
    const text = readFileHeader(path.resolve(cwd, argument), MAX_SCRIPT_BYTES)
    return argument.endsWith('.sh') || SHELL_SHEBANG.test(text) ? text.replaceAll(/^\s*#.*/gm, '') : []
  })
  return new Set([...commandLine, ...scripts].flatMap((text) => text.match(COMMAND_NAME) ?? []))
}

/**
 * A wrapper such as `sh -c` or a shell script does not take Chromium's flags. This writes a script into `directory`
 * for each Chromium-based command that the wrapper names, and returns whether there is one. With `directory` first
 * on PATH, the wrapper then runs those commands with the flags.
 */
export function writeChromiumShims(
  directory: string,
  { commandLine, cwd, searchPath, disableSandbox }: ShimRequest,
): boolean {
  const searchDirectories = searchPath.split(path.delimiter)
  let hasShims = false
  for (const name of listCommandNames(commandLine, cwd)) {
    // Most tokens are not commands, and `findProgram` costs an exception for each miss.
    if (!searchDirectories.some((searchDirectory) => existsSync(`${searchDirectory}/${name}`))) continue
    const program = findProgram(name, searchPath, cwd)
    const runtime = program && detectChromiumRuntime(program)
    if (!runtime) continue
    const args = addChromiumFlags(['"$@"'], runtime, disableSandbox)
    mkdirSync(directory, { recursive: true })
    writeFileSync(
      path.join(directory, name),
      `#!/bin/sh\nexec ${quoteForShell(program)} ${args.join(' ')}\n`,
      { mode: 0o755 },
    )
    hasShims = true
  }
  return hasShims
}
