import { isPassiveAction, getTargets } from '../core/call.ts'
import type { Divergence, ScreenDivergence, TextDivergence } from '../core/divergence.ts'
import { contains, getUnion, type Rect } from '../core/geometry.ts'
import { formatCount, escapeControls, quoteText, formatSeconds } from '../core/text.ts'
import type { TimelineStep } from '../core/timeline.ts'
import { formatDriveCommand, formatRunCommand, NO_AGENT_COST } from './commands.ts'
import { diagnoseDivergence } from './diagnosis.ts'
import { formatTextChange, type TextChange } from '../core/text-change.ts'
import { listIgnoreCalls } from './ignore-calls.ts'

export interface DivergenceContext {
  test: { file: string; line?: number; names: string[] }
  /** The cassette's directory, relative to the project, and its timeline. */
  cassette: string
  timeline: TimelineStep[]
  /** The path of the actual screen's PNG. */
  evidence?: string
  /** The last lines that an app printed, if it has exited. */
  output?: string
  /** Whether the cassette is a new recording in .cua/pending. */
  isPending?: boolean
  /** The number of replays, if this one ended a calibration. */
  calibrationReplayCount?: number
}

const MAX_CHANGES_PER_KIND = 4

type Row = [label: string, text: string | undefined]

/** Formats a divergence: the headline, the position in the timeline, the evidence and the applicable remedies. */
export function formatDivergence(divergence: Divergence, context: DivergenceContext): string {
  const { test, cassette, timeline, evidence, isPending } = context
  const step = timeline[divergence.at]
  const lastInputStep = timeline
    .slice(0, divergence.at)
    .findLast((row) => row.call && !isPassiveAction(row.call.input.action))
  const hasStepRun = divergence.kind === 'tool-output-changed'
  const rows: Row[] = [
    ...divergence.environment.map((change): Row => ['Changed', change]),
    ['Test', `${test.names.join(' > ')} (${test.file}${test.line ? `:${test.line}` : ''})`],
    ['Cassette', `${cassette}${divergence.completion ? ` (completion ${divergence.completion})` : ''}`],
    ['Last done', formatStep(hasStepRun ? step : lastInputStep)],
    ['Not done', hasStepRun || step?.kind !== 'call' ? undefined : formatStep(step)],
    ...('pixels' in divergence ? buildScreenRows(divergence, step, context) : []),
    ...('field' in divergence ? buildTextRows(divergence) : []),
    [
      'Evidence',
      evidence && 'pixels' in divergence
        ? `${evidence}, with -expected.png and -diff.png beside it`
        : undefined,
    ],
  ]
  const verificationPrefix = isPending ? 'the new recording does not replay: ' : ''
  const environmentPrefix = divergence.environment.length > 0 ? "on a desktop unlike the recording's, " : ''
  return escapeControls(
    [
      `${verificationPrefix}${environmentPrefix}${formatHeadline(divergence, timeline)}`,
      ...rows.flatMap(([label, text]) =>
        text ? [`  ${label.padEnd(10)}  ${text.replaceAll('\n', `\n${' '.repeat(14)}`)}`] : [],
      ),
      ...buildAdviceLines(divergence, context),
    ].join('\n'),
  )
}

const formatStep = (step: TimelineStep | undefined) => step && `step ${step.step}: ${step.title}`

