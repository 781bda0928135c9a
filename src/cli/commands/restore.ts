import { cpSync, mkdtempDisposableSync } from 'node:fs'
import path from 'node:path'
import { BackupStore, type Backup } from '../../cassette/backups.ts'
import { hasCassette } from '../../cassette/cassette.ts'
import { installCassetteFiles } from '../../cassette/store.ts'
import { CuaError } from '../../core/errors.ts'
import { formatCount, quoteText } from '../../core/text.ts'
import { defineCommand } from '../command.ts'
import { UsageError } from '../exit.ts'
import { findOutputDirectory, formatPath } from '../files.ts'
import { formatTable } from '../table.ts'

export const command = defineCommand({
  name: 'restore',
  help: `[filters] [flags]

Restores cassettes that a run replaced or removed, or that prune removed, from .cua/backups. A filter is
a part of a cassette's path. Without a filter, it lists the backups and changes nothing. The cassette
that a restore replaces is backed up too.

  --index <number>  Which backup of each cassette to restore. The default, 1, is the newest

Exits with 1 if no backup matches.`,
  options: { index: { type: 'string' } },
  maxPositionals: Infinity,
  run({ index = '1' }, filters) {
    if (!/^[1-9]\d*$/.test(index))
      throw new UsageError(`--index must be a positive integer, but got ${quoteText(index)}.`)
    const outputDirectory = findOutputDirectory()
    const histories = new BackupStore(outputDirectory).listHistories()
    if (filters.length === 0) {
      printHistories(histories)
      return 0
    }
    const backups = histories
      .flatMap((history) => history[Number(index) - 1] ?? [])
      .filter(({ cassetteDirectory }) =>
        filters.some((filter) => formatPath(cassetteDirectory).includes(filter)),
      )
    if (backups.length === 0) {
      throw new CuaError(
        `No backup with index ${index} matches ${filters.map((filter) => quoteText(filter)).join(' or ')}. List the backups with: npx vitest-cua restore`,
      )
    }
    for (const backup of backups) restoreBackup(backup, outputDirectory)
    console.log(`Restored ${formatCount(backups.length, 'cassette')}.`)
    return 0
  },
})

function printHistories(histories: Backup[][]): void {
  if (histories.length === 0) return console.log('There are no backups.')
  const rows = histories
    .toSorted(([a], [b]) => a!.cassetteDirectory.localeCompare(b!.cassetteDirectory))
    .flatMap((history) =>
      history.map(({ cassetteDirectory, createdAt, reason }, index) => [
        formatPath(cassetteDirectory),
        index + 1,
        reason,
        createdAt.toISOString().slice(0, 19).replace('T', ' '),
      ]),
    )
  console.log(formatTable(['Cassette', 'Index', 'Reason', 'Time (UTC)'], rows))
  console.log('\nTo restore the newest backup of a cassette: npx vitest-cua restore <part of its path>')
}

function restoreBackup({ directory, cassetteDirectory }: Backup, outputDirectory: string): void {
  // Backing up the current cassette can evict the oldest backup, which may be the one to restore.
  using copy = mkdtempDisposableSync(path.join(outputDirectory, 'restore-'))
  cpSync(directory, copy.path, { recursive: true, verbatimSymlinks: true })
  if (hasCassette(cassetteDirectory))
    new BackupStore(outputDirectory).createBackup(cassetteDirectory, 'replaced')
  installCassetteFiles(copy.path, cassetteDirectory)
  console.log(`restored  ${formatPath(cassetteDirectory)}`)
}
