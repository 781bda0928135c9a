import { getErrorCode, CuaError, getErrorMessage } from '../core/errors.ts'
import { escapeControls } from '../core/text.ts'

/** An invalid command line. It is thrown before any side effect. */
export class UsageError extends CuaError {}

/** Prints a user or system error and returns its exit code. Rethrows any other error, which indicates a bug. */
export function reportError(error: unknown): number {
  const isSystemError = getErrorCode(error) !== undefined && error instanceof Error && 'syscall' in error
  if (!(error instanceof CuaError) && !isSystemError) throw error
  console.error(`vitest-cua: ${escapeControls(getErrorMessage(error))}`)
  return error instanceof UsageError ? 2 : 1
}
