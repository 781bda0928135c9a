import { isInput, type Action } from '../../core/action.ts'
import { getTargets, type Call } from '../../core/call.ts'
import type { Frame } from '../../core/frame.ts'
import { toCanonicalJson } from '../../core/json.ts'
import { parseKeys } from '../../executor/input/keys.ts'
import { isSameControl } from '../../vision/relocation/control.ts'
import { ANSWER, GIVE_UP } from '../claude/prompts.ts'
import { getAction, tryParse } from './calls.ts'

/** A drag depends on its exact coordinates, so its endpoints are compared by distance instead of by control. */
const DRAG_TOLERANCE_PX = 8

/** A recorded call and the frame on which it was performed. */
export interface Intent {
  call: Call
  readFrame(): Promise<Frame | undefined>
}

/** Whether a call is a computer action that sends no input, such as a screenshot or a wait. */
export function isObservation(call: Call): boolean {
  const action = getAction(call)
  return action !== undefined && !isInput(action)
}

/**
 * Whether the input calls in `liveCalls` are a prefix of `remainingIntents`, the recording's input calls from this
 * turn on. Batch boundaries therefore do not affect the result.
 */
export async function hasSameIntent(liveCalls: Call[], remainingIntents: Intent[]): Promise<boolean> {
  const inputCalls = liveCalls.filter((call) => !isObservation(call))
  if (liveCalls.length === 0) return remainingIntents.length === 0
  for (const [index, call] of inputCalls.entries()) {
    const intent = remainingIntents[index]
    if (!intent || !(await isEquivalentCall(intent, call))) return false
  }
  return true
}

async function isEquivalentCall(intent: Intent, live: Call): Promise<boolean> {
  const recorded = intent.call
  if (recorded.tool !== live.tool) return false
  if (live.tool === GIVE_UP.name) return true
  if (live.tool === ANSWER) return toCanonicalJson(recorded.input.value) === toCanonicalJson(live.input.value)
  const [recordedAction, liveAction] = [getAction(recorded), getAction(live)]
  if (!recordedAction || !liveAction) return toCanonicalJson(recorded.input) === toCanonicalJson(live.input)
  const [recordedTargets, liveTargets] = [getTargets(recorded), getTargets(live)]
  if (
    toCanonicalJson(getActionSignature(recordedAction)) !== toCanonicalJson(getActionSignature(liveAction)) ||
    recordedTargets.length !== liveTargets.length
  )
    return false
  const screen = recordedTargets.length > 0 ? await intent.readFrame() : undefined
  return recordedTargets.every((point, index) => {
    const livePoint = liveTargets[index]!
    const distance = Math.hypot(point.x - livePoint.x, point.y - livePoint.y)
    if (liveAction.action === 'left_click_drag') return distance <= DRAG_TOLERANCE_PX
    return distance === 0 || (screen !== undefined && isSameControl(screen, point, livePoint))
  })
}

/** Returns the comparable fields of an action, without coordinates and with normalized key names. */
function getActionSignature(action: Action): unknown[] {
  if (action.action === 'type') return [action.action, action.text]
  const text = ('text' in action && action.text) || ''
  const keys = tryParse(() => parseKeys(text)) ?? text
  const repeat = action.action === 'key' ? (action.repeat ?? 1) : undefined
  return [action.action, keys, repeat, action.action === 'scroll' && action.scroll_direction]
}
