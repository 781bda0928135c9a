import { useMemo, useState } from 'preact/hooks'
import type { ReportTest } from '../report-data.ts'
import type { Route } from './route.ts'
import { TestView } from './test-view.tsx'

/** Shows a test. A flaky test opens at its failed attempt, and can be switched to the attempt that passed. */
export function AttemptSelector({ test, route }: { test: ReportTest; route: Route }) {
  const [showsFailure, setShowsFailure] = useState(true)
  const failedTest = useMemo(
    (): ReportTest | undefined =>
      test.failedAttempt && { ...test, trace: undefined, ...test.failedAttempt, state: 'failed' },
    [test],
  )
  return (
    <>
      {failedTest && (
        <p class="notice">
          This test is flaky: it failed, and then passed on a retry.{' '}
          <button onClick={() => setShowsFailure(!showsFailure)}>
            {showsFailure ? 'Show the attempt that passed' : 'Show the attempt that failed'}
          </button>
        </p>
      )}
      <TestView key={showsFailure} test={(showsFailure && failedTest) || test} route={route} />
    </>
  )
}
