import { toCanonicalJson } from '../core/json.ts'
import { formatCount, formatDollars } from '../core/text.ts'
import type { Trace } from '../core/trace.ts'
import { sumSpend, countTokens } from '../core/usage.ts'
import { summarizeCalibrations } from './calibration-summary.ts'
import { summarizeFlakyTests } from './flaky-summary.ts'
import { summarizeMasks } from './mask-summary.ts'
import type { ReportData } from './report-data.ts'

export interface RunOutcome {
  /** The cassettes that this run wrote, and the tests whose recordings it left pending. */
  promoted: Set<string>
  problems: string[]
  /** The report's path, if it was written. */
  report?: string
}

/** Returns the lines printed after Vitest's summary. A passing replay adds only its automatic masks. */
export function formatSummary(
  { tests, mode }: ReportData,
  { promoted, problems, report }: RunOutcome,
): string[] {
  const traces = tests.flatMap(({ trace }) => trace ?? [])
  const verb = { accept: 'accepted', heal: 'healed', calibrate: 'updated' }[String(mode)] ?? 'recorded'
  const lines = tests.flatMap(({ name, trace }) => {
    if (!trace?.changed) return []
    const steps = formatCount(
      trace.recording?.steps.filter(({ kind }) => kind === 'call').length ?? 0,
      'step',
    )
    const cost = `${formatCount(trace.spent.requests, 'request')}, ${formatDollars(trace.spent.cost)}`
    if (!promoted.has(trace.cassette))
      return [`  pending   ${name}: not kept, since the test did not pass (${cost})`]
    if (!trace.recording?.steps.length && !trace.recording?.completions.length)
      return [`  removed   ${trace.cassette}: the test records nothing`]
    return [`  ${verb.padEnd(8)}  ${trace.cassette}: ${[steps, ...describeChanges(trace), cost].join(', ')}`]
  })
  if (mode !== 'replay') {
    const { usage, cost } = sumSpend(traces.map(({ spent }) => spent))
    const requestCount = traces.reduce((sum, { spent }) => sum + spent.requests, 0)
    const spend = `${formatCount(requestCount, 'request')}, ${formatCount(countTokens(usage), 'token')}, ${formatDollars(cost)}`
    const rows = traces.flatMap(({ drift }) => drift?.rows ?? [])
    const agreementText = `the model agrees with ${rows.filter(({ agrees }) => agrees).length} of ${formatCount(rows.length, 'recorded turn')}`
    lines.unshift(
      `vitest-cua: ${mode === 'drift' ? agreementText : `${formatCount(promoted.size, 'cassette')} changed`}; ${spend}`,
    )
  }
  const missingCassetteCount = mode === 'drift' ? traces.filter(({ recording }) => !recording).length : 0
  if (missingCassetteCount > 0)
    lines.push(`vitest-cua: ${formatCount(missingCassetteCount, 'test')} had no cassette to ask about.`)
  const recordedDesktopCount = traces.filter(({ desktop }) => desktop === 'recorded').length
  if (recordedDesktopCount > 0 && mode !== 'drift') {
    lines.push(
      `vitest-cua: ${formatCount(recordedDesktopCount, 'test')} ran on recorded screens, which tests the agent and not the app.`,
    )
  }
  const shouldLinkReport =
    mode !== 'replay' || tests.some(({ state, failedAttempt }) => state === 'failed' || failedAttempt)
  return [
    ...lines,
    ...summarizeCalibrations(traces),
    ...summarizeMasks(traces),
    ...summarizeFlakyTests(tests),
    ...problems,
    ...(report && shouldLinkReport ? [`Report: ${report}  (npx vitest-cua report opens it)`] : []),
  ]
}

/** Describes how a healed or accepted cassette differs from the one that it replaces. */
function describeChanges({ mode, recording, previous }: Omit<Trace, 'images'>): string[] {
  if (mode === 'record' || !recording || !previous) return []
  const [currentKeys, previousKeys] = [recording, previous].map(({ steps, frames }) =>
    steps.map(({ title, outcome, before: frame = -1 }) =>
      toCanonicalJson([title, outcome, frames[frame]?.patches]),
    ),
  )
  const firstChangedStep = recording.steps.find(({ index }) => currentKeys?.[index] !== previousKeys?.[index])
  const serializeCalls = (timeline: typeof recording) =>
    timeline.steps.flatMap(({ call }) => (call ? toCanonicalJson(call) : []))
  const previousCalls = serializeCalls(previous)
  const relocatedCount =
    mode === 'accept'
      ? serializeCalls(recording).filter((call, index) => call !== previousCalls[index]).length
      : 0
  return [
    ...(firstChangedStep
      ? [`new from ${firstChangedStep.step ? `step ${firstChangedStep.step}` : firstChangedStep.title}`]
      : []),
    ...(relocatedCount > 0 ? [`${formatCount(relocatedCount, 'target')} followed`] : []),
  ]
}
