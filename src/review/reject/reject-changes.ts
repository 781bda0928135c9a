import { mkdirSync, mkdtempDisposableSync, rmSync, writeFileSync } from 'node:fs'
import path from 'node:path'
import { BackupStore } from '../../cassette/backups.ts'
import { hasCassette, readCassette, type Cassette } from '../../cassette/cassette.ts'
import { ensureOutputDirectory } from '../../cassette/output-directory.ts'
import { CASSETTE_FILE } from '../../cassette/paths.ts'
import { installCassetteFiles } from '../../cassette/store.ts'
import { CuaError } from '../../core/errors.ts'
import { quoteText } from '../../core/text.ts'
import { diffCassettes } from '../cassettes/diff-cassettes.ts'
import type { CommittedPair } from '../git/changed-cassettes.ts'
import { ScreenDiffer } from '../screens/screen-differ.ts'
import { findObstacle, listKeptChanges, type ChangeSummary } from './plan.ts'
import { writeWithoutChanges } from './rewrite.ts'

export interface Rejection {
  directory: string
  /** Set if the cassette was restored whole and lost other changes: the reason, as a clause. */
  obstacle?: string
}

/**
 * Takes the changes with `ids` out of every cassette. All results are staged before the first cassette is replaced,
 * and each replacement is atomic. After a kill, a second call completes the remaining cassettes.
 */
export async function rejectChanges(
  pairs: Iterable<CommittedPair>,
  ids: ReadonlySet<string>,
  outputDirectory: string,
): Promise<Rejection[]> {
  ensureOutputDirectory(outputDirectory)
  using staging = mkdtempDisposableSync(path.join(outputDirectory, 'reject-'))
  const differ = new ScreenDiffer()
  const unknownIds = new Set(ids)
  const rejections: Rejection[] = []
  for (const pair of pairs) {
    const summaries: ChangeSummary[] = []
    for await (const { changes, frameIndex, oldFrameIndex } of diffCassettes(pair, differ))
      summaries.push({ changes, frameIndex, oldFrameIndex })
    const foundIds = summaries
      .flatMap(({ changes }) => changes.map(({ id }) => id))
      .filter((id) => ids.has(id))
    if (foundIds.length === 0) continue
    for (const id of foundIds) unknownIds.delete(id)
    const obstacle = await stageCassette(
      pair,
      summaries,
      ids,
      path.join(staging.path, `${rejections.length}`),
    )
    rejections.push({ directory: pair.directory, obstacle })
  }
  if (unknownIds.size > 0) {
    const list = [...unknownIds].map((id) => quoteText(id)).join(', ')
    throw new CuaError(
      `No change has the id ${list}, so nothing was rejected. List the ids with: npx vitest-cua review`,
    )
  }
  const backups = new BackupStore(outputDirectory)
  for (const [index, { directory }] of rejections.entries()) {
    const stagedDirectory = path.join(staging.path, `${index}`)
    const isRemoval = !hasCassette(stagedDirectory)
    if (hasCassette(directory)) backups.createBackup(directory, isRemoval ? 'removed' : 'replaced')
    if (isRemoval) {
      rmSync(path.join(directory, CASSETTE_FILE))
      rmSync(directory, { recursive: true })
    } else installCassetteFiles(stagedDirectory, directory)
  }
  return rejections
}

/** Writes the cassette's next version to `stagedDirectory`, or nothing if it is to be removed. Returns the obstacle. */
async function stageCassette(
  { oldCassette, newCassette }: CommittedPair,
  summaries: ChangeSummary[],
  ids: ReadonlySet<string>,
  stagedDirectory: string,
): Promise<string | undefined> {
  if (!oldCassette) return undefined
  let obstacle: string | undefined
  if (newCassette && listKeptChanges(summaries, ids).length > 0) {
    const cassettes: [Cassette, Cassette] = [oldCassette, newCassette]
    obstacle = findObstacle(summaries, ids, cassettes)
    if (!obstacle) {
      await writeWithoutChanges(summaries, ids, cassettes, stagedDirectory)
      // Validates the result before it can replace a cassette.
      readCassette(stagedDirectory)
      return undefined
    }
  }
  mkdirSync(stagedDirectory)
  for (const name of oldCassette.imageNames()) oldCassette.image(name)
  for (const [name, content] of oldCassette.files) writeFileSync(path.join(stagedDirectory, name), content)
  return obstacle
}
