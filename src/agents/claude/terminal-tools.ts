import type { StandardSchemaV1 } from '@standard-schema/spec'
import { isObject, type JsonObject } from '../../core/json.ts'
import { ANSWER, GIVE_UP, TASK_COMPLETE } from './prompts.ts'

/** The position of a terminal call among the other calls of its reply. */
export interface BatchState {
  hasFailedCall: boolean
  isLastCall: boolean
}

/** A tool whose call ends a conversation. */
export interface TerminalTool {
  name: string
  /** Returns the reason to reject the call, which is sent to Claude, or `undefined` to accept it. */
  validateCall?(input: JsonObject, batch: BatchState): Promise<string | undefined> | string | undefined
  /** Corrects the input of a live call before it is stored, so that replay does not depend on the correction. */
  repairInput?(input: JsonObject): Promise<JsonObject>
}

export const TASK_TERMINAL_TOOLS: TerminalTool[] = [
  {
    name: TASK_COMPLETE.name,
    validateCall({ summary }, { hasFailedCall, isLastCall }) {
      if (hasFailedCall) return 'Not accepted: an earlier call in this turn failed.'
      if (!isLastCall) return `Not accepted: ${TASK_COMPLETE.name} must be the last call of its turn.`
      return typeof summary === 'string' && summary.trim() !== ''
        ? undefined
        : '"summary" must be a non-empty string.'
    },
  },
  { name: GIVE_UP.name },
]

export const CHECK_TERMINAL_TOOL: TerminalTool = {
  name: ANSWER,
  validateCall: ({ value }) => (typeof value === 'boolean' ? undefined : '"value" must be true or false.'),
}

/** The answer tool of `agent.extract`. `onAccept` receives the schema's output for the accepted answer. */
export function createExtractTerminalTool<Output>(
  schema: StandardSchemaV1.Props<unknown, Output>,
  onAccept: (output: Output) => void,
): TerminalTool {
  const isValid = async (value: unknown) => !(await schema.validate(value)).issues
  return {
    name: ANSWER,
    async validateCall({ value }) {
      const result = await schema.validate(value)
      if (result.issues)
        return `The answer does not fit the schema. ${result.issues.map(formatIssue).join('; ')}`
      onAccept(result.value)
      return undefined
    },
    // Claude may send a parameter that has no declared type as a JSON string.
    async repairInput(input) {
      if (typeof input.value !== 'string' || (await isValid(input.value))) return input
      const encodedValue = input.value
      const value: unknown = await Promise.try(() => JSON.parse(encodedValue)).catch(() => undefined)
      return value !== undefined && (await isValid(value)) ? { ...input, value } : input
    },
  }
}

function formatIssue({ message, path = [] }: StandardSchemaV1.Issue): string {
  return `${['value', ...path.map((part) => String(isObject(part) ? part.key : part))].join('.')}: ${message}`
}
