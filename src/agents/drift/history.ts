import type { EntryOf } from '../../cassette/schema.ts'
import { getReplyText } from '../../cassette/timeline.ts'
import type { Frame } from '../../core/frame.ts'
import { isObject, type JsonObject } from '../../core/json.ts'
import { EDITOR_DEFINITION } from '../../core/tool.ts'
import { createImageBlock, createToolResult } from '../calls/run-call.ts'
import { DIALECTS, type DialectName } from '../../anthropic/dialects/index.ts'
import { buildPreamble } from '../claude/loop.ts'
import { buildRequestBody, type RequestConfig } from '../../anthropic/request.ts'
import { getToolVersion, getScreenshotSize } from '../../anthropic/models.ts'
import { ANSWER, buildOpeningText } from '../claude/prompts.ts'
import { cropToQuestionRegion } from '../claude/question-region.ts'
import { getAction, toToolUse, getCalls, type Sizes } from './calls.ts'
import type { Conversation, RecordedStep, RecordedTurn } from './turns.ts'

const BUILT_IN_TOOLS: Record<string, JsonObject> = {
  bash: { type: 'bash_20250124', name: 'bash' },
  editor: EDITOR_DEFINITION,
}

const createTextBlock = (text: string) => ({ type: 'text', text }) as const
const isDialect = (name: unknown): name is DialectName => typeof name === 'string' && name in DIALECTS

export interface DriftContext {
  model: string
  /** Whether `model` overrides the test's model, in which case the test's `toolVersion` does not apply. */
  isModelOverridden: boolean
  maxTokens?: number
  screen: Sizes['screen']
  readFrame(index: number): Promise<Frame | undefined>
}

/** A conversation of the built-in agent, rebuilt for the live model without thinking blocks. */
export class DriftHistory {
  readonly sizes: Sizes
  readonly betas: string[]
  readonly #config: RequestConfig
  readonly #context: DriftContext
  readonly #dialect: DialectName
  readonly #messages: JsonObject[] = []

  constructor(run: EntryOf<'run'>, context: DriftContext) {
    const { model, screen } = context
    const { toolVersion, tools, effort } = run.prompt
    this.#context = context
    this.#dialect = isDialect(toolVersion) && !context.isModelOverridden ? toolVersion : getToolVersion(model)
    this.sizes = { view: getScreenshotSize(model, screen), screen }
    const recordedTools: unknown[] = Array.isArray(tools) ? tools : []
    const definitions = recordedTools.flatMap<JsonObject>((tool) =>
      isObject(tool) ? tool : (BUILT_IN_TOOLS[String(tool)] ?? []),
    )
    const preamble = buildPreamble(run, { dialect: this.#dialect, view: this.sizes.view }, definitions)
    this.#config = { ...preamble, model, effort, maxTokens: context.maxTokens }
    this.betas = preamble.betas
  }

  async addOpeningMessage(run: EntryOf<'run'>, { previousSteps, openingFrame }: Conversation): Promise<void> {
    const frame = openingFrame === undefined ? undefined : await this.#context.readFrame(openingFrame)
    const shown = frame && cropToQuestionRegion(frame, run)
    const image = shown ? [await createImageBlock(shown, getScreenshotSize(this.#context.model, shown))] : []
    this.#messages.push({
      role: 'user',
      content: [createTextBlock(buildOpeningText(run, previousSteps)), ...image],
    })
  }

  /** Builds the next request. `extraTurns` are appended to this request only. */
  async buildRequest(extraTurns: RecordedStep[][] = []): Promise<JsonObject & { model: string }> {
    const messages = [...this.#messages]
    for (const steps of extraTurns) messages.push(...(await this.#buildExchange('', steps, messages.length)))
    return buildRequestBody(this.#config, messages)
  }

  async addTurn({ completion: { reply }, steps }: RecordedTurn): Promise<void> {
    // An answer followed by more turns was rejected. The validation error is not stored.
    const rejectedAnswers = getCalls(reply, this.sizes)
      .filter(({ tool }) => tool === ANSWER && !steps.some(({ call }) => call.tool === ANSWER))
      .map((call) => ({
        call,
        outcome: { text: 'The answer does not fit the schema.', error: true },
        frame: -1,
      }))
    // A malformed call may have no form in the live model's tool version.
    const validSteps = [
      ...steps.filter(({ call }) => call.tool !== 'computer' || getAction(call)),
      ...rejectedAnswers,
    ]
    this.#messages.push(
      ...(await this.#buildExchange(getReplyText(reply), validSteps, this.#messages.length)),
    )
  }

  async #buildExchange(
    replyText: string,
    steps: RecordedStep[],
    messageIndex: number,
  ): Promise<JsonObject[]> {
    if (steps.length === 0 && replyText === '') return []
    const [toolUses, results]: [JsonObject[], JsonObject[]] = [[], []]
    for (const [index, { call, outcome, frame }] of steps.entries()) {
      const block = toToolUse(call, `toolu_${messageIndex}_${index}`, this.#dialect, this.sizes)
      const action = getAction(call)
      const returnsImage = !outcome.error && (action?.action === 'screenshot' || action?.action === 'zoom')
      const resultFrame = returnsImage ? await this.#context.readFrame(frame) : undefined
      const content = resultFrame
        ? await createImageBlock(resultFrame, this.sizes.view, action)
        : createTextBlock(outcome.text || 'OK')
      toolUses.push(block)
      results.push(
        createToolResult(block, content, outcome.error, DIALECTS[this.#dialect].resultFields(block)),
      )
    }
    return [
      {
        role: 'assistant',
        content: [...(replyText === '' ? [] : [createTextBlock(replyText)]), ...toolUses],
      },
      { role: 'user', content: results.length > 0 ? results : [createTextBlock('Go on.')] },
    ]
  }
}
