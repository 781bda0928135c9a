/** `call`: the reply has tool calls. `finish`: the turn is complete. `resume`: the turn continues in the next reply. */
export type StopReasonKind = 'call' | 'finish' | 'resume' | 'truncated'

const KIND_BY_STOP_REASON = new Map<unknown, StopReasonKind>([
  ['tool_use', 'call'],
  ['end_turn', 'finish'],
  ['stop_sequence', 'finish'],
  ['pause_turn', 'resume'],
  ['compaction', 'resume'],
  ['max_tokens', 'truncated'],
  ['model_context_window_exceeded', 'truncated'],
  ['server_timeout', 'truncated'],
])

/** Returns `undefined` for `refusal` and for an unknown `stopReason`. */
export function classifyStopReason(stopReason: unknown): StopReasonKind | undefined {
  return KIND_BY_STOP_REASON.get(stopReason)
}
