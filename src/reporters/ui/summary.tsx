import { formatDollars } from '../../core/text.ts'
import type { ReportTest } from '../report-data.ts'
import type { RunData } from './model/run-data.ts'
import { formatCompactNumber, formatDuration, formatPercent } from './model/format.ts'
import { computeTotals } from './model/totals.ts'
import { DescriptionList, Icon } from './widgets.tsx'

export function Statistics({ tests, time }: { tests: ReportTest[]; time: number }) {
  const { stepCount, tokenCount, recordingCost, spentCost, savedCost, driftRequestCount, agreementCount } =
    computeTotals(tests)
  return (
    <DescriptionList
      kind="statistics"
      entries={{
        Agreement: driftRequestCount > 0 && (
          <span class={agreementCount < driftRequestCount ? 'bad' : 'good'}>
            {formatPercent(agreementCount, driftRequestCount)} ({agreementCount} of {driftRequestCount})
          </span>
        ),
        Time: time > 0 && formatDuration(time),
        Steps: stepCount.toLocaleString('en-US'),
        Tokens: formatCompactNumber(tokenCount),
        'Cost to record': formatDollars(recordingCost),
        'Paid now': (spentCost > 0 || driftRequestCount > 0) && formatDollars(spentCost),
        Saved: savedCost > 0 && formatDollars(savedCost),
      }}
    />
  )
}

function toggleTheme(): void {
  const { style } = document.documentElement
  const isDark = style.colorScheme
    ? style.colorScheme === 'dark'
    : matchMedia('(prefers-color-scheme: dark)').matches
  style.colorScheme = isDark ? 'light' : 'dark'
}

export function Summary({ run, status }: { run: RunData; status?: string }) {
  const started = new Date(run.startedAt).toLocaleString(undefined, {
    dateStyle: 'medium',
    timeStyle: 'short',
  })
  return (
    <header class="summary">
      <h1>vitest-cua</h1>
      <span class="badge">{run.tests[0]?.state === 'stored' ? 'cassette' : run.mode}</span>
      {status && (
        <span class="badge info" role="status">
          {status}
        </span>
      )}
      <time class="muted" dateTime={run.startedAt}>
        {started}
      </time>
      <Statistics tests={run.tests} time={run.duration} />
      <button onClick={toggleTheme}>
        <Icon name="theme" label="Switch between light and dark" />
      </button>
    </header>
  )
}
