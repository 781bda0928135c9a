import type { DistinctChange } from '../../core/distinct-change.ts'
import { formatCount } from '../../core/text.ts'
import type { ReportTest } from '../report-data.ts'
import { ChangeCard } from './change-card.tsx'
import { getRouteHash } from './route.ts'

/** The first view of a report whose run failed on changes, or stored them. */
export function RunChanges({ changes, tests }: { changes: DistinctChange[]; tests: ReportTest[] }) {
  const testIds = new Map(tests.map(({ trace, id }) => [trace?.cassette, id]))
  const getTestHref = (cassette: string) => {
    const id = testIds.get(cassette)
    return id && getRouteHash(id)
  }
  return (
    <>
      <h2>{formatCount(changes.length, 'distinct change')}, the most suspect first</h2>
      <ol class="changes">
        {changes.map((change) => (
          <ChangeCard key={change.id} change={change} getTestHref={getTestHref} />
        ))}
      </ol>
    </>
  )
}
