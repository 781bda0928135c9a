import { existsSync, mkdirSync, readFileSync } from 'node:fs'
import { dirname, join, relative, resolve } from 'node:path'
import { CuaError } from '../core/errors.ts'
import { escapeControls } from '../core/text.ts'
import { createOutputDirectory, getOutputPaths } from '../session/output.ts'

/** Returns `directory` and its ancestors, nearest first. */
function listAncestors(directory: string): string[] {
  const parent = dirname(directory)
  return parent === directory ? [directory] : [directory, ...listAncestors(parent)]
}

/** Searches upward from the working directory for `name`, stopping at the Git root. */
export function findDirectoryWith(name: string): string | undefined {
  for (const directory of listAncestors(process.cwd())) {
    if (existsSync(join(directory, name))) return directory
    if (existsSync(join(directory, '.git'))) break
  }
  return undefined
}

/** Resolves `explicitPath`, or else the last run's file in `.cua/`. Throws if the file does not exist. */
export function resolveRunOutput(kind: 'log' | 'report', explicitPath: string | undefined): string {
  const defaultPath = getOutputPaths('.')[kind]
  const file = resolve(explicitPath ?? join(findDirectoryWith(defaultPath) ?? '.', defaultPath))
  if (existsSync(file)) return file
  const remedy = explicitPath ? 'Check the path.' : 'Run the tests first: npx vitest-cua run'
  throw new CuaError(`There is no ${formatPath(file)}. ${remedy}`)
}

export function readText(file: string): string {
  return existsSync(file) ? new TextDecoder().decode(readFileSync(file)) : ''
}

/** Formats a path for the terminal, relative to the working directory. */
export function formatPath(file: string): string {
  return escapeControls(relative(process.cwd(), file) || '.')
}

export function findProjectRoot(): string {
  return findDirectoryWith('package.json') ?? process.cwd()
}

/** The nearest existing `.cua` directory, or else the project root's. */
export function findOutputDirectory(): string {
  return getOutputPaths(findDirectoryWith(getOutputPaths('.').directory) ?? findProjectRoot()).directory
}

/** Returns the path for an output file of `show`, and creates its directory. */
export function createShowOutputPath(name: string): string {
  createOutputDirectory(findProjectRoot())
  const directory = join(getOutputPaths(findProjectRoot()).directory, 'show')
  mkdirSync(directory, { recursive: true })
  return join(directory, name)
}
