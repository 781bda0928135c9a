/** An error that the user must fix. The message gives the cause, then the remedy. */
export class CuaError extends Error {
  override name = 'CuaError'
}

/** An invalid or failed tool call. It is returned to Claude as an error result, and the test continues. */
export class ToolError extends Error {
  override name = 'ToolError'
}

export function getErrorMessage(error: unknown): string {
  return error instanceof Error ? error.message : String(error)
}

/** The `code` of a system error, such as `ENOENT`. */
export function getErrorCode(error: unknown): unknown {
  return error instanceof Error && 'code' in error ? error.code : undefined
}
