import { text as readStream } from 'node:stream/consumers'
import { getErrorMessage } from '../../core/errors.ts'
import { quoteText } from '../../core/text.ts'
import type { Command } from '../command.ts'
import { ACTION_HELP } from '../drive/action-help.ts'
import { sendRequest } from '../drive/client.ts'
import { formatState, isErrorState } from '../drive/format-state.ts'
import type { DriveState } from '../drive/protocol.ts'
import { reportError, UsageError } from '../exit.ts'

const HELP = `Usage: vitest-cua drive <command> [--json]

Lets a coding agent perform the tasks of a test and record its cassette. It needs no API key.

  start [filters]   Run the selected tests in the background, and print the first task
    --record          Record them again, and not only what is missing
    --heal            Replay them, and take over at a divergence
    --idle-timeout N  Stop after N seconds without a command (default 1800)
  act JSON          Perform one action or an array of them ("-" reads standard input)
  done SUMMARY      Declare the task complete
  fail REASON       Declare that the task cannot be done, which fails the test
  answer JSON       Answer a check with true or false, or a question with its value
  status            Print the pending task or the result, waiting for it if necessary
  stop              End the run

Actions:
${ACTION_HELP}`

export const command: Command = async (allArgs) => {
  const isJson = allArgs.includes('--json')
  const [name, ...args] = allArgs.filter((arg) => arg !== '--json')
  if (name === undefined || allArgs.includes('--help') || allArgs.includes('-h')) {
    console.log(HELP)
    return 0
  }
  try {
    const state = await runSubcommand(name, args)
    console.log(isJson ? JSON.stringify(state) : formatState(state, name === 'status'))
    return isErrorState(state) ? 1 : 0
  } catch (error) {
    if (isJson) console.log(JSON.stringify({ status: 'error', error: getErrorMessage(error) }))
    return reportError(error)
  }
}

async function runSubcommand(name: string, args: string[]): Promise<DriveState> {
  switch (name) {
    case 'start': {
      const { startRun } = await import('../drive/start-run.ts')
      const runArgs = args.flatMap((arg) =>
        arg.startsWith('--idle-timeout=') ? arg.split(/=(.*)/s, 2) : arg,
      )
      const flagIndex = runArgs.indexOf('--idle-timeout')
      const idleTimeoutSeconds = flagIndex < 0 ? undefined : Number(runArgs.splice(flagIndex, 2)[1])
      return startRun(runArgs, idleTimeoutSeconds)
    }
    case 'act':
      return sendRequest({ type: name, actions: await parseJsonArgument(name, args) })
    case 'answer':
      return sendRequest({ type: name, value: await parseJsonArgument(name, args) })
    case 'done':
      return sendRequest({ type: name, summary: joinTextArguments(name, 'SUMMARY', args) })
    case 'fail':
      return sendRequest({ type: name, reason: joinTextArguments(name, 'REASON', args) })
    case 'status':
    case 'stop':
      if (args[0] !== undefined) throw createUsageError(`Unexpected argument ${quoteText(args[0])}.`)
      return sendRequest({ type: name })
    default:
      throw createUsageError(`Unknown command ${quoteText(name)}.`)
  }
}

function createUsageError(problem: string): UsageError {
  return new UsageError(`${problem} See: vitest-cua drive --help`)
}

function joinTextArguments(name: string, parameter: string, args: string[]): string {
  const text = args.join(' ').trim()
  if (text === '') throw createUsageError(`drive ${name} needs a ${parameter} of one sentence.`)
  return text
}

async function parseJsonArgument(name: string, args: string[]): Promise<unknown> {
  if (args.length !== 1)
    throw createUsageError(`drive ${name} needs one JSON argument in single quotes, and got ${args.length}.`)
  const json = args[0] === '-' ? await readStream(process.stdin) : args[0]!
  try {
    return JSON.parse(json)
  } catch (error) {
    throw createUsageError(`The argument of drive ${name} is not JSON: ${getErrorMessage(error)}.`)
  }
}
