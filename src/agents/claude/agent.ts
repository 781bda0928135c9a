import type { StandardSchemaV1 } from '@standard-schema/spec'
import type { EntryOf } from '../../cassette/schema.ts'
import { getActionName } from '../../core/call.ts'
import { CuaError } from '../../core/errors.ts'
import type { Rect } from '../../core/geometry.ts'
import { isObject, mapStrings, type JsonObject } from '../../core/json.ts'
import { redactTestData } from '../../core/secret.ts'
import { getAuthorName } from '../../core/step-source.ts'
import { escapeControls, quoteText } from '../../core/text.ts'
import { sumSpend } from '../../core/usage.ts'
import type { Run } from '../../core/run.ts'
import { rejectIneffectiveOptions, type QuestionOptions } from './agent-options.ts'
import { VerdictError } from '../../session/failure.ts'
import type { AgentJob, AgentResult, AgentSession } from './job.ts'
import { runAgentLoop } from './loop.ts'
import { getLiveModel } from '../calls/api-client.ts'
import { getToolVersion, getScreenshotSize } from '../../anthropic/models.ts'
import { checkOptions, withDefaults, type RunOptions, type Settings } from '../../session/options.ts'
import { getOutsideRects, parseRegion } from '../../session/region.ts'
import { GIVE_UP, TASK_COMPLETE } from './prompts.ts'
import {
  CHECK_TERMINAL_TOOL,
  createExtractTerminalTool,
  TASK_TERMINAL_TOOLS,
  type TerminalTool,
} from './terminal-tools.ts'
import { openTools } from '../calls/tools.ts'
import { Vars } from '../calls/vars.ts'

/** Claude, or in replay its recorded replies. */
export interface Agent {
  /**
   * Has Claude do a task on the desktop.
   *
   * @example await agent.run('Save an invoice for {{units}} units', { vars: { units: 9 } })
   */
  run(task: string, options?: RunOptions): Promise<Run>
  /** Has Claude judge a claim about the screen, and rejects with its reason if the claim is false. */
  check(claim: string, options?: QuestionOptions): Promise<void>
  /** Has Claude read something off the screen, in the shape of any Standard Schema. */
  extract<Schema extends StandardSchemaV1>(
    question: string,
    schema: Schema,
    options?: QuestionOptions,
  ): Promise<StandardSchemaV1.InferOutput<Schema>>
}

export function createAgent(session: AgentSession): Agent {
  return {
    run: (task, options) => session.failures.guard(() => runTask(session, task, options)),
    check: (claim, options) => session.failures.guard(() => checkClaim(session, claim, options)),
    extract: (question, schema, options) =>
      session.failures.guard(() => extractValue(session, question, schema, options)),
  }
}

function resolveSettings(
  session: AgentSession,
  method: 'run' | 'check' | 'extract',
  text: unknown,
  options: RunOptions | undefined,
): Settings {
  if (typeof text !== 'string' || text.trim() === '')
    throw new CuaError(`agent.${method} needs some words as its first argument.`)
  checkOptions('agent', options)
  const settings = withDefaults(session.settings, options)
  rejectIneffectiveOptions(method, options ?? {}, settings)
  return settings
}

/** `extraPromptFields` holds the user's inputs other than the task and the model options. */
function startRun(
  job: Omit<AgentJob, 'run' | 'screen'>,
  kind: EntryOf<'run'>['kind'],
  extraPromptFields: JsonObject & { region?: Rect },
): Promise<AgentResult> {
  const { session, settings, task, vars } = job
  const { system, model, effort, toolVersion } = settings
  const screen = session.getScreenSize()
  const liveModel = getLiveModel(session, settings)
  const promptFields = { task, system, model, effort, toolVersion, ...extraPromptFields }
  const run: EntryOf<'run'> = {
    type: 'run',
    kind,
    prompt: mapStrings(JSON.parse(JSON.stringify(promptFields)), (text) =>
      redactTestData(text.replaceAll('\r\n', '\n')),
    ),
    values: Object.keys(vars.plain).length > 0 ? mapStrings(vars.plain, redactTestData) : undefined,
    dialect: toolVersion ?? getToolVersion(liveModel),
    view: getScreenshotSize(liveModel, extraPromptFields.region ?? screen),
  }
  return runAgentLoop({ ...job, task: run.prompt.task, run, screen })
}

