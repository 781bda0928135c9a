import { MAX_IMAGE_BYTES } from '../../anthropic/models.ts'
import { isInput, parseAction, type Action } from '../../core/action.ts'
import { describeCall, type Call, type Outcome } from '../../core/call.ts'
import { CuaError, ToolError } from '../../core/errors.ts'
import type { Frame } from '../../core/frame.ts'
import { getBounds, type Size } from '../../core/geometry.ts'
import { quantizePng, toPng } from '../../core/image.ts'
import { isObject, type JsonObject } from '../../core/json.ts'
import { isWritingMode } from '../../core/mode.ts'
import { redactTestData } from '../../core/secret.ts'
import { getStepSource } from '../../core/step-source.ts'
import type { Tool } from '../../core/tool.ts'
import { CONFINED } from '../../executor/process/confinement.ts'
import { checkAction, getMinStableMs } from '../../executor/input/input-controller.ts'
import { scalePoint, scaleToScreen, getZoomGeometry } from '../../executor/input/scale.ts'
import type { Approver } from '../../core/approval.ts'
import type { Dialect, ToolUse } from '../../anthropic/dialects/index.ts'
import type { Normalizer, Settings } from '../../session/options.ts'
import type { Session } from '../../session/session.ts'
import { isHandover, type Handover } from '../../strategies/handover.ts'
import type { Step, StepResult } from '../../strategies/strategy.ts'
import { loadOption } from '../../session/user-modules.ts'
import type { Vars } from './vars.ts'

/** The API's standard result text for the calls that follow a failed call in a batch. */
const NOT_EXECUTED = 'Not executed: an earlier computer action in this turn failed.'

/** The parts of a session that a tool call uses. */
export type CallSession = Pick<
  Session,
  'captureScreen' | 'context' | 'desktop' | 'host' | 'identity' | 'logger' | 'mode' | 'runStep' | 'signal'
>

/** The state shared by the tool calls of one conversation. */
export interface CallContext {
  session: CallSession
  settings: Settings
  dialect: Dialect
  /** The size of the screenshots that the model sees, and of the screen. */
  view: Size
  screen: Size
  task: string
  vars: Vars
  tools: Tool[]
}

export type ResultContent =
  | { type: 'text'; text: string }
  | { type: 'image'; source: { type: 'base64'; media_type: 'image/png'; data: string } }

/** A `tool_result` block, in a form that both the plain and the beta client take. */
export type ToolResult = {
  type: 'tool_result'
  tool_use_id: string
  toolset_name?: string
  content: [ResultContent]
  is_error?: boolean
}

export interface CallResult extends Pick<StepResult, 'call' | 'outcome'> {
  /** Lazy, so that replay does not encode the image. */
  buildResult: () => Promise<ToolResult>
}

/** Encodes the PNG result of a screenshot or zoom action. */
export async function encodeScreenshot(frame: Frame, view: Size, action?: Action): Promise<Buffer> {
  const [rect, size] =
    action?.action === 'zoom' ? getZoomGeometry(action.region, view) : [getBounds(frame), view]
  const png = await toPng(frame, rect, size)
  return png.length > MAX_IMAGE_BYTES ? quantizePng(png) : png
}

export async function createImageBlock(frame: Frame, view: Size, action?: Action): Promise<ResultContent> {
  const data = (await encodeScreenshot(frame, view, action)).toString('base64')
  return { type: 'image', source: { type: 'base64', media_type: 'image/png', data } }
}

export function createToolResult(
  block: ToolUse,
  content: ResultContent,
  error?: boolean,
  fields: JsonObject = {},
): ToolResult {
  return {
    type: 'tool_result',
    tool_use_id: block.id,
    ...fields,
    content: [content],
    ...(error && { is_error: true }),
  }
}

/**
 * Validates, approves and performs one `tool_use` block through the cassette strategy. The calls of one reply share
 * `turn.batch`: after a computer call fails, the later computer calls return `NOT_EXECUTED`.
 */
export async function runCall(
  callContext: CallContext,
  block: ToolUse,
  turn: { replyText: string; batch: { halted: boolean } },
): Promise<CallResult | Handover> {
  const { session, settings, dialect, view } = callContext
  const isComputerCall = dialect.owns(block)
  const plan = planCall(callContext, block, isComputerCall && turn.batch.halted)
  const approve = plan.isRejected ? undefined : await createApprovalCheck(callContext, turn.replyText)
  // Prepare before the screen check, so that there is no delay between the check and the input.
  if (plan.action) await session.desktop?.input.prepare(plan.action)
  const stepResult = await session.runStep({
    ...plan,
    compareOptions: settings,
    approve,
    isInteractive: getStepSource() === 'manual',
  })
  if (isHandover(stepResult)) return stepResult
  const { call, outcome, frame } = stepResult
  if (call.tool === 'computer' && outcome.error) turn.batch.halted = true
  // Results are retained until the batch ends, so only image results keep a reference to their frame.
  const resultFrame = plan.kind === 'screenshot' || plan.kind === 'zoom' ? frame : undefined
  return {
    call,
    outcome,
    async buildResult() {
      const content: ResultContent = resultFrame
        ? await createImageBlock(resultFrame, view, plan.action)
        : { type: 'text', text: plan.getResultText?.() || outcome.text || 'OK' }
      return createToolResult(
        block,
        content,
        outcome.error,
        isComputerCall ? dialect.resultFields(block) : {},
      )
    },
  }
}

