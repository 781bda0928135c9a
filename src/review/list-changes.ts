import { toRelativePath } from '../cassette/paths.ts'
import { diffCassettes, type CassettePair } from './cassettes/diff-cassettes.ts'
import { ChangeCollector, type ChangeList } from './change-collector.ts'
import { ScreenDiffer } from './screens/screen-differ.ts'

/** Lists the distinct changes in `pairs`. The cassette paths in the result are relative to `root`. */
export async function listCassetteChanges(
  pairs: Iterable<CassettePair>,
  { root, includesCloseUps }: { root: string; includesCloseUps?: boolean },
): Promise<ChangeList> {
  const collector = new ChangeCollector({ includesCloseUps })
  const differ = new ScreenDiffer()
  for (const pair of pairs) {
    const name = (pair.newCassette ?? pair.oldCassette)!.data.test.join(' > ')
    const test = { name, cassette: toRelativePath(root, pair.directory) }
    for await (const changeSet of diffCassettes(pair, differ)) await collector.addChanges(test, changeSet)
  }
  return collector.listChanges()
}
