import { classifyStopReason } from '../../anthropic/stop-reasons.ts'
import type { EntryOf } from '../../cassette/schema.ts'
import { getContentBlocks, getReplyText } from '../../cassette/timeline.ts'
import { CuaError } from '../../core/errors.ts'
import { computeHash } from '../../core/hash.ts'
import { toCanonicalJson, isObject, type JsonObject } from '../../core/json.ts'
import { getAuthorName, getReplySource, getStepSource } from '../../core/step-source.ts'
import { escapeControls, quoteText } from '../../core/text.ts'
import { getUsage } from '../../core/usage.ts'
import { createImageBlock, runCall, createToolResult, type CallContext } from '../calls/run-call.ts'
import { DIALECTS, type Dialect, type ToolUse } from '../../anthropic/dialects/index.ts'
import { LiveConversation, type Conversation, type Preamble } from './conversation.ts'
import {
  ANSWER,
  buildAnswerTool,
  GIVE_UP,
  buildOpeningText,
  buildSystemPrompt,
  TASK_COMPLETE,
  TASK_REMINDER,
} from './prompts.ts'
import { listDifferences } from './differences.ts'
import type { AgentJob, AgentResult } from './job.ts'
import { cropToQuestionRegion } from './question-region.ts'
import type { TerminalTool } from './terminal-tools.ts'
import { createHandover, isHandover, type Handover } from '../../strategies/handover.ts'
import type { ConversationConfig, StepResult } from '../../strategies/strategy.ts'

/** The limit on consecutive replies without a step, such as paused turns and rejected answers. */
const MAX_IDLE_TURNS = 4

function getDialect(name: string): Dialect {
  const dialect = Object.entries(DIALECTS).find(([dialectName]) => dialectName === name)?.[1]
  if (dialect) return dialect
  throw new CuaError(
    `The cassette uses the tool version ${quoteText(name)}, which this vitest-cua does not know. Upgrade it.`,
  )
}

export function buildPreamble(
  run: EntryOf<'run'>,
  { dialect, view }: ConversationConfig,
  tools: JsonObject[],
): Preamble {
  const system = buildSystemPrompt(run)
  if (run.kind !== 'task') return { system, tools: [buildAnswerTool(run)], betas: [] }
  const computer = getDialect(dialect)
  return {
    system,
    tools: [computer.definition(view), ...tools, TASK_COMPLETE, GIVE_UP],
    betas: computer.betas,
  }
}

export function getToolUses(reply: JsonObject): ToolUse[] {
  return getContentBlocks(reply).flatMap(({ type, id, name, input, toolset_name }) =>
    type === 'tool_use'
      ? [
          {
            id: String(id),
            name: String(name),
            input,
            toolset_name: typeof toolset_name === 'string' ? toolset_name : undefined,
          },
        ]
      : [],
  )
}

/** Completions come from the cassette strategy, so the same loop serves recording and replay. */
export async function runAgentLoop(job: AgentJob): Promise<AgentResult> {
  const agentResult: AgentResult = { text: '', steps: [], spends: [] }
  let config = await job.session.strategy.openConversation(job.run)
  for (let isResumed = false; ; isResumed = true) {
    const handover =
      (await runConversation(job, config, agentResult, isResumed)) ?? (await checkEndScreen(job))
    if (!handover) return agentResult
    config = handover
    agentResult.terminalCall = undefined
  }
}

async function checkEndScreen({ run, session, settings }: AgentJob): Promise<Handover | undefined> {
  const result =
    run.kind === 'task' ? await session.checkScreen({ kind: 'end', compareOptions: settings }) : undefined
  return isHandover(result) ? result : undefined
}

/** `completedSteps` is set after a handover. */
async function createConversation(
  job: AgentJob,
  config: ConversationConfig,
  completedSteps?: StepResult[],
): Promise<Conversation> {
  const source = getStepSource()
  if (source) {
    const { ExternalConversation } = await import('../external/conversation.ts')
    return new ExternalConversation(job, config, source, completedSteps)
  }
  const definitions = job.tools.map(({ definition }) => definition)
  return new LiveConversation(job.session, job.settings, buildPreamble(job.run, config, definitions))
}

