import { describeCall } from '../core/call.ts'
import { isObject, type JsonObject } from '../core/json.ts'
import { quoteText } from '../core/text.ts'
import type { Patch, Recording, StoredFrame, TimelineCompletion, TimelineStep } from '../core/timeline.ts'
import { sumSpend, getUsage } from '../core/usage.ts'
import type { CassetteData, Entry, EntryOf } from './schema.ts'

/** Whether an entry is a row of the timeline. */
export function isRow(entry: Entry): entry is EntryOf<'step' | 'screen'> {
  return entry.type === 'step' || entry.type === 'screen'
}

/** Whether an entry is a completion of a user's own agent. */
export function isCustomAgentCompletion(
  entry: Entry,
): entry is EntryOf<'completion'> & { request: JsonObject } {
  return entry.type === 'completion' && entry.request !== undefined
}

export function getStoredFrames(entries: readonly Entry[]): StoredFrame[] {
  return entries.flatMap((entry) => (isRow(entry) && entry.frame) || [])
}

/** All the images that a frame is stored as. */
export function getPatches({ patches, alternates = [] }: StoredFrame): Patch[] {
  return [...patches, ...alternates]
}

export function getImageNames(entries: readonly Entry[]): string[] {
  const framePatches = getStoredFrames(entries).flatMap(getPatches)
  const sentPatches = entries
    .flatMap((entry) => Object.values((entry.type === 'completion' && entry.sent) || {}))
    .flatMap(({ patches = [] }) => patches)
  return [...new Set([...framePatches, ...sentPatches].map(({ image }) => image))]
}

export function getContentBlocks(reply: JsonObject): JsonObject[] {
  return Array.isArray(reply.content) ? reply.content.filter(isObject) : []
}

/** The text of a reply, including its `task_complete` summary. With `thinking`, also its visible thinking. */
export function getReplyText(reply: JsonObject, { thinking = false } = {}): string {
  return getContentBlocks(reply)
    .map((block) => {
      if (block.name === 'task_complete' && isObject(block.input)) return block.input.summary
      return block.type === 'text' ? block.text : thinking && block.thinking
    })
    .filter((text) => typeof text === 'string' && text !== '')
    .join('\n')
}

export function getEntryTitle(entry: EntryOf<'step' | 'screen'>): string {
  if (entry.type === 'step') return describeCall(entry.moved ?? entry.call)
  if (entry.kind === 'end') return 'the screen at the end of the run'
  if (entry.kind === 'question') return 'the screen that Claude is shown'
  return entry.name === undefined ? 'toMatchScreen()' : `toMatchScreen(${quoteText(entry.name)})`
}

export function toRecording({ desktop, recordedAt, entries }: CassetteData): Recording {
  const frames = getStoredFrames(entries)
  const steps: TimelineStep[] = []
  const completions: TimelineCompletion[] = []
  let task: string | undefined
  let completion: string | undefined
  let requestDelta: unknown[] = []
  let callCount = 0
  let frameIndex = -1
  for (const entry of entries) {
    if (entry.type === 'run') {
      task = entry.prompt.task
      completion = undefined
      requestDelta = [{ ...entry.prompt, values: entry.values }]
    } else if (entry.type === 'handover') {
      requestDelta = [{ task, note: 'A new conversation, told what has been done so far' }]
    } else if (entry.type === 'completion') {
      const { id, previous, reply, cost, ms } = entry
      const model = typeof reply.model === 'string' ? reply.model : (completions.at(-1)?.model ?? 'unknown')
      if (entry.request) task = undefined
      const words = getReplyText(reply, { thinking: true })
      completions.push({
        id,
        previous,
        model,
        request: entry.request ?? requestDelta,
        reply,
        words,
        usage: getUsage(reply),
        cost,
        duration: ms,
      })
      completion = id
      requestDelta = []
    } else {
      if (entry.frame) frameIndex++
      const frameIndexes =
        frameIndex < 0
          ? {}
          : {
              before: frameIndex,
              after: entry.type === 'step' ? Math.min(frameIndex + 1, frames.length - 1) : frameIndex,
            }
      const row = { index: steps.length, title: getEntryTitle(entry), task, completion, ...frameIndexes }
      if (entry.type === 'screen') steps.push({ ...row, kind: entry.kind, duration: 0 })
      else {
        const outcome = { text: entry.text, error: entry.error }
        steps.push({
          ...row,
          kind: 'call',
          step: ++callCount,
          call: entry.moved ?? entry.call,
          outcome,
          duration: entry.ms,
        })
        requestDelta.push({ resultOf: row.title, ...outcome })
      }
    }
  }
  const models = [...new Set(completions.map(({ model }) => model))]
  const size = { width: desktop.width, height: desktop.height }
  return { size, recordedAt, models, steps, frames, completions, ...sumSpend(completions) }
}
