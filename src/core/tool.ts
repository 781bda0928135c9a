import type { JsonObject } from './json.ts'

/** The editor's entry in a request's `tools`. */
export const EDITOR_DEFINITION = { type: 'text_editor_20250728', name: 'str_replace_based_edit_tool' }

/** A tool other than the computer, ready to run. It runs in replay too, and its result is compared. */
export interface Tool {
  /** The name in cassettes and logs: `bash`, `editor`, or the user's own. */
  readonly name: string
  /** The entry in a request's `tools`. Its `name` is the one that Claude calls. */
  readonly definition: JsonObject & { name: string }
  /** A `ToolError` is returned to Claude as an error result. Any other error fails the test. */
  run(input: JsonObject, signal: AbortSignal): Promise<string>
  close?(): Promise<void>
}

/** The tool by which Claude reports that a task cannot be done. */
export const GIVE_UP_TOOL_NAME = 'give_up'
