import { createRequire } from 'node:module'
import { dirname, join } from 'node:path'
import { pathToFileURL } from 'node:url'
import { CuaError } from '../core/errors.ts'
import { applyFlags } from './flags.ts'
import { findNodeProblem } from './node-version.ts'

/** The path of a module of the project's own Vitest, or else of the one installed beside this package. */
export function resolveVitest(specifier: string): string {
  try {
    return createRequire(import.meta.url).resolve(specifier, { paths: [process.cwd(), import.meta.dirname] })
  } catch {
    throw new CuaError('Vitest is not installed in this project. Install it: npm install --save-dev vitest')
  }
}

/** `manifest` is the path of a package.json. */
export function readVersion(manifest: string): string {
  const { version }: { version?: unknown } = createRequire(import.meta.url)(manifest)
  return String(version)
}

/** Runs Vitest's command line in this process, so that signals, the terminal and the exit code are its own. */
export async function runVitest(argv: string[]): Promise<void> {
  const args = applyFlags(argv)
  if (args[0] === '--version' || args[0] === '-v')
    console.log(`vitest-cua/${readVersion('../../package.json')}`)
  const problem = findNodeProblem()
  if (problem) throw new CuaError(`${problem.cause} ${problem.remedy}`)
  const bin = join(dirname(resolveVitest('vitest/package.json')), 'vitest.mjs')
  process.argv = [process.execPath, bin, ...args]
  await import(pathToFileURL(bin).href)
}
