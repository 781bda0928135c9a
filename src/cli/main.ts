#!/usr/bin/env node
import { getErrorCode } from '../core/errors.ts'
import type { Command } from './command.ts'
import { reportError } from './exit.ts'
import { HELP } from './help.ts'

/** Commands are imported lazily to keep start-up fast. */
const COMMANDS = new Map<string, () => Promise<{ command: Command }>>([
  ['setup', () => import('./commands/setup.ts')],
  ['doctor', () => import('./commands/doctor.ts')],
  ['drive', () => import('./commands/drive.ts')],
  ['mcp', () => import('./commands/mcp.ts')],
  ['report', () => import('./commands/report.ts')],
  ['review', () => import('./commands/review.ts')],
  ['log', () => import('./commands/log.ts')],
  ['show', () => import('./commands/show.ts')],
  ['cassettes', () => import('./commands/cassettes.ts')],
  ['restore', () => import('./commands/restore.ts')],
  ['prune', () => import('./commands/prune.ts')],
])

async function main(args: string[]): Promise<void> {
  const [commandName = '', ...commandArgs] = args
  const loadCommand = COMMANDS.get(commandName)
  if (loadCommand) {
    // A reader such as `head` may close the pipe early.
    process.stdout.on('error', (error) =>
      process.exit(getErrorCode(error) === 'EPIPE' ? 0 : reportError(error)),
    )
    process.exitCode = await (await loadCommand()).command(commandArgs)
  } else if (commandName === '--help' || commandName === '-h') {
    console.log(HELP)
  } else {
    const { runVitest } = await import('./project-vitest.ts')
    await runVitest(args)
  }
}

try {
  await main(process.argv.slice(2))
} catch (error) {
  process.exitCode = reportError(error)
}