function formatHeadline(divergence: Divergence, timeline: TimelineStep[]): string {
  const step = timeline[divergence.at]
  const callCount = timeline.filter(({ kind }) => kind === 'call').length
  const checkPositions = {
    end: 'at the end of the run',
    question: 'when Claude was asked about it',
    screen: `at ${step?.title}`,
  }
  const preposition = isPassiveAction(step?.call?.input.action) ? 'at' : 'before'
  const position = !step
    ? 'after the last step'
    : step.kind === 'call'
      ? `${preposition} step ${step.step} of ${callCount}`
      : checkPositions[step.kind]
  switch (divergence.kind) {
    case 'screen-changed':
      if (divergence.unexpectedMessage)
        return `the app showed a message that the recording never showed, ${position}`
      return `the screen differs from the recording ${position}`
    case 'never-settled':
      return `the screen kept changing, and never equalled the recording ${position}`
    case 'did-not-hold':
      return `the screen equalled the recording ${position}, but then changed`
    case 'app-exited':
      return `${divergence.exit} ${position}, which it did not in the recording`
    case 'prompt-changed':
      return `${divergence.field} differs from the recording`
    case 'tool-output-changed':
      return `${divergence.field} differs from the recording, at step ${step?.step} of ${callCount}`
    default:
      return divergence.detail
  }
}

const formatArea = ({ x, y, width, height }: Rect) => `${width}x${height} area at (${x}, ${y})`

function buildScreenRows(
  divergence: ScreenDivergence,
  step: TimelineStep | undefined,
  { output }: DivergenceContext,
): Row[] {
  const { pixels, areas, waited, captures, stillAfter, kind } = divergence
  const outputRow: Row = ['It printed', kind === 'app-exited' ? output : undefined]
  if (areas.length === 0 && divergence.isEarlierFrame)
    return [['Frame', 'one matched under the text patterns, but was replaced before its text had been read']]
  if (areas.length === 0) return [outputRow]
  const coversTarget =
    step?.call && getTargets(step.call).some((point) => areas.some((rect) => contains(rect, point)))
  const location =
    areas.length <= 3
      ? areas.map((rect) => `a ${formatArea(rect)}`).join(' and ')
      : `${areas.length} places within a ${formatArea(areas.reduce(getUnion))}`
  const stability =
    kind === 'never-settled'
      ? 'the screen was still changing'
      : `the screen was still after ${formatSeconds(stillAfter)}`
  return [
    ['Text', formatTextChanges(divergence.textChanges)],
    [
      'Difference',
      `${pixels.toLocaleString('en-US')} px in ${location}${coversTarget ? ', covering the click target' : ''}`,
    ],
    [
      'Secret',
      divergence.lacksBullets
        ? 'its field shows clear text or nothing, and had bullets in the recording'
        : undefined,
    ],
    ['Shown for', divergence.unexpectedMessage && formatSeconds(divergence.unexpectedMessage.durationMs)],
    ['Waited', `${formatSeconds(waited)}, ${formatCount(captures, 'capture')}; ${stability}`],
    ['Frame', divergence.isEarlierFrame ? 'the closest one during the wait, not the last' : undefined],
    ['After it', formatTextChanges(divergence.laterTextChanges)],
    outputRow,
  ]
}

/** One change a line. At most `MAX_CHANGES_PER_KIND` of each kind are listed, so that no kind displaces another. */
function formatTextChanges(changes: readonly TextChange[] = []): string {
  const listed = [...Map.groupBy(changes, ({ kind }) => kind).values()].flatMap((group) =>
    group.slice(0, MAX_CHANGES_PER_KIND),
  )
  const omittedCount = changes.length - listed.length
  return [
    ...listed.map(formatTextChange),
    ...(omittedCount > 0 ? [`and ${formatCount(omittedCount, 'more line')}`] : []),
  ].join('\n')
}

/** Returns excerpts of both texts, starting shortly before the first differing character. */
function buildTextRows({ expected, actual }: TextDivergence): Row[] {
  let prefixLength = 0
  while (prefixLength < expected.length && expected[prefixLength] === actual[prefixLength]) prefixLength++
  const lineStart = prefixLength === 0 ? 0 : expected.lastIndexOf('\n', prefixLength - 1) + 1
  const excerptStart = prefixLength - lineStart > 80 ? prefixLength - 40 : lineStart
  const line = expected.slice(0, prefixLength).split('\n').length
  const formatExcerpt = (text: string) =>
    `${excerptStart > 0 ? '…' : ''}${quoteText(text.slice(excerptStart).toWellFormed(), 160)}`
  return [
    ['At', line > 1 ? `line ${line}` : undefined],
    ['Expected', formatExcerpt(expected)],
    ['Actual', formatExcerpt(actual)],
  ]
}

