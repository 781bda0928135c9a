import { existsSync, readFileSync } from 'node:fs'
import { createInterface } from 'node:readline/promises'
import { isCI } from '../../core/env-flags.ts'
import { createFile, type Change } from './changes.ts'

const SKILL_SOURCE = new URL('../../../skills/vitest-cua/SKILL.md', import.meta.url)
/** Claude Code reads the second path, and other agents the first. */
const SKILL_PATHS = ['.agents', '.claude'].map((directory) => `${directory}/skills/vitest-cua/SKILL.md`)

export function isSkillInstalled(): boolean {
  return SKILL_PATHS.some((path) => existsSync(path))
}

export function planSkill(): Change[] {
  const text = readFileSync(SKILL_SOURCE, 'utf8')
  return SKILL_PATHS.flatMap((path) => createFile(path, text, 'teaches a coding agent to record tests'))
}

/** Asks whether to install the skill. Resolves to false without a prompt if there is no terminal. */
export async function confirmSkill(): Promise<boolean> {
  if (isSkillInstalled() || isCI() || !process.stdin.isTTY || !process.stdout.isTTY) return false
  using terminal = createInterface({ input: process.stdin, output: process.stdout })
  const question = 'Install the skill that lets your coding agent record tests with no API key? [y/N] '
  return /^y/i.test((await terminal.question(question).catch(() => '')).trim())
}
