import { mapPoints, parseAction, type Action } from '../../core/action.ts'
import type { Call } from '../../core/call.ts'
import { ToolError } from '../../core/errors.ts'
import type { Size } from '../../core/geometry.ts'
import { isObject, type JsonObject } from '../../core/json.ts'
import { EDITOR_DEFINITION } from '../../core/tool.ts'
import { scalePoint, scaleToScreen } from '../../executor/input/scale.ts'
import { findDialect, type DialectName } from '../../anthropic/dialects/index.ts'
import { getToolUses } from '../claude/loop.ts'
import { TASK_COMPLETE } from '../claude/prompts.ts'

// Converts between `tool_use` blocks, in screenshot coordinates, and calls, in screen coordinates.

/** The sizes of the screenshots that a model sees, and of the screen. */
export interface Sizes {
  view: Size
  screen: Size
}

/** Returns the result of `parse`, or `undefined` if it throws a `ToolError`. */
export function tryParse<Result>(parse: () => Result): Result | undefined {
  try {
    return parse()
  } catch (error) {
    if (error instanceof ToolError) return undefined
    throw error
  }
}

export function getAction({ tool, input }: Call): Action | undefined {
  return tool === 'computer' ? tryParse(() => parseAction(input.action, input)) : undefined
}

export function findTaskCompleteCall(reply: JsonObject): Call | undefined {
  const block = getToolUses(reply).find(({ name }) => name === TASK_COMPLETE.name)
  return block && { tool: block.name, input: isObject(block.input) ? block.input : {} }
}

/** Omits `task_complete`, so that a reply that only ends its task has no calls in either cassette format. */
export function getCalls(reply: JsonObject, { view, screen }: Sizes): Call[] {
  return getToolUses(reply)
    .filter(({ name }) => name !== TASK_COMPLETE.name)
    .map((block) => {
      const input = isObject(block.input) ? block.input : {}
      const dialect = findDialect(block)
      if (!dialect) return { tool: block.name === EDITOR_DEFINITION.name ? 'editor' : block.name, input }
      const action = tryParse(() => scaleToScreen(dialect.parse(block), view, screen))
      return { tool: 'computer', input: action ?? { action: block.name, ...input } }
    })
}

/** Returns the `tool_use` block that represents `call` in `dialect`. */
export function toToolUse(call: Call, id: string, dialect: DialectName, { view, screen }: Sizes) {
  const action = getAction(call)
  if (!action)
    return {
      type: 'tool_use',
      id,
      name: call.tool === 'editor' ? EDITOR_DEFINITION.name : call.tool,
      input: call.input,
    }
  const scaledAction = mapPoints(action, (x, y) => {
    const point = scalePoint({ x, y }, screen, view)
    return [point.x, point.y]
  })
  if (dialect !== 'computer_toolset_20260801')
    return { type: 'tool_use', id, name: 'computer', input: scaledAction }
  const { action: name, ...input } = scaledAction
  return { type: 'tool_use', id, name, toolset_name: 'computer', input }
}
