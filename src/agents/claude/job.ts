import type { EntryOf } from '../../cassette/schema.ts'
import type { JsonObject } from '../../core/json.ts'
import type { StepSource } from '../../core/step-source.ts'
import type { Spend } from '../../core/usage.ts'
import type { Session } from '../../session/session.ts'
import type { StepResult } from '../../strategies/strategy.ts'
import type { ApiContext } from '../calls/api-client.ts'
import type { CallContext, CallSession } from '../calls/run-call.ts'
import type { ToolSession } from '../calls/tools.ts'
import type { TerminalTool } from './terminal-tools.ts'

/** The parts of a session that the built-in agent uses. */
export type AgentSession = ApiContext &
  CallSession &
  ToolSession &
  Pick<
    Session,
    'checkScreen' | 'failures' | 'getScreenSize' | 'ignore' | 'requestCompletion' | 'settings' | 'strategy'
  >

/** The inputs of one task or question. */
export interface AgentJob extends Omit<CallContext, 'dialect' | 'view'> {
  session: AgentSession
  run: EntryOf<'run'>
  terminalTools: TerminalTool[]
}

export interface AgentResult {
  text: string
  /** The call that ended the conversation. A task of a format 1 cassette ends without one. */
  terminalCall?: { name: string; input: JsonObject }
  /** The source of the last reply, unless it was Claude. */
  source?: StepSource
  steps: StepResult[]
  spends: Spend[]
}
