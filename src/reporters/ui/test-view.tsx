import { useMemo, useState } from 'preact/hooks'
import { formatCount } from '../../core/text.ts'
import type { ReportTest } from '../report-data.ts'
import { DriftTable } from './drift.tsx'
import { Filmstrip } from './filmstrip.tsx'
import { toPlainText } from './model/format.ts'
import { buildTimeline, getInitialIndex } from './model/timeline-items.ts'
import { Notices } from './notices.tsx'
import type { Route } from './route.ts'
import { StepView } from './step-view.tsx'
import { Statistics } from './summary.tsx'
import { Timeline } from './timeline.tsx'
import { FailureSummary } from './failure-summary.tsx'
import { TextBlock, DescriptionList, Collapsible, Icon } from './widgets.tsx'

export function TestView({ test, route }: { test: ReportTest; route: Route }) {
  const { trace } = test
  const timeline = useMemo(() => buildTimeline(test), [test])
  const { items, previousItems } = timeline
  const item = items[route.step ?? -1] ?? items[getInitialIndex(items)]
  // By item index, the index of the old item that the user selected in place of its baseline.
  const [baselineOverrides, setBaselineOverrides] = useState<Record<number, number>>({})
  const old = item && (previousItems?.[baselineOverrides[item.index] ?? -1] ?? item.baseline)

  return (
    <article>
      <header class="title">
        <div>
          <h2>
            <Icon name={test.state} /> {test.name}
          </h2>
          <p class="muted">
            {test.project && `[${test.project}] `}
            {test.line ? `${test.file}:${test.line}` : test.file}
          </p>
        </div>
        {trace && <Statistics tests={[test]} time={test.duration} />}
      </header>
      {test.state === 'failed' && <FailureSummary test={test} items={items} />}
      <Notices test={test} timeline={timeline} />
      {item && (
        <>
          <Timeline test={test} items={items} current={item} filter={route.filter}>
            {previousItems && (
              <Filmstrip
                label="Old recording"
                showsLabel
                items={previousItems}
                current={old}
                onSelect={(index) => setBaselineOverrides({ ...baselineOverrides, [item.index]: index })}
              />
            )}
          </Timeline>
          <StepView test={test} item={item} old={old} />
        </>
      )}
      {trace?.drift && <DriftTable test={test} drift={trace.drift} />}
      {trace && (
        <section class="card collapsibles" aria-label="Apps and cassette">
          {trace.apps.map(({ command, output, exit }) => (
            <Collapsible
              open={test.state === 'failed' && output !== ''}
              title={
                <>
                  Output of <code>{command}</code> {exit && <span class="badge warn">{exit}</span>}{' '}
                  <span class="muted">
                    {output ? formatCount(output.trimEnd().split('\n').length, 'line') : 'none'}
                  </span>
                </>
              }
            >
              {() => <TextBlock>{toPlainText(output) || 'It printed nothing.'}</TextBlock>}
            </Collapsible>
          ))}
          <Collapsible title="Cassette">
            {() => (
              <DescriptionList
                entries={{
                  Directory: <code>{trace.cassette}</code>,
                  Recorded: trace.recording && new Date(trace.recording.recordedAt).toLocaleString(),
                  Model: trace.recording?.models.join(', '),
                  Screen: trace.recording && `${trace.recording.size.width}×${trace.recording.size.height}`,
                  Desktop: trace.desktop,
                }}
              />
            )}
          </Collapsible>
        </section>
      )}
    </article>
  )
}
