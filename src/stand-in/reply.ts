import { randomBytes } from 'node:crypto'
import { TOOLSET, type Model } from './models.ts'
import type { Prefix } from './prefixes.ts'
import type { Block, MessagesRequest } from './request.ts'
import type { ScriptedCall, ScriptedReply } from './script.ts'
import { signThinking } from './signatures.ts'
import type { UsageMeter } from './usage.ts'

export type Reply = ReturnType<typeof createReply>

export function generateId(kind: string): string {
  return `${kind}_01${randomBytes(11).toString('hex')}`
}

interface ReplyContext {
  request: MessagesRequest
  model: Model
  prefixes: Prefix[]
  meter: UsageMeter
}

export function createReply(turn: ScriptedReply, { request, model, prefixes, meter }: ReplyContext) {
  const { thinking } = request
  const isThinkingEnabled = thinking ? thinking.type !== 'disabled' : model.thinksByDefault
  const isThinkingVisible = thinking?.display === 'summarized' || thinking?.type === 'enabled'
  const scriptedBlocks: Block[] = [
    ...(turn.text ? [{ type: 'text', text: turn.text }] : []),
    ...(turn.calls ?? []).map((call) => createToolUse(call, request)),
    ...(turn.raw ?? []),
  ]
  const thinkingBlocks =
    isThinkingEnabled && scriptedBlocks.length > 0
      ? [signThinking((isThinkingVisible && turn.thinking) || '', prefixes)]
      : []
  const content = [...thinkingBlocks, ...scriptedBlocks]
  const refusalDetails = {
    type: 'refusal',
    category: null,
    explanation: 'The script of the stand-in refuses.',
  }
  return {
    model: 'stand-in',
    id: generateId('msg'),
    type: 'message',
    role: 'assistant',
    content,
    stop_reason:
      turn.stop_reason ?? (scriptedBlocks.some(({ type }) => type === 'tool_use') ? 'tool_use' : 'end_turn'),
    stop_sequence: null,
    stop_details: turn.stop_details ?? (turn.stop_reason === 'refusal' ? refusalDetails : null),
    usage: meter.computeUsage(request, prefixes, content),
  }
}

function createToolUse(call: ScriptedCall, { tools = [] }: MessagesRequest): Block {
  const block = { type: 'tool_use', id: generateId('toolu'), caller: { type: 'direct' } }
  const findDeclaredTool = (prefix: string) => tools.find(({ type }) => type?.startsWith(prefix))
  if (!('action' in call)) {
    const editor = call.tool === 'editor' ? findDeclaredTool('text_editor_')?.name : undefined
    return { ...block, name: editor ?? call.tool, input: call.input ?? {} }
  }
  const { action, ...input } = call
  return findDeclaredTool(TOOLSET)
    ? { ...block, name: action, toolset_name: 'computer', input }
    : { ...block, name: 'computer', input: call }
}
