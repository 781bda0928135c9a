import { lstatSync, readdirSync } from 'node:fs'
import { join } from 'node:path'
import { formatCount, formatDollars, escapeControls } from '../../core/text.ts'
import { defineCommand } from '../command.ts'
import { formatPath } from '../files.ts'
import { describeStatus, buildInventory, getTestName } from '../inventory/index.ts'
import type { ClassifiedCassette } from '../inventory/status.ts'
import { printJson, formatTable, type Cell } from '../table.ts'

export const command = defineCommand({
  name: 'cassettes',
  help: `[filters] [flags]

Lists the cassettes below this directory: steps, size, model, age, what each cost to record, and whether
its test still exists. It loads the specs to learn that, and runs no test. A filter is a part of a path.

  -c, --config <file>  Vitest's config
  --json               A JSON array, in place of the table

Exits with 1 if a cassette can't be read.`,
  options: { config: { type: 'string', short: 'c' }, json: { type: 'boolean' } },
  maxPositionals: Infinity,
  async run({ config, json }, filters) {
    const summaries = (await buildInventory(filters, config)).map(summarizeCassette)
    if (json) printJson(summaries)
    else if (summaries.length === 0)
      console.log('No cassettes found. Record some: npx vitest-cua run --record  (calls Claude, billed)')
    else printSummaries(summaries)
    for (const { damage } of summaries) if (damage) console.error(`\n${escapeControls(damage)}`)
    return summaries.some(({ damage }) => damage) ? 1 : 0
  },
})

type CassetteSummary = ReturnType<typeof summarizeCassette>

function summarizeCassette(item: ClassifiedCassette) {
  const { directory, spec, status, readError: damage } = item
  const recording = item.cassette?.recording()
  return {
    folder: formatPath(directory),
    spec: formatPath(spec),
    test: getTestName(item),
    status,
    detail: describeStatus(item),
    damage,
    steps: recording?.steps.filter(({ kind }) => kind === 'call').length,
    bytes: readdirSync(directory).reduce((total, name) => total + lstatSync(join(directory, name)).size, 0),
    models: recording?.models,
    recordedAt: recording?.recordedAt,
    cost: recording?.cost,
  }
}

function printSummaries(summaries: CassetteSummary[]): void {
  const rows = summaries.map(
    ({ folder: directory, steps, bytes, models, recordedAt, cost, detail }): Cell[] => [
      directory,
      steps,
      { right: formatKilobytes(bytes) },
      models?.join(', ') ?? '(damaged)',
      { right: recordedAt ? formatAge(recordedAt) : '' },
      { right: cost === undefined ? '' : formatDollars(cost) },
      detail,
    ],
  )
  const sumField = (field: 'bytes' | 'cost') =>
    summaries.reduce((total, summary) => total + (summary[field] ?? 0), 0)
  console.log(formatTable(['Cassette', 'Steps', 'Size', 'Model', 'Age', 'Cost', 'Test'], rows))
  console.log(
    `\n${formatCount(rows.length, 'cassette')}, ${formatKilobytes(sumField('bytes'))}, recorded for ${formatDollars(sumField('cost'))}`,
  )
  if (summaries.some(({ status }) => status === 'orphan' || status === 'renamed')) {
    console.log('To remove orphans, and give renamed tests their cassettes: npx vitest-cua prune')
  }
}

function formatKilobytes(bytes: number): string {
  return `${Math.ceil(bytes / 1000).toLocaleString('en-US')} kB`
}

function formatAge(time: string): string {
  const minutes = Math.max(0, Math.floor((Date.now() - Date.parse(time)) / 60_000))
  if (minutes < 60) return `${minutes} min`
  return minutes < 24 * 60 ? `${Math.floor(minutes / 60)} h` : `${Math.floor(minutes / (24 * 60))} d`
}
