import { getActionName, isPassiveAction } from '../core/call.ts'
import type { ApprovalRequest, Approver } from '../core/approval.ts'
import { quoteText } from '../core/text.ts'
import { requestApproval } from './ask.ts'

/** Asks a person about every step, in the terminal or on the live page. With nobody to ask, the answer is no. */
export const askAlways: Approver = (request) => askUser(request, 'Every step of this test needs approval.')

/**
 * Asks a person before a step that may submit, delete, buy, send or pay, and lets the rest run.
 * It goes by keys and English words, so it is a safety net and no guarantee.
 */
export const askBeforeRisky: Approver = (request) => {
  const risk = findRisk(request)
  return risk === undefined || askUser(request, risk)
}

async function askUser(request: ApprovalRequest, reason: string): Promise<boolean> {
  const { test, title, call, signal } = request
  // A long title is truncated, and the user must see the whole input before approving it.
  const fullReason = title.includes('…') ? `${reason}\nIn full: ${JSON.stringify(call.input)}` : reason
  const screen = await request.screenshot()
  return (await requestApproval({ test, title, reason: fullReason, call, screen, signal })) === true
}

const RISKY_WORDS =
  /\b(?:submi(?:t|ssion)\w*|confirm\w*|delet\w+|remov\w+|eras\w+|discard\w*|overwrit\w+|trash\w*|buy\w*|purchas\w+|order(?:s|ing)?|check ?out|send\w*|post(?:ing)?|publish\w*|pay(?:s|ing|ments?)?|transfer\w*)\b/i
const RISKY_COMMANDS = /\b(?:rm|rmdir|unlink|shred|truncate|dd|mv|curl|wget|ssh|scp|mail|push)\b/
/** Actions that cannot activate a control. */
const PASSIVE_ACTIONS = new Set(['mouse_move', 'scroll'])

/** Returns the reason that a step needs approval, or `undefined` if no heuristic matches. */
export function findRisk({
  call,
  words: replyText,
  task,
}: Pick<ApprovalRequest, 'call' | 'words' | 'task'>): string | undefined {
  const { tool, input } = call
  const action = getActionName(call)
  const text = typeof input.text === 'string' ? input.text : ''
  if (tool === 'computer') {
    if (isPassiveAction(action) || PASSIVE_ACTIONS.has(action)) return undefined
    if (action === 'type')
      return /[\r\n]/.test(text) ? 'It presses Return, which may submit something.' : undefined
    if (/return|enter|[\r\n]/i.test(text)) return 'It presses Return, which may submit something.'
    if (/del/i.test(text)) return 'It presses Delete.'
  } else if (tool === 'editor') {
    return input.command === 'view' ? undefined : 'It changes a file.'
  } else {
    const searchText = tool === 'bash' ? String(input.command) : tool.replaceAll(/[_-]|(?=[A-Z][a-z])/g, ' ')
    const match = RISKY_WORDS.exec(searchText) ?? RISKY_COMMANDS.exec(searchText)
    if (match) return `The call holds ${quoteText(match[0])}.`
  }
  // A click does not identify its target, so match the reply text, or the task if the reply has no text.
  if (replyText.trim())
    return RISKY_WORDS.test(replyText) ? `Claude said: ${quoteText(replyText.trim(), 400)}` : undefined
  const match = RISKY_WORDS.exec(task)
  return match
    ? `The task holds ${quoteText(match[0])}, and Claude did not say what this step does.`
    : undefined
}
