import * as v from 'valibot'
import { ToolError } from '../../core/errors.ts'
import type { JsonObject } from '../../core/json.ts'

/** Text that can be handed to a program. */
export const withoutNul = v.pipe(v.string(), v.excludes('\0', 'it holds a NUL character'))

/** Validates a call to a built-in tool. Claude may send null for a field that it leaves out. */
export function parseInput<Schema extends v.GenericSchema>(
  schema: Schema,
  input: JsonObject,
): v.InferOutput<Schema> {
  const definedFields = Object.fromEntries(Object.entries(input).filter(([, value]) => value !== null))
  const parsed = v.safeParse(schema, definedFields, { abortEarly: true })
  if (parsed.success) return parsed.output
  const [issue] = parsed.issues
  const problem = issue.input === undefined ? 'it is required' : issue.message
  throw new ToolError(`Invalid "${v.getDotPath(issue)}": ${problem}. Nothing was done.`)
}
