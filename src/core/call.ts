import type { Point } from './geometry.ts'
import type { JsonObject } from './json.ts'
import { escapeControls, quoteText, truncateText } from './text.ts'

/** A tool call in the form that cassettes, logs and reports share. */
export interface Call {
  /** `computer`, `bash`, `editor`, or the name of a user's tool. */
  tool: string
  /** For `computer`, an `Action` in screen pixels, unless the call was malformed. */
  input: JsonObject
}

/** The result of a call, without its image. */
export interface Outcome {
  text?: string
  /** Set when `text` is an error. */
  error?: boolean
}

function parsePoint(value: unknown): Point[] {
  if (!Array.isArray(value)) return []
  const [x, y]: unknown[] = value
  return typeof x === 'number' && typeof y === 'number' ? [{ x, y }] : []
}

/** The screen coordinates that a call targets: two for a drag, none for a key. */
export function getTargets({ tool, input }: Call): Point[] {
  return tool === 'computer' ? [...parsePoint(input.start_coordinate), ...parsePoint(input.coordinate)] : []
}

/** `left_click` or `type` for the computer, and the tool's name otherwise. */
export function getActionName({ tool, input }: Call): string {
  return tool === 'computer' && typeof input.action === 'string' ? input.action : tool
}

/** Whether the computer action `name` only reads the desktop or waits. */
export function isPassiveAction(name: unknown): boolean {
  return name === 'screenshot' || name === 'zoom' || name === 'wait' || name === 'cursor_position'
}

/** A one-line description, such as `left_click at (640, 412)` or `type "Buy milk"`. */
export function describeCall(call: Call): string {
  const { action: _action, coordinate: _to, start_coordinate: _from, ...rest } = call.input
  const details = Object.values(call.tool === 'computer' ? rest : call.input).map((value) =>
    typeof value === 'string' ? quoteText(value) : truncateText(JSON.stringify(value) ?? '', 60),
  )
  const points = getTargets(call).map(({ x, y }) => `(${x}, ${y})`)
  const location = points.length === 0 ? [] : [points.length === 1 ? 'at' : 'from', points.join(' to ')]
  return escapeControls(truncateText([getActionName(call), ...details, ...location].join(' '), 160))
}
