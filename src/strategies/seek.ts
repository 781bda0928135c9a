import { classifyStopReason } from '../anthropic/stop-reasons.ts'
import type { Entry, EntryOf } from '../cassette/schema.ts'
import { getContentBlocks, isCustomAgentCompletion } from '../cassette/timeline.ts'
import { GIVE_UP_TOOL_NAME } from '../core/tool.ts'
import { findPromptDifference } from './replay.ts'
import type { ScreenCheck } from './strategy.ts'

// Searches the remaining entries of a cassette when the test no longer requests them in order.

/** Whether an entry is a `toMatchScreen`. */
export const isAssertion = (entry: Entry | undefined): entry is EntryOf<'screen'> =>
  entry?.type === 'screen' && entry.kind === 'screen'

export function isSameRun(a: EntryOf<'run'>, b: EntryOf<'run'>): boolean {
  return a.kind === b.kind && !findPromptDifference(a, b)
}

/** The index of the first run with the same prompt, or -1. */
export function findRun(entries: Entry[], run: EntryOf<'run'>): number {
  return entries.findIndex((entry) => entry.type === 'run' && isSameRun(entry, run))
}

/** The index of the same `toMatchScreen`, or -1. At most `maxRunCount` runs may precede it. */
export function findAssertion(
  entries: Entry[],
  { name }: ScreenCheck,
  maxRunCount = 0,
  skipsCustomAgent = false,
): number {
  let runCount = 0
  for (const [index, entry] of entries.entries()) {
    if (isAssertion(entry) && entry.name === name) return index
    if (isCustomAgentCompletion(entry) && !skipsCustomAgent) break
    if (entry.type === 'run' && ++runCount > maxRunCount) break
  }
  return -1
}

/** Whether the first of `entries` is the reply that failed a recording, so that replaying it would fail again. */
export function isFailedReply([entry, following]: Entry[]): boolean {
  if (entry?.type !== 'completion') return false
  const kind = classifyStopReason(entry.reply.stop_reason)
  const mayFinish = entry.completesTask || following?.type === 'completion'
  return (
    !(kind === 'call' || kind === 'resume' || (kind === 'finish' && mayFinish)) ||
    getContentBlocks(entry.reply).some(({ name }) => name === GIVE_UP_TOOL_NAME)
  )
}

/** How many of the first entries are `toMatchScreen`. */
export function countLeadingAssertions(entries: Entry[]): number {
  return countUntil(entries, (entry) => !isAssertion(entry))
}

/** How many of the first entries belong to the current run. */
export function countRestOfRun(entries: Entry[]): number {
  return countUntil(entries, (entry, index) => {
    const previous = entries[index - 1]
    const hasRunEnded = previous?.type === 'screen' && previous.kind === 'end'
    return hasRunEnded || entry.type === 'run' || isAssertion(entry) || isCustomAgentCompletion(entry)
  })
}

function countUntil(entries: Entry[], predicate: (entry: Entry, index: number) => boolean): number {
  const index = entries.findIndex(predicate)
  return index < 0 ? entries.length : index
}
