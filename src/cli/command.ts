import { parseArgs, type ParseArgsConfig } from 'node:util'
import { quoteText } from '../core/text.ts'
import { findIntendedName } from '../core/typos.ts'
import { UsageError } from './exit.ts'

type Options = NonNullable<ParseArgsConfig['options']>

/** Takes the arguments after the command name, and resolves to the exit code. */
export type Command = (args: string[]) => Promise<number>

interface CommandDefinition<CommandOptions extends Options> {
  name: string
  /** The text of `--help`, after "Usage: vitest-cua <name> ". */
  help: string
  options: CommandOptions
  /** The maximum number of positional arguments. Defaults to 0. */
  maxPositionals?: number
  run: (
    values: ReturnType<typeof parseArgs<{ options: CommandOptions }>>['values'],
    positionals: string[],
  ) => number | Promise<number>
}

export function defineCommand<const CommandOptions extends Options>(
  definition: CommandDefinition<CommandOptions>,
): Command {
  const { name, help, options, maxPositionals = 0, run } = definition
  return async (args) => {
    if (args.includes('--help') || args.includes('-h')) {
      console.log(`Usage: vitest-cua ${name} ${help}`)
      return 0
    }
    const createUsageError = (problem: string) => new UsageError(`${problem} See: vitest-cua ${name} --help`)
    // Validate here, because the errors of a strict `parseArgs` suggest remedies that do not apply.
    for (const token of parseArgs({ args, options, strict: false, tokens: true }).tokens) {
      const problem = token.kind === 'option' && validateFlag(token, options)
      if (problem) throw createUsageError(problem)
    }
    const { values, positionals } = parseArgs({ args, options, allowPositionals: true })
    const extraArgument = positionals[maxPositionals]
    if (extraArgument !== undefined)
      throw createUsageError(`Unexpected argument ${quoteText(extraArgument)}.`)
    return run(values, positionals)
  }
}

interface FlagToken {
  name: string
  rawName: string
  value?: string
  inlineValue?: boolean
}

function validateFlag(
  { name, rawName, value, inlineValue }: FlagToken,
  options: Options,
): string | undefined {
  if (!Object.hasOwn(options, name)) {
    const suggestion = name.length > 1 && findIntendedName(name, Object.keys(options))
    return `Unknown flag ${quoteText(rawName)}.${suggestion ? ` Did you mean --${suggestion}?` : ''}`
  }
  if (options[name]?.type === 'boolean') return value === undefined ? undefined : `${rawName} takes no value.`
  return value === undefined || (!inlineValue && value.startsWith('-'))
    ? `${rawName} needs a value.`
    : undefined
}
