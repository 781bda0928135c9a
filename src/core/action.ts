import * as v from 'valibot'
import { isPassiveAction } from './call.ts'
import { ToolError } from './errors.ts'
import { isObject, type JsonObject } from './json.ts'
import { LIMITS } from './limits.ts'

const pixel = v.pipe(v.number(), v.finite(), v.minValue(0), v.transform(Math.round))
const coordinate = v.strictTuple([pixel, pixel])
const duration = v.pipe(v.number(), v.minValue(0), v.maxValue(300))
const boundedCount = v.pipe(v.number(), v.integer(), v.minValue(0), v.maxValue(100))
const keys = v.pipe(v.string(), v.nonEmpty(), v.maxLength(1000))
/** Modifiers to hold, joined by `+`. */
const modifiers = v.optional(v.string())

export const CLICKS = ['left_click', 'right_click', 'middle_click', 'double_click', 'triple_click'] as const

const ActionSchema = v.variant('action', [
  v.object({ action: v.picklist(['screenshot', 'cursor_position', 'left_mouse_down', 'left_mouse_up']) }),
  v.object({ action: v.literal('zoom'), region: v.strictTuple([pixel, pixel, pixel, pixel]) }),
  v.object({ action: v.picklist(CLICKS), coordinate: v.optional(coordinate), text: modifiers }),
  v.object({
    action: v.literal('left_click_drag'),
    start_coordinate: v.optional(coordinate),
    coordinate,
    text: modifiers,
  }),
  v.object({ action: v.literal('mouse_move'), coordinate }),
  v.object({
    action: v.literal('scroll'),
    scroll_direction: v.picklist(['up', 'down', 'left', 'right']),
    scroll_amount: boundedCount,
    coordinate: v.optional(coordinate),
    text: modifiers,
  }),
  v.object({ action: v.literal('type'), text: v.pipe(v.string(), v.maxLength(LIMITS.typedCharacters)) }),
  v.object({ action: v.literal('key'), text: keys, repeat: v.optional(v.pipe(boundedCount, v.minValue(1))) }),
  v.object({ action: v.literal('hold_key'), text: keys, duration }),
  v.object({ action: v.literal('wait'), duration }),
])

/** One of the 17 members of the computer toolset, with its input. Every tool version translates to these. */
export type Action = v.InferOutput<typeof ActionSchema>

/** Validates what a model sent. */
export function parseAction(name: unknown, input: unknown): Action {
  const definedEntries = Object.entries(isObject(input) ? input : {}).filter(([, value]) => value !== null)
  const fields: JsonObject = { ...Object.fromEntries(definedEntries), action: name }
  // Normalizes two known model errors: `key` instead of `text`, and a coordinate sent as a string.
  if ('key' in fields) fields.text ??= fields.key
  for (const field of ['coordinate', 'start_coordinate']) {
    const pair = typeof fields[field] === 'string' && /^\[\s*(\d+)\s*,\s*(\d+)\s*\]$/.exec(fields[field])
    if (pair) fields[field] = [Number(pair[1]), Number(pair[2])]
  }
  const parsed = v.safeParse(ActionSchema, fields, { abortEarly: true })
  if (parsed.success) return parsed.output
  const [issue] = parsed.issues
  const field = v.getDotPath(issue)
  if (field === 'action') throw new ToolError(`There is no computer action named ${JSON.stringify(name)}.`)
  const problem = issue.input === undefined ? 'it is required' : issue.message
  throw new ToolError(`Invalid "${field}" for ${String(name)}: ${problem}. Nothing was done.`)
}

/** Whether an action sends input to the app, as opposed to reading the screen or waiting. */
export function isInput({ action }: Action): boolean {
  return !isPassiveAction(action)
}

/** Returns a copy of `action` with `mapPoint` applied to each coordinate. */
export function mapPoints(action: Action, mapPoint: (x: number, y: number) => [number, number]): Action {
  if (action.action === 'zoom') {
    const [x0, y0, x1, y1] = action.region
    return { ...action, region: [...mapPoint(x0, y0), ...mapPoint(x1, y1)] }
  }
  const mapped = { ...action }
  if ('start_coordinate' in mapped && mapped.start_coordinate)
    mapped.start_coordinate = mapPoint(...mapped.start_coordinate)
  if ('coordinate' in mapped && mapped.coordinate) mapped.coordinate = mapPoint(...mapped.coordinate)
  return mapped
}
