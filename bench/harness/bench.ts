import * as fs from 'node:fs'
import { basename, join } from 'node:path'
import type { Recordings } from './recordings.ts'
import type { Result } from './run.ts'

/** A row of the results table. A row without a target is informational. */
export interface Row {
  measure: string
  result: string
  target?: string
  met?: boolean
}

/** The options and services passed to each section. */
export interface Bench {
  recordings: Recordings
  /** How many replays the soak makes. */
  count: number
  /** How many times the `apps` section replays each app. */
  replayCount: number
  /** How many times each timing is taken. */
  rounds: number
  seed: number
  /** Keeps the cases that `--only` selects. */
  select: <Item>(items: Item[], getName: (item: Item) => string) => Item[]
  /** Reports a failed case and saves its evidence. */
  reportFailure: (result: Result, reason: string) => void
}

export const getCaseName = ({ flow, label }: Pick<Result, 'flow' | 'label'>) => `${flow.name}: ${label}`

/** Copies a case's error, log, cassette and screenshots out of its temporary project, and returns their directory. */
export function saveEvidence(result: Result, parent: string): string {
  const directory = join(
    parent,
    `${getCaseName(result)} ${basename(result.directory)}`.replaceAll(/\W+/g, '-'),
  )
  fs.cpSync(result.directory, directory, { recursive: true })
  fs.copyFileSync(join(result.root, 'output.txt'), join(directory, 'output.txt'))
  const { env, wrapperCommand, error } = result
  fs.writeFileSync(join(directory, 'error.txt'), `${JSON.stringify({ env, wrapperCommand })}\n${error}\n`)
  const screenshotDirectory = /\.cua\/\S+(?=\/[^/\s]+\.png)/.exec(error)?.[0]
  if (screenshotDirectory) fs.cpSync(join(result.root, screenshotDirectory), directory, { recursive: true })
  return directory
}

export function computeMedian(values: number[]): number {
  const sorted = values.toSorted((a, b) => a - b)
  return ((sorted[(sorted.length - 1) >> 1] ?? NaN) + (sorted[sorted.length >> 1] ?? NaN)) / 2
}

export function getDirectorySize(directory: string): number {
  const files = fs
    .readdirSync(directory, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
  return files.reduce((sum, file) => sum + fs.statSync(join(file.parentPath, file.name)).size, 0)
}

export function formatTable(rows: Row[]): string {
  const formatStatus = (met?: boolean) => (met === undefined ? '' : met ? 'met' : '**missed**')
  const lines = rows.map(
    (row) => `| ${[row.measure, row.target ?? '', row.result, formatStatus(row.met)].join(' | ')} |`,
  )
  return ['| Measure | Target | Result | |', '|---|---|---|---|', ...lines].join('\n')
}
