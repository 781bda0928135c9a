import { spawn } from 'node:child_process'
import { cpSync, rmSync } from 'node:fs'
import { basename, join } from 'node:path'
import { startStandIn } from 'vitest-cua/stand-in'
import { scripts } from './scripts.ts'

export const EXAMPLES_DIRECTORY = join(import.meta.dirname, '..')

/** Runs `vitest-cua run` in `directory` with inherited stdio, and resolves to whether it passed. */
export function runTests(
  directory: string,
  args: string[],
  env: Record<string, string> = {},
): Promise<boolean> {
  const bin = join(EXAMPLES_DIRECTORY, '../dist/cli/main.js')
  const child = spawn(process.execPath, [bin, 'run', ...args], {
    cwd: directory,
    env: { ...process.env, CUA_MODE: 'replay', ...env },
    stdio: 'inherit',
  })
  return new Promise((resolve, reject) =>
    child.on('error', reject).on('close', (code) => resolve(code === 0)),
  )
}

export async function recordWithStandIn(directory: string, args: string[]): Promise<boolean> {
  const api = await startStandIn({ scripts })
  return runTests(directory, ['--record', ...args], api.env).finally(() => api.close())
}

/** A fresh copy of the examples without their cassettes, so that recording leaves the committed ones alone. */
export function copyExamples(): string {
  const copy = join(EXAMPLES_DIRECTORY, '../.demo')
  rmSync(copy, { recursive: true, force: true })
  cpSync(EXAMPLES_DIRECTORY, copy, {
    recursive: true,
    filter: (file) => !/^(__cassettes__|node_modules|\.cua)$/.test(basename(file)),
  })
  return copy
}
