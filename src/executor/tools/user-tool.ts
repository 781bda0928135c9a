import * as v from 'valibot'
import { CuaError } from '../../core/errors.ts'
import { isObject, type JsonObject } from '../../core/json.ts'
import { EDITOR_DEFINITION, type Tool } from '../../core/tool.ts'
import { truncateOutput } from './output.ts'

/** A tool of your own for Claude to call. It runs in the test's process, in replay too. */
export interface UserTool {
  name: string
  description: string
  /** A JSON Schema of the input. It guides Claude, and is not enforced. */
  input_schema: JsonObject
  /**
   * Returns text, or a value that Claude gets as JSON. Throw a `ToolError` to tell Claude that the call
   * failed; any other error fails the test.
   */
  run(input: JsonObject, context: { signal: AbortSignal }): unknown
}

const RESERVED_NAMES = ['computer', 'bash', 'editor', EDITOR_DEFINITION.name]

const UserToolSchema = v.object(
  {
    name: v.pipe(
      v.string('its name must be a string'),
      v.regex(/^[\w-]{1,64}$/, 'its name must be 1 to 64 letters, digits, "_" or "-"'),
      v.notValues(RESERVED_NAMES, 'its name belongs to a built-in tool'),
    ),
    description: v.string('its description must be a string'),
    input_schema: v.custom(
      (schema) => isObject(schema) && schema.type === 'object',
      'its input_schema must be a JSON Schema with type "object"',
    ),
    run: v.function('its run must be a function'),
  },
  (issue) => (issue.path ? `it has no ${issue.expected}` : 'there is no such tool'),
)

export function createUserTool(spec: UserTool): Tool {
  const [issue] = v.safeParse(UserToolSchema, spec).issues ?? []
  if (issue)
    throw new CuaError(
      `The tool ${JSON.stringify(isObject(spec) ? (spec.name ?? '') : spec)} can't be used: ${issue.message}.\n` +
        "Each entry of `tools` is 'bash', 'editor' or { name, description, input_schema, run }.",
    )
  const { name, description, input_schema } = spec
  return {
    name,
    definition: { name, description, input_schema },
    async run(input, signal) {
      // The input is also what the cassette and Claude's history hold, so the tool gets a copy.
      const result: unknown = await spec.run(structuredClone(input), { signal })
      return truncateOutput(typeof result === 'string' ? result : (JSON.stringify(result) ?? '')) || 'Done.'
    },
  }
}
