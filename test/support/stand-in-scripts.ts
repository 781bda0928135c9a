import { getBlocks, type MessagesRequest, type ScriptedCall, type Turn } from '../../src/stand-in/index.ts'

export const SCREENSHOT: ScriptedCall = { action: 'screenshot' }

export function createClickCall(...coordinate: [number, number]): ScriptedCall {
  return { action: 'left_click', coordinate }
}

export function createTypeCall(text: string): ScriptedCall {
  return { action: 'type', text }
}

export function createBashCall(command: string): ScriptedCall {
  return { tool: 'bash', input: { command } }
}

/** Returns the turn that answers `agent.check` or `agent.extract` with `value`. */
export function createAnswerTurn(value: unknown, reason = 'It says so.'): Turn {
  return [{ tool: 'answer', input: { reason, value } }]
}

/** Returns the text blocks of a request's first message, joined by newlines. */
export function getPromptText({ messages }: MessagesRequest): string {
  return getBlocks(messages[0]!.content)
    .map((block) => block.text ?? '')
    .join('\n')
}

export function filterByPrompt(requests: MessagesRequest[], substring: string): MessagesRequest[] {
  return requests.filter((request) => getPromptText(request).includes(substring))
}
