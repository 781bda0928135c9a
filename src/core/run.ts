import type { Spend } from './usage.ts'

/** A tool call with its input, such as `{ action: 'type', text: '9' }` or `{ action: 'bash', command: 'ls' }`. */
export interface PerformedStep {
  /** A member of the computer toolset, or the name of another tool. */
  action: string
  /** `computer`, or the name of another tool. */
  tool: string
  /** For `type`, the text with its plain placeholders filled in. */
  typed?: string
  result?: string
  error?: string
  [input: string]: unknown
}

/** What `agent.run` resolves to. In replay, `usage` and `cost` are those of the recording. */
export interface Run extends Spend {
  /** The text of Claude's final reply. */
  text: string
  steps: PerformedStep[]
}
