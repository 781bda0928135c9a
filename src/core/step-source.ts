import { CuaError } from './errors.ts'
import type { Size } from './geometry.ts'
import type { JsonObject } from './json.ts'
import { quoteText } from './text.ts'

// The protocol between a test and a source of steps other than Claude.

/** `external` is an agent that uses `vitest-cua drive` or `vitest-cua mcp`. `manual` is a person on the live page. */
export const STEP_SOURCES = ['external', 'manual'] as const
export type StepSource = (typeof STEP_SOURCES)[number]

export const STEP_SOURCE_VARIABLE = 'CUA_STEP_SOURCE'
/** The environment variable with the socket path of the run's `TurnBroker`. */
export const STEP_SOCKET_VARIABLE = 'CUA_STEP_SOCKET'

/** The error message of an attempt that ends on a `restart` command. */
export const RESTART_MESSAGE = 'The test was restarted from the live page.'

export type StepCommand =
  /** `actions` is unvalidated: one action or an array of them. */
  | { type: 'act'; actions: unknown }
  | { type: 'done'; summary: string }
  | { type: 'fail'; reason: string }
  | { type: 'answer'; value: unknown; reason?: string }
  | { type: 'restart' }

/** The fields of a turn that are constant during one task or question. */
export interface TaskDescription {
  test: string
  file: string
  kind: 'task' | 'check' | 'extract'
  task: string
  /** The `system` option. */
  instructions?: string
  /** The value of each placeholder, or `null` for a secret. */
  placeholders?: Record<string, string | null>
  /** The JSON Schema of the answer to an `extract`. */
  schema?: unknown
  /** The definitions of the tools other than the computer. */
  tools?: JsonObject[]
  /** The coordinate space of actions. */
  size: Size
}

/** The outcome of the previous command. */
export interface CommandOutcome {
  error?: string
  /** The output of each action that has any. */
  results?: string[]
  /** The lines of text that changed on the screen. */
  changes?: string[]
}

/** A test's request for the next command. It contains no secret values. */
export interface Turn extends TaskDescription, CommandOutcome {
  /** Set on the first turn of a task or question. */
  isNewTask?: true
  /** After a divergence: the steps that were replayed, and how the test differs from its cassette. */
  completedSteps?: string[]
  differences?: string[]
  /** A PNG in base64. */
  image: string
}

/** The source of steps of this run, or `undefined` for Claude. */
export function getStepSource(value = process.env[STEP_SOURCE_VARIABLE]): StepSource | undefined {
  const source = STEP_SOURCES.find((name) => name === value)
  if (source || !value) return source
  throw new CuaError(
    `${STEP_SOURCE_VARIABLE} is ${quoteText(value)}. Set it to one of ${STEP_SOURCES.join(', ')}, or unset it.`,
  )
}

/** A stored reply has its source of steps in `model`. Returns `undefined` for a reply from the API. */
export function getReplySource(reply: JsonObject): StepSource | undefined {
  return STEP_SOURCES.find((name) => name === reply.model)
}

/** The subject of a sentence about the author of a reply. */
export function getAuthorName(source: StepSource | undefined): string {
  return source ? { external: 'The agent', manual: 'The user' }[source] : 'Claude'
}

/** The task that the live page shows. `taskId` differs for each task, question and restart. */
export interface ManualState {
  taskId: number
  turn?: Turn
}

/** From the live page. It is dropped unless `taskId` is that of the open task. */
export interface ManualRequest {
  taskId: number
  command: StepCommand
}
