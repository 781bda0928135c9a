import type { Divergence } from '../../core/divergence.ts'
import { formatCount } from '../../core/text.ts'
import type { ReportTest } from '../report-data.ts'
import { formatDuration, getErrorHeadline, formatRect, toPlainText } from './model/format.ts'
import { getItemLabel, type TimelineItem } from './model/timeline-items.ts'
import { isActionStep } from '../step-pairing.ts'
import { getRouteHash } from './route.ts'
import { TextDiff } from './text-diff.tsx'
import { TextBlock, CopyableCode, DescriptionList, Collapsible } from './widgets.tsx'
import { formatTextChange, type TextChange } from '../../core/text-change.ts'

/** The errors of a failed `test`, and the details of its divergence. */
export function FailureSummary({ test, items }: { test: ReportTest; items: TimelineItem[] }) {
  const [error = 'The test failed.', ...otherErrors] = test.errors
  const { divergence, apps = [] } = test.trace ?? {}
  const errorBody = toPlainText(error).trim().split('\n').slice(1).join('\n').replace(/^\n+/, '')
  const stopItem = items.find((item) => item.isStopPoint)
  const lastAction = items.slice(0, stopItem?.index).findLast(({ step }) => isActionStep(step))
  const renderLink = (item: TimelineItem | undefined) =>
    item?.step && <a href={getRouteHash(test.id, item.index)}>{getItemLabel(item)}</a>
  const outputTail = apps
    .findLast((app) => app.exit)
    ?.output.trimEnd()
    .split('\n')
    .slice(-6)
    .join('\n')

  return (
    <section class="card failure-summary" aria-label="Why it failed">
      <h3>{getErrorHeadline(error)}</h3>
      {stopItem && (
        <DescriptionList
          entries={{
            'Last done': renderLink(lastAction),
            [stopItem.step?.kind === 'call' ? 'Stopped at' : 'Checking']: renderLink(stopItem),
            ...(divergence && getMeasurements(divergence)),
          }}
        />
      )}
      {divergence?.environment.map((sentence) => (
        <p class="notice">This desktop is unlike the recording’s: {sentence}.</p>
      ))}
      {divergence && 'pixels' in divergence && (
        <>
          <TextChangeList title="Text that differs" changes={divergence.textChanges} />
          <TextChangeList
            title="After this frame, the closest of the wait"
            changes={divergence.laterTextChanges}
          />
        </>
      )}
      {divergence && 'expected' in divergence && <TextDiff {...divergence} />}
      {divergence?.kind === 'app-exited' && outputTail && <TextBlock>{toPlainText(outputTail)}</TextBlock>}
      {!divergence && errorBody && <TextBlock>{errorBody}</TextBlock>}
      {divergence && (
        <Collapsible title="The whole error, and what to do">
          {() => (
            <>
              <TextBlock>{toPlainText(error)}</TextBlock>
              {Array.from(
                toPlainText(error).matchAll(/npx vitest-cua (?!report).*?(?= {2}|$)/gm),
                ([command]) => (
                  <CopyableCode text={command} />
                ),
              )}
            </>
          )}
        </Collapsible>
      )}
      {otherErrors.map((other) => (
        <Collapsible title={getErrorHeadline(other)}>
          {() => <TextBlock>{toPlainText(other)}</TextBlock>}
        </Collapsible>
      ))}
    </section>
  )
}

function TextChangeList({ title, changes = [] }: { title: string; changes: TextChange[] | undefined }) {
  if (changes.length === 0) return null
  return (
    <div class="text-changes">
      <p class="muted">{title}</p>
      <TextBlock>{changes.map(formatTextChange).join('\n')}</TextBlock>
    </div>
  )
}

function getMeasurements(divergence: Divergence): Record<string, string | false | undefined> {
  if ('detail' in divergence) return {}
  if ('field' in divergence) return { Changed: divergence.field }
  const { kind, pixels, areas, waited, stillAfter } = divergence
  const location = areas.length === 1 ? formatRect(areas[0]!) : formatCount(areas.length, 'area')
  const outcomes = {
    'screen-changed': `still after ${formatDuration(stillAfter)}`,
    'never-settled': 'the screen kept changing',
    'did-not-hold': 'it matched, then changed',
    'app-exited': 'an app ended',
  }
  return {
    Difference: pixels > 0 && `${pixels.toLocaleString('en-US')} px in ${location}`,
    Waited: `${formatDuration(waited)}; ${outcomes[kind]}`,
  }
}
