import type { ComponentChildren } from 'preact'
import { useEffect, useMemo } from 'preact/hooks'
import { formatCount } from '../../core/text.ts'
import type { ReportTest } from '../report-data.ts'
import { AttemptSelector } from './attempt-selector.tsx'
import type { RunData } from './model/run-data.ts'
import { getChangesHash, useRoute } from './route.ts'
import { RunChanges } from './run-changes.tsx'
import { Summary } from './summary.tsx'
import { TestList, getTestTags } from './test-list.tsx'

/** The sort key of `test`: running and failed tests have the lowest. */
function getSortRank(test: ReportTest): number {
  const tags = getTestTags(test)
  return [
    'running',
    'failed',
    'interrupted',
    'flaky',
    'drifted',
    'changed',
    'passed',
    'stored',
    'skipped',
  ].findIndex((tag) => tags.includes(tag))
}

export function App({
  run,
  status,
  children,
}: {
  run: RunData
  status?: string
  children?: ComponentChildren
}) {
  const route = useRoute()
  const tests = useMemo(() => run.tests.toSorted((a, b) => getSortRank(a) - getSortRank(b)), [run.tests])
  const linkedTest = tests.find(({ id }) => id === route.test)
  const { changes = [] } = run
  const showsChanges = changes.length > 0 && route.test === undefined
  const test = showsChanges ? undefined : (linkedTest ?? tests[0])
  const failedCount = tests.filter(({ state }) => state === 'failed').length

  useEffect(() => {
    document.title = `${failedCount ? `${failedCount} failed · ` : ''}vitest-cua report`
  }, [failedCount])

  return (
    <>
      <button class="skip" onClick={() => document.querySelector('main')?.focus()}>
        Skip to the test
      </button>
      <Summary run={run} status={status} />
      <TestList tests={tests} current={test} route={route} />
      <main tabIndex={-1}>
        {children}
        {route.test !== undefined && !linkedTest && (
          <p class="notice">The linked test is not in this report.</p>
        )}
        {changes.length > 0 && !showsChanges && (
          <a href={getChangesHash()}>← {formatCount(changes.length, 'distinct change')} in this run</a>
        )}
        {showsChanges ? (
          <RunChanges changes={changes} tests={tests} />
        ) : test ? (
          <AttemptSelector key={test.id} test={test} route={linkedTest ? route : {}} />
        ) : (
          <p class="empty">{status ? 'No test has started yet.' : 'No cuaTest ran.'}</p>
        )}
      </main>
    </>
  )
}
