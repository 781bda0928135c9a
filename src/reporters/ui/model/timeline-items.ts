import { toCanonicalJson } from '../../../core/json.ts'
import type { Recording, TimelineStep } from '../../../core/timeline.ts'
import type { ReportTest } from '../../report-data.ts'
import { getFrameImage, type ScreenImage } from './screen-image.ts'
import { getMaskedAreas, type MaskedArea } from './masked-areas.ts'
import { pairSteps } from '../../step-pairing.ts'

/** A recorded frame and the areas that replay excludes from comparison. */
export interface RecordedScreen {
  screenImage: ScreenImage
  maskedAreas: MaskedArea[]
  skipped?: 'passing' | 'superseded'
}

/** A timeline entry: a step, a screen check, or the live screen after the last step. */
export interface TimelineItem {
  index: number
  title: string
  step?: TimelineStep
  before?: RecordedScreen
  after?: RecordedScreen
  /** The duration in this run, not in the recording. */
  durationMs?: number
  /** Whether the test failed at this item or is currently running it. */
  isStopPoint: boolean
  isUnreached: boolean
  status?: 'diverged' | 'failed' | 'drifted' | 'error' | 'changed' | 'added' | 'dropped' | 'live'
  /** Whether the item was added to the previous recording, or differs from its `match`. */
  isModified?: boolean
  /** The same step in the previous recording. */
  match?: TimelineItem
  /** The item of the previous recording whose screen is comparable with `before`. */
  baseline?: TimelineItem
}

export interface TimelineData {
  items: TimelineItem[]
  /** The items of the recording that this run replaced. */
  previousItems?: TimelineItem[]
}

interface TextChange {
  field: string
  oldText: string
  newText: string
}

function getRecordedItems(
  recording: Recording,
  ignored: Parameters<typeof getMaskedAreas>[1] = [],
): TimelineItem[] {
  const getScreen = (frameIndex: number | undefined, index: number): RecordedScreen | undefined => {
    const frame = frameIndex === undefined ? undefined : recording.frames[frameIndex]
    if (frameIndex === undefined || !frame) return undefined
    return {
      screenImage: getFrameImage(recording, frameIndex),
      maskedAreas: getMaskedAreas(frame, ignored, index),
      skipped: frame.skipped,
    }
  }
  return recording.steps.map((step, index) => ({
    index,
    title: step.title,
    step,
    before: getScreen(step.before, index),
    after: getScreen(step.after, index + 1),
    isStopPoint: false,
    isUnreached: false,
    status: step.outcome?.error ? 'error' : undefined,
  }))
}

export function buildTimeline({ state, trace }: ReportTest): TimelineData {
  if (!trace) return { items: [] }
  const { recording, divergence, durations, drift, previous } = trace
  const items = recording ? getRecordedItems(recording, trace.ignored) : []
  const previousItems = previous ? getRecordedItems(previous) : undefined
  if (previousItems) linkPreviousItems(items, previousItems)
  const driftedCompletions = new Set<string | undefined>(
    drift?.rows.filter((row) => !row.agrees).map((row) => row.recorded),
  )
  const hasStopped =
    state === 'running' || state === 'interrupted' || (state === 'failed' && (divergence || !drift))
  const stopIndex = hasStopped ? Math.min(divergence?.at ?? durations.length, items.length) : Infinity
  for (const item of items) {
    item.durationMs = durations[item.index]
    item.isUnreached = item.index > stopIndex
    if (driftedCompletions.has(item.step?.completion)) item.status = 'drifted'
  }
  if (stopIndex === items.length && (trace.actual || divergence)) {
    const title =
      state === 'running'
        ? 'the screen now'
        : `where the test ${state === 'failed' ? 'failed' : 'was interrupted'}`
    items.push({ index: stopIndex, title, isStopPoint: true, isUnreached: false })
  }
  const last = items[stopIndex]
  if (last) {
    last.isStopPoint = true
    if (state !== 'interrupted')
      last.status = divergence ? 'diverged' : state === 'running' ? 'live' : 'failed'
  }
  return { items, previousItems }
}

/** Sets `match` and `baseline` on `items`, and marks each of `previousItems` that has no match as dropped. */
function linkPreviousItems(items: TimelineItem[], previousItems: TimelineItem[]): void {
  const getSteps = (list: TimelineItem[]) => list.flatMap(({ step }) => step ?? [])
  const pairs = pairSteps(getSteps(previousItems), getSteps(items))
  for (const previousItem of previousItems) previousItem.status = 'dropped'
  for (const item of items) {
    const { matchIndex = -1, baselineIndex = -1 } = pairs[item.index]!
    item.match = previousItems[matchIndex]
    item.baseline = previousItems[baselineIndex]
    if (item.match) item.match.status = undefined
    item.isModified = differsFromMatch(item)
    if (item.isModified) item.status ??= item.match ? 'changed' : 'added'
  }
}

function differsFromMatch(item: TimelineItem): boolean {
  const { match, before } = item
  return (
    !match ||
    getTextChanges(item).length > 0 ||
    before?.screenImage.getKey() !== match.before?.screenImage.getKey()
  )
}

/** The text fields in which a step differs from its `match`. */
export function getTextChanges({ step, match }: TimelineItem): TextChange[] {
  if (!step?.call || !match?.step) return []
  const [oldFields, newFields] = [match.step, step].map(({ call, outcome }) => ({
    arguments: toCanonicalJson(call?.input),
    result: `${outcome?.error ? '(an error) ' : ''}${outcome?.text ?? ''}`,
  }))
  return (['arguments', 'result'] as const)
    .map((field) => ({ field, oldText: oldFields![field], newText: newFields![field] }))
    .filter(({ oldText, newText }) => oldText !== newText)
}

/** The index selected by default: the failure, else the first drift, else the first change. */
export function getInitialIndex(items: TimelineItem[]): number {
  const item =
    items.find(({ isStopPoint }) => isStopPoint) ??
    items.find(({ status }) => status === 'drifted') ??
    items.find(({ isModified }) => isModified)
  return item?.index ?? 0
}

export function isPartlyCompared({ before }: TimelineItem): boolean {
  return (
    before !== undefined &&
    (before.skipped !== undefined || before.maskedAreas.some((area) => area.compared !== 'both'))
  )
}

export function getItemLabel({ step, title }: TimelineItem): string {
  return step?.step === undefined ? title : `step ${step.step}: ${title}`
}

/** A step is a tool call, here as in the terminal and in errors. Screen checks are counted separately. */
export function countItems(items: TimelineItem[]): { stepCount: number; checkCount: number } {
  const stepCount = items.filter(({ step }) => step?.kind === 'call').length
  return { stepCount, checkCount: items.filter(({ step }) => step).length - stepCount }
}
