import { randomUUID } from 'node:crypto'
import { connect } from 'node:net'
import { COMPUTER } from '../../anthropic/dialects/dialect.ts'
import { getContentBlocks } from '../../cassette/timeline.ts'
import { describeCall, isPassiveAction } from '../../core/call.ts'
import { CuaError, ToolError } from '../../core/errors.ts'
import { JsonSocket } from '../../core/json-socket.ts'
import { isObject, mapStrings, type JsonObject } from '../../core/json.ts'
import { redact, redactTestData } from '../../core/secret.ts'
import { STEP_SOCKET_VARIABLE, type StepCommand, type StepSource, type Turn } from '../../core/step-source.ts'
import type { ConversationConfig, StepResult } from '../../strategies/strategy.ts'
import type { ModelReply } from '../calls/api-client.ts'
import { encodeScreenshot } from '../calls/run-call.ts'
import type { Conversation } from '../claude/conversation.ts'
import type { AgentJob } from '../claude/job.ts'
import { describeTask } from './describe-task.ts'
import { parseActions, type RequestedAction } from './parse-actions.ts'
import { ScreenObserver } from './screen-observer.ts'
import { createTerminalCall, type ToolCall } from './terminal-call.ts'

const SCREENSHOT: RequestedAction = { input: { action: 'screenshot' }, targets: [] }

/**
 * Turns the commands of an external agent or a person into replies for the agent loop, one call per reply. An invalid
 * command is rejected here, so it never reaches the cassette.
 */
export class ExternalConversation implements Conversation {
  readonly isFull = false
  readonly #job: AgentJob
  readonly #config: ConversationConfig
  readonly #source: StepSource
  readonly #observer: ScreenObserver
  readonly #socket: JsonSocket<StepCommand, Turn>
  /** The actions of the current command, and the index of the next one. */
  #batch: { actions: RequestedAction[]; nextIndex: number }
  /** The fields that have accumulated for the next turn. */
  #nextTurn: Partial<Turn>

  /** `completedSteps` is set after a handover. */
  constructor(job: AgentJob, config: ConversationConfig, source: StepSource, completedSteps?: StepResult[]) {
    const { desktop, signal } = job.session
    const path = process.env[STEP_SOCKET_VARIABLE]
    if (!desktop || !path)
      throw new CuaError('Recording without Claude needs a live desktop, and `vitest-cua drive` or --manual.')
    this.#job = job
    this.#config = config
    this.#source = source
    this.#observer = new ScreenObserver(desktop, config.view)
    this.#socket = new JsonSocket(connect({ path, signal }))
    const needsScreenshot = source === 'external' && job.run.kind === 'task' && !completedSteps
    this.#batch = { actions: needsScreenshot ? [SCREENSHOT] : [], nextIndex: 0 }
    this.#nextTurn = {
      isNewTask: true,
      completedSteps: completedSteps?.flatMap(({ call }) =>
        isPassiveAction(call.input.action) ? [] : describeCall(call),
      ),
    }
  }

  addUserMessage(content: JsonObject[]): void {
    for (const block of content) {
      const isToolResult = block.type === 'tool_result'
      const { source, text } = isToolResult ? getContentBlocks(block)[0]! : block
      if (isObject(source)) this.#nextTurn.image = String(source.data)
      else if (block.is_error) this.#abortBatch(String(text))
      else if (isToolResult && text !== 'OK') (this.#nextTurn.results ??= []).push(String(text))
    }
  }

  async requestReply(): Promise<ModelReply> {
    for (;;) {
      try {
        const action = this.#batch.actions[this.#batch.nextIndex++]
        if (action) return this.#createReply(await this.#createCall(action))
        const command = await this.#requestCommand()
        if (command.type === 'act' && this.#job.run.kind === 'task') this.#startBatch(command.actions)
        else {
          const call = await createTerminalCall(this.#job, command)
          this.#socket.close()
          return this.#createReply(call)
        }
      } catch (error) {
        if (!(error instanceof ToolError)) throw error
        this.#abortBatch(error.message)
      }
    }
  }

  #startBatch(value: unknown): void {
    const { screen, tools } = this.#job
    const toolNames = tools.map(({ definition }) => String(definition.name))
    const actions = parseActions(value, { view: this.#config.view, screen, toolNames })
    // The screenshot is a step, as it is for Claude, so that replay requires a transient state that the agent saw.
    const lastName = actions.at(-1)!.input.action
    if (this.#source === 'external' && lastName !== 'screenshot' && lastName !== 'zoom')
      actions.push(SCREENSHOT)
    this.#batch = { actions, nextIndex: 0 }
  }

  #abortBatch(message: string): void {
    const { actions, nextIndex } = this.#batch
    const isBatch = actions.filter((action) => action !== SCREENSHOT).length > 1
    const prefix = isBatch ? `Action ${nextIndex} failed. Only the actions before it were performed. ` : ''
    this.#nextTurn.error = prefix + message
    this.#batch = { actions: nextIndex > 1 && actions.includes(SCREENSHOT) ? [SCREENSHOT] : [], nextIndex: 0 }
  }

  async #requestCommand(): Promise<StepCommand> {
    const { session, run } = this.#job
    const [observer, { view }] = [this.#observer, this.#config]
    const { image: stepImage, ...fields } = this.#nextTurn
    const { divergence } = session.strategy
    const [image, changes, differences] = await Promise.all([
      stepImage ??
        observer
          .captureFrame()
          .then(async (frame) => (await encodeScreenshot(frame, view)).toString('base64')),
      this.#source === 'external' && run.kind === 'task' ? observer.describeChanges() : undefined,
      fields.isNewTask && divergence ? observer.describeDivergence(divergence) : undefined,
    ])
    this.#batch = { actions: [], nextIndex: 0 }
    // A question is about one image, however many answers are rejected.
    this.#nextTurn = run.kind === 'task' ? {} : { image }
    const text = { ...describeTask(this.#job, view), ...fields, changes, differences }
    this.#socket.writeMessage({ ...mapStrings(text, redact), kind: run.kind, image })
    const command = await this.#socket.readMessage()
    session.signal.throwIfAborted()
    if (!command) throw new CuaError('The recording was stopped before the task had ended.')
    return command
  }

  async #createCall(action: RequestedAction): Promise<ToolCall & { toolset_name?: string }> {
    if (action.tool) return { name: action.tool, input: action.input }
    const input = await this.#observer.resolveTargets(action, this.#batch.nextIndex > 1)
    if (this.#config.dialect !== 'computer_toolset_20260801') return { name: COMPUTER, input }
    const { action: name, ...parameters } = input
    return { name: String(name), input: parameters, toolset_name: COMPUTER }
  }

  #createReply(call: ToolCall): ModelReply {
    const id = `${this.#source}_${randomUUID().slice(0, 8)}${this.#job.session.logger.stepCount}`
    const block = {
      type: 'tool_use',
      id: `call_${id}`,
      ...call,
      input: mapStrings(call.input, redactTestData),
    }
    const reply = { model: this.#source, content: [block], stop_reason: 'tool_use' }
    return { id, reply, cost: 0, ms: 0 }
  }
}