async function runTask(session: AgentSession, task: string, options: RunOptions | undefined): Promise<Run> {
  const settings = resolveSettings(session, 'run', task, options)
  const vars = new Vars(task, settings.vars)
  const requestCountBefore = session.logger.spent.requests
  const openedTools = await openTools(session, settings)
  const { specs, tools } = openedTools
  try {
    const names = [
      TASK_COMPLETE.name,
      GIVE_UP.name,
      'computer',
      ...tools.map(({ definition }) => definition.name),
    ]
    const duplicateName = names.find((name, index) => names.indexOf(name) !== index)
    if (duplicateName)
      throw new CuaError(`There are two tools named ${quoteText(duplicateName)}. Rename yours.`)
    const toolDescriptions = specs.map((spec, index) =>
      typeof spec === 'string' ? spec : tools[index]?.definition,
    )
    const extraPromptFields = {
      tools: toolDescriptions.length > 0 ? toolDescriptions : undefined,
      vars: settings.vars && vars.kinds,
    }
    const agentResult = await startRun(
      { session, settings, task, vars, tools, terminalTools: TASK_TERMINAL_TOOLS },
      'task',
      extraPromptFields,
    )
    const { terminalCall } = agentResult
    if (terminalCall?.name === GIVE_UP.name)
      throw new VerdictError(
        escapeControls(
          `${getAuthorName(agentResult.source)} could not do the task: ${String(terminalCall.input.reason)}`,
        ),
      )
    const text = terminalCall ? String(terminalCall.input.summary) : agentResult.text
    if (session.logger.spent.requests > requestCountBefore)
      session.logger.printNotice(`task complete: ${quoteText(text, 500)}`)
    const steps = agentResult.steps.map(({ call, outcome }) => ({
      ...call.input,
      action: getActionName(call),
      tool: call.tool,
      ...(typeof call.input.text === 'string' &&
        call.input.action === 'type' && { typed: vars.fill(call.input.text) }),
      ...(outcome.error ? { error: outcome.text } : { result: outcome.text }),
    }))
    return { text, steps, ...sumSpend(agentResult.spends) }
  } finally {
    await openedTools.close()
  }
}

async function askQuestion(
  session: AgentSession,
  kind: 'check' | 'extract',
  template: string,
  options: QuestionOptions | undefined,
  terminalTool: TerminalTool,
  schema?: unknown,
) {
  const settings = resolveSettings(session, kind, template, options)
  // The recorded answer holds only for the recorded values, so they become part of the prompt's identity.
  const task = new Vars(template, settings.vars).fill(template)
  const job = {
    session,
    settings,
    task,
    vars: new Vars(task, undefined),
    tools: [],
    terminalTools: [terminalTool],
  }
  const screen = session.getScreenSize()
  const region = parseRegion(`agent.${kind}`, options?.region, screen)
  using ignoredAreas = new DisposableStack()
  for (const rect of region ? getOutsideRects(region, screen) : []) ignoredAreas.defer(session.ignore(rect))
  const { terminalCall, source } = await startRun(job, kind, { schema, region })
  return { task, source, answer: terminalCall?.input }
}

async function checkClaim(
  session: AgentSession,
  claim: string,
  options: QuestionOptions | undefined,
): Promise<void> {
  const { task, source, answer } = await askQuestion(session, 'check', claim, options, CHECK_TERMINAL_TOOL)
  if (answer?.value !== true)
    throw new VerdictError(
      escapeControls(
        `${getAuthorName(source)} says that ${quoteText(redactTestData(task), 300)} is false: ${String(answer?.reason)}`,
      ),
    )
}

async function extractValue<Output>(
  session: AgentSession,
  question: string,
  schema: StandardSchemaV1<unknown, Output>,
  options: QuestionOptions | undefined,
): Promise<Output> {
  const standard = schema?.['~standard']
  if (typeof standard?.validate !== 'function')
    throw new CuaError('agent.extract needs a Standard Schema, such as one from Zod, Valibot or ArkType.')
  let output: Output | undefined
  const terminalTool = createExtractTerminalTool(standard, (accepted) => (output = accepted))
  await askQuestion(session, 'extract', question, options, terminalTool, toJsonSchema(standard))
  return output!
}

/**
 * Zod and ArkType implement Standard JSON Schema. For other libraries, Claude infers the shape from validation
 * errors.
 */
function toJsonSchema(standard: object): unknown {
  const converter: unknown = Reflect.get(standard, 'jsonSchema')
  try {
    return isObject(converter) && typeof converter.input === 'function'
      ? Reflect.apply(converter.input, converter, [{ target: 'draft-2020-12' }])
      : undefined
  } catch {
    return undefined
  }
}
