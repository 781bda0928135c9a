import * as v from 'valibot'
import { parseAction } from '../../core/action.ts'
import { ToolError } from '../../core/errors.ts'
import type { Size } from '../../core/geometry.ts'
import { isObject, type JsonObject } from '../../core/json.ts'
import { formatCount, quoteText } from '../../core/text.ts'
import { checkAction } from '../../executor/input/input-controller.ts'
import { scaleToScreen } from '../../executor/input/scale.ts'
import type { TextQuery } from '../../vision/text/select-match.ts'

const MAX_ACTION_COUNT = 100
const EXAMPLE = '{"action": "left_click", "coordinate": [120, 45]}'

/** The field that names a target by its text, for each coordinate field. */
const TARGET_FIELDS = { coordinate: 'target', start_coordinate: 'start_target' } as const

const searchText = v.pipe(v.string(), v.trim(), v.nonEmpty(), v.maxLength(1000))
const TargetSchema = v.strictObject({
  text: searchText,
  near: v.optional(searchText),
  index: v.optional(v.pipe(v.number(), v.integer())),
})

/** A validated action of an `act` command. */
export interface RequestedAction {
  /** The tool's name, unless it is the computer. */
  tool?: string
  input: JsonObject
  /** The coordinate fields of `input` that must be resolved from text, just before the action. */
  targets: [field: string, query: TextQuery][]
}

export interface ActionConstraints {
  view: Size
  screen: Size
  toolNames: string[]
}

/** Validates a whole batch, so that a malformed action prevents all of it. Throws a `ToolError`. */
export function parseActions(value: unknown, constraints: ActionConstraints): RequestedAction[] {
  const items: unknown[] = Array.isArray(value) ? value : [value]
  if (items.length === 0 || items.length > MAX_ACTION_COUNT)
    throw new ToolError(
      `Expected 1 to ${MAX_ACTION_COUNT} actions, and got ${formatCount(items.length, 'action')}.`,
    )
  return items.map((item, index) => {
    try {
      return parseRequestedAction(item, constraints)
    } catch (error) {
      if (!(error instanceof ToolError) || items.length === 1) throw error
      throw new ToolError(`Action ${index + 1} is invalid, so none was performed. ${error.message}`)
    }
  })
}

function parseRequestedAction(
  item: unknown,
  { view, screen, toolNames }: ActionConstraints,
): RequestedAction {
  if (isObject(item) && typeof item.tool === 'string') {
    if (toolNames.includes(item.tool))
      return { tool: item.tool, input: isObject(item.input) ? item.input : {}, targets: [] }
    throw new ToolError(
      `The task has no tool named ${quoteText(item.tool)}. Its tools: ${toolNames.join(', ') || 'none'}.`,
    )
  }
  if (!isObject(item) || typeof item.action !== 'string')
    throw new ToolError(`An action must be an object with the field "action", such as ${EXAMPLE}.`)
  const fields = { ...item }
  const targets: RequestedAction['targets'] = []
  for (const [field, targetField] of Object.entries(TARGET_FIELDS)) {
    if (item[targetField] === undefined) continue
    if (item[field] !== undefined)
      throw new ToolError(`Pass either "${field}" or "${targetField}", not both.`)
    targets.push([field, parseTarget(targetField, item[targetField])])
    delete fields[targetField]
    fields[field] = [0, 0]
  }
  const action = parseAction(item.action, fields)
  // A misspelled "coordinate" would otherwise click at the current pointer position.
  const unknownField = Object.keys(fields).find(
    (field) => !(field in action) && field !== 'key' && fields[field] !== null,
  )
  if (unknownField !== undefined) {
    const name = targets.some(([field]) => field === unknownField)
      ? 'text target'
      : `field ${quoteText(unknownField)}`
    throw new ToolError(`${action.action} takes no ${name}.`)
  }
  checkAction(scaleToScreen(action, view, screen))
  return { input: action, targets }
}

function parseTarget(field: string, value: unknown): TextQuery {
  const result = v.safeParse(TargetSchema, typeof value === 'string' ? { text: value } : value)
  if (!result.success)
    throw new ToolError(`"${field}" must be a non-empty string, or {"text": …, "near"?: …, "index"?: …}.`)
  const { text, near, index } = result.output
  return { pattern: text, near: near === undefined ? undefined : { pattern: near }, index }
}
