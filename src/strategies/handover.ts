import type { EntryOf } from '../cassette/schema.ts'
import { CuaError } from '../core/errors.ts'

/**
 * Returned in place of a completion, step or frame when the conversation ends and a new one must finish the task.
 */
export type Handover = EntryOf<'handover'>

export function createHandover({ dialect, view }: Omit<Handover, 'type'>): Handover {
  return { type: 'handover', dialect, view }
}

export function isHandover(value: object | undefined): value is Handover {
  return value !== undefined && 'type' in value && value.type === 'handover'
}

/** Throws on a handover, since a custom agent loop cannot start a new conversation. */
export function assertNoHandover<Result extends object | undefined>(
  value: Result | Handover,
): asserts value is Result {
  if (isHandover(value))
    throw new CuaError(
      'The cassette has a handover entry inside a custom agent loop, and only agent.run can replay one. Record the test again with --record (billed).',
    )
}
