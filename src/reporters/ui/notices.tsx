import { formatCount } from '../../core/text.ts'
import type { ReportTest } from '../report-data.ts'
import { getErrorHeadline } from './model/format.ts'
import { countItems, type TimelineData, type TimelineItem } from './model/timeline-items.ts'

/** Such as `2 steps and 1 screen check changed`. Empty if `items` is. */
function describeItems(items: TimelineItem[], verb: string): string {
  const { stepCount, checkCount } = countItems(items)
  const counts = [
    stepCount && formatCount(stepCount, 'step'),
    checkCount && formatCount(checkCount, 'screen check'),
  ]
  return items.length > 0 ? `${counts.filter(Boolean).join(' and ')} ${verb}` : ''
}

function describeChanges({ items, previousItems = [] }: TimelineData): string {
  const clauses = [
    describeItems(
      items.filter(({ isModified, match }) => isModified && match),
      'changed',
    ),
    describeItems(
      items.filter(({ isModified, match }) => isModified && !match),
      'added',
    ),
    describeItems(
      previousItems.filter(({ status }) => status === 'dropped'),
      'dropped',
    ),
  ]
  return clauses.filter(Boolean).join(', ') || 'no step changed'
}

/** Warnings that qualify the result of `test`. */
export function Notices({ test, timeline }: { test: ReportTest; timeline: TimelineData }) {
  const { state, trace, errors } = test
  const notices = [
    state === 'interrupted' && 'The run ended before this test had a result.',
    state === 'skipped' && 'This test was skipped.',
    state === 'passed' && !trace?.recording && 'This test has no recorded steps.',
    state === 'passed' && errors[0] && `This test passed after an error: ${getErrorHeadline(errors[0])}`,
    state !== 'stored' &&
      trace?.desktop === 'recorded' &&
      !trace.drift &&
      "This run tested the agent, not the app: with desktop: 'recorded', the screens and results came from the cassette.",
    state === 'passed' &&
      trace?.changed &&
      (trace.previous
        ? `This run replaced the cassette: ${describeChanges(timeline)}. Check that each change is meant before you commit it.`
        : 'This run recorded the cassette.'),
    ...(trace?.calibration?.learned ?? []).map((clause) => `Calibration learned: ${clause}.`),
    state === 'failed' &&
      trace?.changed &&
      'The test failed, so the recording shown here did not become its cassette.',
  ]
  return notices.map((notice) => notice && <p class="notice">{notice}</p>)
}