interface CallPlan extends Pick<Step, 'call' | 'kind' | 'minStableMs' | 'perform' | 'isEquivalent'> {
  action?: Action
  isRejected?: true
  /** Returns the result text for Claude, if it differs from the stored text. */
  getResultText?(): string | undefined
}

function planCall(callContext: CallContext, block: ToolUse, isHalted: boolean): CallPlan {
  const input = isObject(block.input) ? block.input : {}
  const isComputerCall = callContext.dialect.owns(block)
  const tool = callContext.tools.find(({ definition }) => definition.name === block.name)
  try {
    if (isHalted) throw new ToolError(NOT_EXECUTED)
    if (isComputerCall)
      return planComputerCall(
        callContext,
        scaleToScreen(callContext.dialect.parse(block), callContext.view, callContext.screen),
      )
    if (tool && !block.toolset_name) return planToolCall(callContext, tool, input)
    throw new ToolError(`There is no tool named ${JSON.stringify(block.name)}.`)
  } catch (error) {
    if (!(error instanceof ToolError)) throw error
    const call = isComputerCall
      ? { tool: 'computer', input: { action: block.name, ...input } }
      : { tool: block.name, input }
    // This package generates the error text and a release may change it, so replay does not compare it.
    return {
      call,
      kind: 'none',
      isRejected: true,
      perform: async () => ({ text: error.message, error: true }),
      isEquivalent: () => true,
    }
  }
}

function planComputerCall({ session, vars, view, screen }: CallContext, action: Action): CallPlan {
  checkAction(action, session.desktop?.machine.driver)
  const name = action.action
  const kind = isInput(action)
    ? 'input'
    : name === 'screenshot' || name === 'zoom' || name === 'wait'
      ? name
      : 'none'
  const call: Call = { tool: 'computer', input: action }
  const perform = async (performedCall: Call): Promise<Outcome> => {
    const { desktop } = session
    if (!desktop)
      throw new CuaError('A computer action needs a desktop. Add `desktop` to the fixtures of the test.')
    if (name === 'cursor_position') {
      const { x, y } = scalePoint(await desktop.machine.driver.getPointer(), screen, view)
      return { text: `X=${x},Y=${y}` }
    }
    const actual =
      performedCall === call ? action : parseAction(performedCall.input.action, performedCall.input)
    if (actual.action === 'type')
      await desktop.type(vars.toSegments(actual.text, isWritingMode(session.mode)))
    else if (kind === 'input') await desktop.perform(actual)
    return {}
  }
  return { call, kind, action, minStableMs: getMinStableMs(action), perform }
}

function planToolCall({ session, settings, vars }: CallContext, tool: Tool, input: JsonObject): CallPlan {
  const { root } = session.context
  let normalize: Normalizer | undefined
  let resultText: string | undefined
  return {
    call: { tool: tool.name, input },
    kind: 'tool',
    getResultText: () => resultText,
    async perform() {
      normalize = await loadOption<Normalizer | undefined>('normalize', settings.normalize, session.host)
      const outcome: Outcome = await tool.run(input, session.signal).then(
        (text) => ({ text }),
        (error: unknown) => {
          if (error instanceof ToolError) return { text: error.message || 'It failed.', error: true }
          throw error
        },
      )
      resultText = redactTestData(outcome.text ?? '')
      const home = session.desktop?.machine.home
      const portableText = home ? resultText.replaceAll(home, CONFINED.home) : resultText
      return { ...outcome, text: root.length > 4 ? portableText.replaceAll(root, '<project>') : portableText }
    },
    isEquivalent: (recorded, actual, values) =>
      vars.isEqualAfterSubstitution(normalize?.(recorded) ?? recorded, normalize?.(actual) ?? actual, values),
  }
}

async function createApprovalCheck(
  { session, settings, task }: CallContext,
  replyText: string,
): Promise<Step['approve']> {
  const approveOption =
    settings.approve ?? (settings.desktop === 'host' ? session.host.askForApproval : undefined)
  if (!approveOption) return undefined
  const approver = await loadOption<Approver>('approve', approveOption, session.host)
  return async (call) => {
    const [step, title] = [session.logger.stepCount + 1, describeCall(call)]
    const screenshot = async () => {
      const frame = await session.captureScreen()
      if (!frame)
        throw new CuaError('Cannot take a screenshot for the approval request: the test has no live desktop.')
      return toPng(frame)
    }
    const request = {
      test: session.identity.name,
      step,
      call: structuredClone(call),
      title,
      words: replyText,
      task,
      screenshot,
      signal: session.signal,
    }
    // Only `true` approves, whatever an untyped function returns.
    const decision: unknown = await approver(request)
    if (decision === true) return
    const reason = settings.approve
      ? 'The approve option refused it'
      : "On the host's desktop a person must approve each step, unless the test sets the approve option"
    throw new CuaError(`Step ${step}, ${title}, was not approved, so nothing more was run.\n${reason}.`)
  }
}
