import { CuaError, ToolError } from '../../core/errors.ts'
import { isObject, type JsonObject } from '../../core/json.ts'
import { RESTART_MESSAGE, type StepCommand } from '../../core/step-source.ts'
import { escapeControls } from '../../core/text.ts'
import type { AgentJob } from '../claude/job.ts'
import { ANSWER, GIVE_UP, TASK_COMPLETE } from '../claude/prompts.ts'

export interface ToolCall {
  name: string
  input: JsonObject
}

const NO_REASON = 'no reason was given'

/**
 * Translates a command that ends a task or question to the call that Claude would make. Throws a `ToolError` if the
 * command is invalid, and a `CuaError` if it fails the test without a call.
 */
export async function createTerminalCall(
  { run, terminalTools }: Pick<AgentJob, 'run' | 'terminalTools'>,
  command: StepCommand,
): Promise<ToolCall> {
  if (command.type === 'restart') throw new CuaError(RESTART_MESSAGE)
  if (run.kind === 'task') {
    if (command.type === 'done')
      return validateCall(terminalTools, { name: TASK_COMPLETE.name, input: { summary: command.summary } })
    if (command.type === 'fail') return { name: GIVE_UP.name, input: { reason: command.reason } }
    throw new ToolError('A task is pending, not a question. End it with "done" or "fail".')
  }
  if (command.type === 'fail')
    throw new CuaError(escapeControls(`agent.${run.kind} got no answer: ${command.reason}`))
  if (command.type !== 'answer')
    throw new ToolError(
      `A question is pending, which allows no "${command.type}". End it with "answer" or "fail".`,
    )
  const { value } = command
  try {
    return await validateCall(terminalTools, {
      name: ANSWER,
      input: { reason: command.reason ?? NO_REASON, value },
    })
  } catch (error) {
    // An object that is not itself a valid answer may be the `{ value, reason }` form.
    if (!isObject(value) || !('value' in value)) throw error
    const reason = typeof value.reason === 'string' ? value.reason : NO_REASON
    return validateCall(terminalTools, { name: ANSWER, input: { reason, value: value.value } })
  }
}

async function validateCall(terminalTools: AgentJob['terminalTools'], call: ToolCall): Promise<ToolCall> {
  const terminalTool = terminalTools.find(({ name }) => name === call.name)
  const input = (await terminalTool?.repairInput?.(call.input)) ?? call.input
  const rejectionReason = await terminalTool?.validateCall?.(input, {
    hasFailedCall: false,
    isLastCall: true,
  })
  if (rejectionReason !== undefined) throw new ToolError(rejectionReason)
  return { ...call, input }
}
