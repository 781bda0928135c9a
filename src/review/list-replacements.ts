import path from 'node:path'
import { BackupStore } from '../cassette/backups.ts'
import { hasCassette, readCassette } from '../cassette/cassette.ts'
import { tryReadCassette } from '../strategies/create-strategy.ts'
import type { ChangeList } from './change-collector.ts'
import { listCassetteChanges } from './list-changes.ts'

/** Lists the distinct changes in the cassettes that a run has just replaced. Their backups are the old versions. */
export function listReplacementChanges(
  outputDirectory: string,
  replacedCassettes: string[],
): Promise<ChangeList> {
  const root = path.dirname(outputDirectory)
  const backups = new Map(
    new BackupStore(outputDirectory)
      .listHistories()
      .map(([newest]) => [newest!.cassetteDirectory, newest!.directory]),
  )
  const pairs = replacedCassettes
    .toSorted()
    .values()
    .flatMap((cassette) => {
      const directory = path.resolve(root, cassette)
      const newCassette = hasCassette(directory) ? readCassette(directory) : undefined
      // A cassette that had a merge conflict has no single old version.
      const oldCassette = tryReadCassette(backups.get(directory))
      return oldCassette ? [{ directory, oldCassette, newCassette }] : []
    })
  return listCassetteChanges(pairs, { root, includesCloseUps: true })
}
