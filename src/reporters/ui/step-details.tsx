import stringify from 'json-stringify-pretty-compact'
import { formatDollars } from '../../core/text.ts'
import type { Usage } from '../../core/usage.ts'
import type { ReportTest } from '../report-data.ts'
import { formatDuration, toPlainText } from './model/format.ts'
import type { TimelineItem } from './model/timeline-items.ts'
import { TextBlock, DescriptionList, Collapsible } from './widgets.tsx'

export function StepDetails({
  test: { trace },
  item: { step, durationMs, isStopPoint: stop },
}: {
  test: ReportTest
  item: TimelineItem
}) {
  const divergence = stop ? trace?.divergence : undefined
  const id = divergence?.completion ?? step?.completion
  const completion = trace?.recording?.completions.find((candidate) => candidate.id === id)
  if (!step && !id) return null

  return (
    <div class="pair details">
      <div>
        <DescriptionList
          kind="table"
          entries={{
            Task: step?.task && <span class="prose">{toPlainText(step.task)}</span>,
            Claude: completion?.words && <q class="prose">{toPlainText(completion.words)}</q>,
            Arguments: step?.call && <Json value={step.call.input} />,
            [step?.outcome?.error ? 'Error' : 'Result']: step?.outcome?.text && (
              <TextBlock>{toPlainText(step.outcome.text)}</TextBlock>
            ),
          }}
        />
      </div>
      <div>
        <DescriptionList
          kind="table"
          entries={{
            Duration:
              step &&
              `${durationMs === undefined ? '' : `${formatDuration(durationMs)} in this run, `}${formatDuration(step.duration)} when recorded`,
            Completion: id && (
              <>
                <code>{id}</code> {divergence && <span class="badge danger">diverged</span>}
              </>
            ),
            Follows: completion?.previous && <code>{completion.previous}</code>,
            Model: completion && `${completion.model}, ${formatDuration(completion.duration)}`,
            Tokens: completion && `${formatUsage(completion.usage)}; ${formatDollars(completion.cost)}`,
          }}
        />
        {completion && (
          <>
            <Collapsible title="Request (what it added to the one before)">
              {() => <Json value={completion.request ?? null} />}
            </Collapsible>
            <Collapsible title="Reply">{() => <Json value={completion.reply} />}</Collapsible>
          </>
        )}
      </div>
    </div>
  )
}

function Json({ value }: { value: unknown }) {
  return <TextBlock>{toPlainText(stringify(value, { maxLength: 64 }))}</TextBlock>
}

function formatUsage({ input, output, cacheRead, cacheWrite }: Usage): string {
  return Object.entries({
    in: input,
    out: output,
    'read from cache': cacheRead,
    'written to cache': cacheWrite,
  })
    .filter(([, amount], index) => index < 2 || amount > 0)
    .map(([label, amount]) => `${amount.toLocaleString('en-US')} ${label}`)
    .join(', ')
}