function buildAdviceLines(
  divergence: Divergence,
  { test, timeline, isPending, calibrationReplayCount }: DivergenceContext,
): string[] {
  const formatCommandLine = (label: string, flag: string, cost: string) =>
    `  ${label.padEnd(21)}${formatRunCommand(flag, test)}  (${cost})`
  const billingNote = timeline.some(({ completion, task }) => completion ?? task)
    ? 'calls Claude, billed'
    : NO_AGENT_COST
  const reportLine = `  ${'See what changed:'.padEnd(21)}npx vitest-cua report`
  const healLine = formatCommandLine('If it is intended:', '--heal', billingNote)
  const driveHealLine = `  ${'Or with no API key:'.padEnd(21)}${formatDriveCommand(test, '--heal')}  (by your coding agent)`
  const ignoreLines = ('ignorable' in divergence ? listIgnoreCalls(divergence) : []).map(
    (code, index) => `  ${(index === 0 ? 'If it always varies:' : '').padEnd(21)}${code}`,
  )
  if (isPending && !('isCrash' in divergence && divergence.isCrash)) {
    return [
      'Something differs from one run to the next, and calibration found no safe remedy. The recording stays in .cua/pending.',
      reportLine,
      ...ignoreLines,
      formatCommandLine('Once that is fixed:', '--calibrate', 'free'),
      'If the test has side effects that cannot be repeated, give it { cua: { verify: false } }.',
    ]
  }
  switch (divergence.kind) {
    case 'screen-changed': {
      if (divergence.unexpectedMessage)
        return [reportLine, formatCommandLine('If it is intended:', '--accept', 'free')]
      const stability =
        divergence.stillAfter < divergence.waited / 2
          ? 'The screen had settled, so a longer timeout is unlikely to help.'
          : 'The screen changed late in the wait, so a longer matchTimeout may help.'
      const { explanation, calibrateLabel } = diagnoseDivergence(divergence, calibrationReplayCount) ?? {
        explanation: stability,
        calibrateLabel: 'If it is flaky:',
      }
      return [
        explanation,
        reportLine,
        ...(calibrateLabel ? [formatCommandLine(calibrateLabel, '--calibrate', 'free')] : []),
        formatCommandLine('If it is a new look:', '--accept', 'free'),
        formatCommandLine('If the steps change:', '--heal', billingNote),
        driveHealLine,
        ...ignoreLines,
      ]
    }
    case 'never-settled':
      return [
        'If the app is only slow, raise matchTimeout. If something animates continuously, ignore its area.',
        reportLine,
        ...ignoreLines,
      ]
    case 'did-not-hold':
      return [reportLine, healLine]
    case 'app-exited':
      return divergence.isCrash ? [reportLine] : [reportLine, healLine]
    case 'tool-output-changed':
      return [
        'If the text differs on every run, take it out with the normalize option.',
        reportLine,
        healLine,
      ]
    case 'target-lost':
      return [reportLine, formatCommandLine('Let Claude go on:', '--heal', billingNote), driveHealLine]
    case 'schema-changed':
      return [formatCommandLine('Ask Claude again:', '--heal', billingNote)]
    case 'prompt-changed':
    case 'cassette-exhausted':
      return [formatCommandLine('Record what is new:', '--record=missing', billingNote)]
    case 'environment-changed':
      return [
        "Run it on a desktop like the recording's, or record it on this one.",
        formatCommandLine('Record it again:', '--record', billingNote),
      ]
    default:
      return [formatCommandLine('Record it again:', '--record', billingNote)]
  }
}
