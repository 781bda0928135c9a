import type { Action } from '../../core/action.ts'
import type { Size } from '../../core/geometry.ts'
import type { JsonObject } from '../../core/json.ts'

/** A `tool_use` block of a reply. */
export type ToolUse = { id: string; name: string; input: unknown; toolset_name?: string | null }

/** One version of the computer tool, as a translation to our actions. */
export interface Dialect {
  /** The beta headers that it needs. */
  betas: string[]
  /** The entry in a request's `tools`, for screenshots of this size. */
  definition(view: Size): JsonObject
  /** Whether a call is meant for the computer, well formed or not. */
  owns(block: ToolUse): boolean
  /** Throws a `ToolError` that tells Claude what was wrong. */
  parse(block: ToolUse): Action
  /** What the call's `tool_result` must carry besides its id and content. */
  resultFields(block: ToolUse): JsonObject
}

export const COMPUTER = 'computer'

export function isPlainComputerCall(block: ToolUse): boolean {
  return block.name === COMPUTER && !block.toolset_name
}
