import type { JsonObject } from '../core/json.ts'
import { quoteText } from '../core/text.ts'
import { HttpError } from './http-error.ts'
import { getBlocks, mergeMessages, type Block, type MessagesRequest } from './request.ts'

const TASK_COMPLETE = 'task_complete'

/** A computer action with its input, or a call to any other tool. `editor` names the declared text editor. */
export type ScriptedCall = { action: string; [field: string]: unknown } | { tool: string; input?: JsonObject }

export interface ScriptedError {
  status: number
  message?: string
  headers?: Record<string, string>
  /** Fails this many times, then gives the rest of the turn. By default it always fails. */
  times?: number
  /** Sends the error as an event inside a streamed reply. */
  midStream?: boolean
}

export interface ScriptedReply {
  text?: string
  calls?: ScriptedCall[]
  /** The text of the thinking block. It is sent only when the request asks for summaries. */
  thinking?: string
  /** Content blocks to send as they are, after the others. */
  raw?: Block[]
  stop_reason?: string
  stop_details?: JsonObject
  /** How long to wait before answering. */
  thinkMs?: number
  error?: ScriptedError
  /** Drops the connection halfway through the reply: always, or this many times. */
  cut?: boolean | number
  /** Stops sending before the reply is complete: always, or this many times. */
  stall?: boolean | number
}

type TurnSelector<Args extends unknown[]> = (...args: Args) => Turn | undefined | Promise<Turn | undefined>

export type Turn = string | ScriptedCall[] | ScriptedReply | TurnFunction

interface TurnFunction {
  (request: MessagesRequest): Turn | undefined | Promise<Turn | undefined>
}

/** Turns keyed by a substring of the task, or a function that returns each turn. */
export type Scripts = Record<string, Turn[]> | TurnSelector<[request: MessagesRequest, turnIndex: number]>

/** Where a request is in its conversation: the text of the first user message, and the replies so far. */
export function getScriptPosition(request: MessagesRequest): { task: string; index: number } {
  const first = mergeMessages(request).find(({ role }) => role === 'user')
  return {
    task: first?.blocks.flatMap(({ block }) => block.text ?? []).join('\n') ?? '',
    index: request.messages.filter(({ role }) => role === 'assistant').length,
  }
}

export async function resolveScriptedReply(
  scripts: Scripts,
  request: MessagesRequest,
): Promise<ScriptedReply> {
  const { task, index } = getScriptPosition(request)
  let turn = typeof scripts === 'function' ? await scripts(request, index) : findScript(scripts, task)[index]
  while (typeof turn === 'function') turn = await turn(request)
  const declaresTaskComplete = request.tools?.some(({ name }) => name === TASK_COMPLETE)
  turn ??= (declaresTaskComplete && getLastTextReply(request)) || 'Done.'
  if (typeof turn === 'string')
    return declaresTaskComplete && turn !== ''
      ? { calls: [{ tool: TASK_COMPLETE, input: { summary: turn } }] }
      : { text: turn }
  return Array.isArray(turn) ? { calls: turn } : turn
}

/** The text of the previous reply, if it made no call and a user message follows it. */
function getLastTextReply({ messages }: MessagesRequest): string | undefined {
  const previous = messages.at(-2)
  const blocks = previous?.role === 'assistant' ? getBlocks(previous.content) : []
  if (blocks.some(({ type }) => type === 'tool_use')) return undefined
  return blocks.flatMap(({ text }) => text ?? []).join('\n')
}

function findScript(scripts: Record<string, Turn[]>, task: string): Turn[] {
  const [longestMatch] = Object.entries(scripts)
    .filter(([substring]) => task.includes(substring))
    .toSorted(([a], [b]) => b.length - a.length)
  if (longestMatch) return longestMatch[1]
  throw new HttpError(
    400,
    `The stand-in has no script for ${quoteText(task, 200)}. Add one, keyed by words of that task.`,
  )
}
