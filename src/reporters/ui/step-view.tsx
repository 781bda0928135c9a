import { useState } from 'preact/hooks'
import type { Rect } from '../../core/geometry.ts'
import type { ReportTest } from '../report-data.ts'
import { DriftStep } from './drift.tsx'
import { formatRect } from './model/format.ts'
import { getItemLabel, type TimelineItem } from './model/timeline-items.ts'
import { isActionStep } from '../step-pairing.ts'
import { getNamedImage } from './model/screen-image.ts'
import { ScreenComparison } from './screen/comparison.tsx'
import { SingleScreen, type LabeledScreen } from './screen/figure.tsx'
import type { Selection } from './screen/screen.tsx'
import { getRouteHash } from './route.ts'
import { StepChanges } from './step-changes.tsx'
import { StepDetails } from './step-details.tsx'
import { StatusBadge } from './filmstrip.tsx'
import { CopyableCode } from './widgets.tsx'
import { formatIgnoreCall, listIgnoreCalls } from '../ignore-calls.ts'

interface Props {
  test: ReportTest
  item: TimelineItem
  /** The item of the previous recording to compare the screen with. */
  old: TimelineItem | undefined
}

export function StepView(props: Props) {
  const { test, item } = props
  const [rect, setRect] = useState<Rect>()
  const divergence = item.isStopPoint ? test.trace?.divergence : undefined
  const suggestedCalls = divergence && 'ignorable' in divergence ? listIgnoreCalls(divergence) : []
  const drift = test.trace?.drift
  const row = drift?.rows.find(({ recorded }) => recorded === item.step?.completion)

  return (
    <section class="card step" aria-label="Step">
      <h3>
        <a href={getRouteHash(test.id, item.index)} aria-live="polite">
          {getItemLabel(item)}
        </a>{' '}
        <StatusBadge status={item.status} />
        {item.isUnreached && <span class="badge">not reached: this is the recording</span>}
      </h3>
      <StepChanges item={item} />
      {drift && row ? (
        <DriftStep test={test} model={drift.model} row={row} />
      ) : (
        <StepScreens {...props} selection={{ rect, set: setRect }} />
      )}
      {item.before?.maskedAreas.map((area) => (
        <p class="legend">
          <span class={`swatch ${area.compared}`} /> {area.compared !== 'both' && 'Not compared: '}
          {formatRect(area)}, {area.reason}
        </p>
      ))}
      {item.before && !row && (
        <p class="ignore">
          <span class="muted">
            {rect || suggestedCalls.length > 0
              ? 'If this may vary, leave it out:'
              : 'Drag on a screen to get the desktop.ignore(…) for an area.'}
          </span>
          {(rect ? [formatIgnoreCall(rect)] : suggestedCalls).map((call) => (
            <CopyableCode text={call} />
          ))}
        </p>
      )}
      <StepDetails test={test} item={item} />
    </section>
  )
}

function toLabeledScreen(
  item: TimelineItem | undefined,
  label: string,
  note?: string,
): LabeledScreen | undefined {
  const call = item?.step?.call
  return item?.before && { ...item.before, label, note, calls: call && [call] }
}

function StepScreens({ test: { trace, state }, item, old, selection }: Props & { selection: Selection }) {
  if (item.isStopPoint && trace?.actual) {
    const { divergence } = trace
    const screenImage = getNamedImage(trace.actual)
    const expected = divergence && toLabeledScreen(item, 'Expected', 'the recording')
    if (!expected) {
      const label =
        state === 'running'
          ? 'The screen now'
          : `The screen when the test ${state === 'failed' ? 'failed' : 'was interrupted'}`
      return <SingleScreen side={{ label, screenImage }} selection={selection} />
    }
    const areas = 'areas' in divergence ? divergence.areas : undefined
    const actual: LabeledScreen = {
      ...expected,
      label: 'Actual',
      note: 'this run',
      tone: 'bad',
      screenImage,
      skipped: undefined,
    }
    const sides: [LabeledScreen, LabeledScreen] = [{ ...expected, tone: 'good' }, actual]
    return (
      <ScreenComparison
        key="failure"
        sides={sides}
        areas={areas}
        highlightsChanges={!('field' in divergence)}
        selection={selection}
      />
    )
  }
  const [oldScreen, newScreen] = [
    toLabeledScreen(old, 'Old', old && getItemLabel(old)),
    toLabeledScreen(item, 'New', getItemLabel(item)),
  ]
  if (oldScreen && newScreen)
    return (
      <ScreenComparison key="change" sides={[oldScreen, newScreen]} highlightsChanges selection={selection} />
    )
  const isAction = isActionStep(item.step)
  const after = isAction && item.after && { ...item.after, label: 'After' }
  const before = toLabeledScreen(item, isAction ? 'Before' : 'Screen')
  if (before && after) return <ScreenComparison key="step" sides={[before, after]} selection={selection} />
  // At the size of a step's two screens, so that the page holds still during playback.
  return (
    before && (
      <div class="pair">
        <SingleScreen side={before} selection={selection} />
      </div>
    )
  )
}