/** Runs one conversation. Resolves to a handover if another conversation must finish the job. */
async function runConversation(
  job: AgentJob,
  config: ConversationConfig,
  agentResult: AgentResult,
  isResumed: boolean,
): Promise<Handover | undefined> {
  const { session, settings, run } = job
  const callContext: CallContext = { ...job, dialect: getDialect(config.dialect), view: config.view }
  let conversation: Conversation | undefined
  const createTextBlock = (text: string) => async () => ({ type: 'text', text })
  /** The next user message. Its blocks are built only for a live request. */
  let content: (() => Promise<JsonObject>)[] = [
    async () => ({
      type: 'text',
      text: isResumed
        ? buildOpeningText(run, agentResult.steps, await listDifferences(job, config))
        : buildOpeningText(run),
    }),
  ]
  if (isResumed || run.kind !== 'task') {
    const frame = await session.checkScreen({
      kind: 'question',
      compareOptions: isResumed ? { ...settings, hold: 0 } : settings,
    })
    if (isHandover(frame)) return frame
    if (frame) content.push(() => createImageBlock(cropToQuestionRegion(frame, run), config.view))
  }
  /** The parts of that message that come from the user or the desktop. The request digest covers them. */
  let digestInputs: unknown[] = [run.kind, run.prompt, isResumed]
  let previous: EntryOf<'completion'> | undefined
  /** The text of the reply that prompted the reminder, once that has been sent. */
  let textBeforeReminder: string | undefined

  for (let idleTurnCount = 0; idleTurnCount < MAX_IDLE_TURNS;) {
    const completion = await session.requestCompletion({
      previous: previous?.id ?? null,
      digest: computeHash(previous?.digest ?? '', toCanonicalJson(digestInputs)),
      async send() {
        conversation ??= await createConversation(job, config, isResumed ? agentResult.steps : undefined)
        conversation.addUserMessage(await Promise.all(content.map((block) => block())))
        if (conversation.isFull) return createHandover(config)
        const modelReply = await conversation.requestReply()
        return { ...modelReply, reply: await repairTerminalCalls(job, modelReply.reply) }
      },
    })
    if (isHandover(completion)) return completion
    const { reply, cost } = (previous = completion)
    const replyText = (agentResult.text = getReplyText(reply))
    agentResult.source = getReplySource(reply)
    agentResult.spends.push({ usage: getUsage(reply), cost })
    content = []
    digestInputs = []
    idleTurnCount++
    const nextAction = getNextAction(completion)
    if (completion.completesTask && run.kind === 'task') return undefined
    if (nextAction === 'finish' && run.kind === 'task') {
      if (textBeforeReminder !== undefined) throw createUnfinishedTaskError([textBeforeReminder, replyText])
      textBeforeReminder = replyText
      content.push(createTextBlock(TASK_REMINDER))
    } else if (nextAction === 'finish') content.push(createTextBlock(`Call the ${ANSWER} tool.`))
    const batch = { halted: false }
    let hasFailedCall = false
    const blocks = nextAction === 'call' ? getToolUses(reply) : []
    for (const block of blocks) {
      const terminalTool = findTerminalTool(job, block)
      if (terminalTool) {
        const input = isObject(block.input) ? block.input : {}
        const rejectionReason = await terminalTool.validateCall?.(input, {
          hasFailedCall,
          isLastCall: block === blocks.at(-1),
        })
        if (rejectionReason === undefined)
          return void (agentResult.terminalCall = { name: block.name, input })
        agentResult.text = rejectionReason
        content.push(async () => createToolResult(block, { type: 'text', text: rejectionReason }, true))
        continue
      }
      if (countStepsWith(block, agentResult) > settings.maxSteps) {
        throw new CuaError(
          `${getAuthorName(agentResult.source)} has not finished after ${settings.maxSteps} steps (maxSteps).\nSee what it did with \`npx vitest-cua report\`, then raise maxSteps or split the task.`,
        )
      }
      const callResult = await runCall(callContext, block, {
        replyText: getReplyText(reply, { thinking: true }) || replyText,
        batch,
      })
      if (isHandover(callResult)) return callResult
      const { call, outcome, buildResult } = callResult
      hasFailedCall ||= outcome.error === true
      agentResult.steps.push({ call, outcome })
      content.push(buildResult)
      digestInputs.push(outcome.error ? 'error' : (outcome.text ?? ''))
      idleTurnCount = 0
    }
  }
  throw new CuaError(
    escapeControls(
      `Claude gave no usable reply in ${MAX_IDLE_TURNS} turns. Last reply or validation error: ${quoteText(agentResult.text, 500)}`,
    ),
  )
}

/** The step count once `block` has run. An external agent gets a screenshot after each command, which is not counted. */
function countStepsWith(block: ToolUse, { steps, source }: AgentResult): number {
  const actionNames = [
    ...steps.map(({ call }) => call.input.action),
    (isObject(block.input) && block.input.action) || block.name,
  ]
  return actionNames.filter((name) => !source || name !== 'screenshot').length
}

function findTerminalTool(job: AgentJob, block: JsonObject): TerminalTool | undefined {
  return block.toolset_name ? undefined : job.terminalTools.find(({ name }) => name === block.name)
}

async function repairTerminalCalls(job: AgentJob, reply: JsonObject): Promise<JsonObject> {
  const content = getContentBlocks(reply).map(async (block) => {
    const input = isObject(block.input) && (await findTerminalTool(job, block)?.repairInput?.(block.input))
    return input ? { ...block, input } : block
  })
  return { ...reply, content: await Promise.all(content) }
}

function createUnfinishedTaskError(replyTexts: string[]): CuaError {
  const quotes = new Set(replyTexts.filter((text) => text.trim() !== '').map((text) => quoteText(text, 1000)))
  const detail = quotes.size > 0 ? `It said: ${[...quotes].join(', then ')}` : 'Its replies were empty.'
  return new CuaError(
    escapeControls(
      `Claude ended its turn without calling ${TASK_COMPLETE.name}, also after a reminder. ${detail}\nFix the app if Claude reports an error in it. Otherwise add the missing information to the task.`,
    ),
  )
}

function getNextAction({ id, reply }: EntryOf<'completion'>): 'call' | 'finish' | 'resume' {
  const reason = String(reply.stop_reason)
  const kind = classifyStopReason(reason)
  if (kind === 'finish' || kind === 'resume' || (kind === 'call' && getToolUses(reply).length > 0))
    return kind
  const { category, explanation } = isObject(reply.stop_details) ? reply.stop_details : {}
  const refusalDetail = [category, explanation, getReplyText(reply)]
    .filter((part) => typeof part === 'string' && part !== '')
    .join(': ')
  const isTruncated = kind === 'truncated'
  const message =
    reason === 'refusal'
      ? `Claude refused the task${refusalDetail ? `: ${refusalDetail}` : ''} (completion ${id}).\nReword the task.`
      : `Claude's reply ${isTruncated ? 'was cut off' : 'ended in a way that allows no action'} (${reason}, completion ${id}), so none of it was run.\nRecord again, with a higher maxTokens, a lower effort or a shorter task.`
  throw new CuaError(escapeControls(message))
}
