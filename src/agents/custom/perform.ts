import { CuaError } from '../../core/errors.ts'
import { isObject } from '../../core/json.ts'
import { runCall, type ToolResult } from '../calls/run-call.ts'
import { findDialect, DIALECTS, type ToolUse } from '../../anthropic/dialects/index.ts'
import { setCallSiteStack } from '../../session/failure.ts'
import { checkOptions, type RunOptions } from '../../session/options.ts'
import type { CustomAgent } from './custom-agent.ts'
import { openTools, type OpenTools } from '../calls/tools.ts'
import { Vars } from '../calls/vars.ts'
import { assertNoHandover } from '../../strategies/handover.ts'

/** `vars` gives values to the `{{name}}` placeholders that Claude types. */
export type PerformOptions = Pick<RunOptions, 'vars'>

export interface Perform {
  /** Runs one `tool_use` block, and gives its `tool_result`. A call that Claude got wrong gives an error result. */
  (toolUse: ToolUse, options?: PerformOptions): Promise<ToolResult>
  /**
   * Runs the `tool_use` blocks of a reply in order. After a computer action fails, the later ones are answered as
   * not executed.
   *
   * @example messages.push({ role: 'user', content: await desktop.perform(reply.content) })
   */
  (content: readonly { type: string }[], options?: PerformOptions): Promise<ToolResult[]>
}

export function createPerform(agent: CustomAgent): Perform {
  const { session, images } = agent
  const { settings } = session
  let openedTools: OpenTools | undefined
  session.onClose(() => openedTools?.close())

  async function runBlocks(blocks: unknown[], options: PerformOptions | undefined): Promise<ToolResult[]> {
    const calls = blocks.map(parseToolUse)
    checkOptions('desktop.perform', options)
    const vars = new Vars('', options?.vars)
    const { tools } = (openedTools ??= await openTools(session, settings))
    const [view, screen] = [agent.view, session.getScreenSize()]
    const results: ToolResult[] = []
    const batch = { halted: false }
    for (const block of calls) {
      const dialect = findDialect(block) ?? DIALECTS.computer_toolset_20260801
      const callContext = { session, settings, dialect, view, screen, task: '', vars, tools }
      const callResult = await runCall(callContext, block, { replyText: agent.replyText, batch })
      assertNoHandover(callResult)
      agent.markPerformed()
      const result = await callResult.buildResult()
      const [resultContent] = result.content
      if (resultContent.type === 'image')
        images.addStepImage(resultContent.source.data, session.logger.stepCount, view)
      results.push(result)
    }
    return results
  }

  function perform(toolUse: ToolUse, options?: PerformOptions): Promise<ToolResult>
  function perform(content: readonly { type: string }[], options?: PerformOptions): Promise<ToolResult[]>
  async function perform(input: unknown, options?: PerformOptions): Promise<unknown> {
    const callSite = new Error('call site')
    const isBatch = Array.isArray(input)
    const blocks = isBatch ? input.filter((block) => isObject(block) && block.type === 'tool_use') : [input]
    try {
      const results = await agent.withLock(() => session.failures.guard(() => runBlocks(blocks, options)))
      return isBatch ? results : results[0]
    } catch (error) {
      if (error instanceof CuaError) setCallSiteStack(error, callSite)
      throw await agent.fail(error)
    }
  }
  return perform
}

function parseToolUse(block: unknown): ToolUse {
  const { id, name, input, toolset_name } = isObject(block) ? block : {}
  if (typeof id === 'string' && typeof name === 'string')
    return { id, name, input, toolset_name: typeof toolset_name === 'string' ? toolset_name : undefined }
  throw new CuaError(
    'desktop.perform takes a tool_use block, { id, name, input }, or the content of a reply.',
  )
}
