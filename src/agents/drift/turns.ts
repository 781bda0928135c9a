import type { Cassette } from '../../cassette/cassette.ts'
import type { EntryOf } from '../../cassette/schema.ts'
import { isRow } from '../../cassette/timeline.ts'
import type { Call, Outcome } from '../../core/call.ts'
import type { JsonObject } from '../../core/json.ts'
import { getToolUses } from '../claude/loop.ts'
import { findTaskCompleteCall } from './calls.ts'

/** A recorded step, with its relocated target if it has one. */
export interface RecordedStep {
  call: Call
  outcome: Outcome
  /** The index of the frame captured before the step. */
  frame: number
}

/** One recorded reply and its steps. */
export interface RecordedTurn {
  completion: EntryOf<'completion'>
  steps: RecordedStep[]
  /** The index of the frame on screen at the time of the request. */
  frame: number
}

/** The turns that share one opening message. `run` is undefined for a custom agent. */
export interface Conversation {
  run?: EntryOf<'run'>
  /** The size of the screenshots in the recording. */
  view?: EntryOf<'run'>['view']
  /** After a handover, the completed steps listed in the opening message. */
  previousSteps?: RecordedStep[]
  /** The index of the frame that its first message shows. */
  openingFrame?: number
  turns: RecordedTurn[]
}

/**
 * Returns the recorded `task_complete` call if `liveReply` is text-only, which does not complete a task. A recorded
 * text-only turn, such as the last one of a format 1 task, requires no call.
 */
export function findOmittedTaskComplete(
  liveReply: JsonObject,
  remainingTurns: RecordedTurn[],
): Call | undefined {
  const replies = remainingTurns.map(({ completion }) => completion.reply)
  if (getToolUses(liveReply).length > 0 || getToolUses(replies[0] ?? {}).length === 0) return undefined
  return findTaskCompleteCall(replies.at(-1)!)
}

export function getConversations({ data }: Cassette): Conversation[] {
  const conversations: Conversation[] = []
  const lastFrameIndex = data.entries.filter((entry) => isRow(entry) && entry.frame).length - 1
  let frameCount = 0
  for (const entry of data.entries) {
    let current = conversations.at(-1)
    const frame = Math.min(frameCount, lastFrameIndex)
    if (entry.type === 'run') conversations.push({ run: entry, view: entry.view, turns: [] })
    else if (entry.type === 'handover') {
      const previousSteps = [
        ...(current?.previousSteps ?? []),
        ...(current?.turns.flatMap(({ steps }) => steps) ?? []),
      ]
      conversations.push({ run: current?.run, view: entry.view, previousSteps, turns: [] })
    } else if (entry.type === 'completion') {
      if (!current || (entry.request && current.run)) conversations.push((current = { turns: [] }))
      const isQuestion = current.run !== undefined && current.run.kind !== 'task'
      current.turns.push({ completion: entry, steps: [], frame: isQuestion ? frameCount - 1 : frame })
    } else if (entry.type === 'step') {
      const outcome = { text: entry.text, error: entry.error }
      current?.turns.at(-1)?.steps.push({ call: entry.moved ?? entry.call, outcome, frame })
    } else if (entry.kind === 'question' && entry.frame && current?.turns.length === 0)
      current.openingFrame = frame
    if (isRow(entry) && entry.frame) frameCount++
  }
  return conversations
}
