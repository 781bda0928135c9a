import { open } from 'node:fs/promises'
import { describeCall } from '../../core/call.ts'
import { isObject } from '../../core/json.ts'
import { formatCount, truncateText } from '../../core/text.ts'
import type { LogEntry } from '../../core/trace.ts'
import { countTokens } from '../../core/usage.ts'
import { defineCommand } from '../command.ts'
import { resolveRunOutput, formatPath } from '../files.ts'
import { printJson, formatTable, type Cell } from '../table.ts'

export const command = defineCommand({
  name: 'log',
  help: `[file] [flags]

Prints the actions of each test's latest run, from .cua/actions.jsonl.

  -t, --test <text>  Only tests with this text in their name or file
  --tool <name>      Only this tool or action, such as bash, computer or left_click
  --errors           Only actions that failed
  --json             Whole entries as a JSON array, in place of the table

Exits with 1 if there is no log.`,
  options: {
    test: { type: 'string', short: 't' },
    tool: { type: 'string' },
    errors: { type: 'boolean' },
    json: { type: 'boolean' },
  },
  maxPositionals: 1,
  async run({ test = '', tool, errors, json }, [file]) {
    const allEntries = await readLog(resolveRunOutput('log', file))
    const entries = allEntries.filter(
      (entry) =>
        `${entry.file} > ${entry.test}`.toLowerCase().includes(test.toLowerCase()) &&
        (!tool || [entry.tool, entry.arguments.action].includes(tool)) &&
        (!errors || entry.error !== undefined),
    )
    if (json) printJson(entries)
    else if (entries.length === 0)
      console.log(`No entry matches. The log has ${formatCount(allEntries.length, 'line')}.`)
    else
      console.log(
        formatTable(['Time', 'Test', 'Step', 'Action', 'ms', 'Tokens', 'Result'], entries.map(toTableRow)),
      )
    return 0
  },
})

function describeEntry({ tool, arguments: input }: LogEntry): string {
  if (tool === 'screen') return ['check', ...Object.values(input)].join(' ')
  // The input of a `desktop` call has the same form as a computer action's.
  return tool === 'desktop'
    ? `test: ${describeCall({ tool: 'computer', input })}`
    : describeCall({ tool, input })
}

function toTableRow(entry: LogEntry): Cell[] {
  const outcome = entry.error === undefined ? (entry.result ?? '') : `ERROR ${entry.error}`
  return [
    entry.time.slice(11, 23),
    truncateText(entry.test, 40),
    entry.step,
    truncateText(describeEntry(entry), 60),
    entry.duration,
    entry.tokens && countTokens(entry.tokens),
    truncateText(outcome.split('\n')[0] ?? '', 100),
  ]
}

async function readLog(file: string): Promise<LogEntry[]> {
  const entries: LogEntry[] = []
  let invalidLineCount = 0
  for await (const line of (await open(file)).readLines()) {
    const value = parseLine(line.trim())
    if (isLogEntry(value)) entries.push(value)
    else if (line.trim()) invalidLineCount++
  }
  // A crash can truncate the last line, so invalid lines are skipped instead of failing the command.
  if (invalidLineCount > 0)
    console.error(`Left out ${formatCount(invalidLineCount, 'damaged line')} of ${formatPath(file)}.`)
  return entries
}

function parseLine(line: string): unknown {
  try {
    return JSON.parse(line)
  } catch {
    return undefined
  }
}

function isLogEntry(value: unknown): value is LogEntry {
  if (!isObject(value) || !isObject(value.arguments)) return false
  const texts = [value.time, value.file, value.test, value.tool, value.result ?? '', value.error ?? '']
  const numbers = [value.duration, value.step ?? 0]
  return (
    texts.every((text) => typeof text === 'string') && numbers.every((number) => typeof number === 'number')
  )
}
