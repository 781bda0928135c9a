import type { Cassette } from '../../cassette/cassette.ts'
import type { EntryOf } from '../../cassette/schema.ts'
import { getContentBlocks, getReplyText } from '../../cassette/timeline.ts'
import type { Call } from '../../core/call.ts'
import { isObject, mapStrings, type JsonObject } from '../../core/json.ts'
import { redactTestData } from '../../core/secret.ts'
import { getRecordedRequests } from '../custom/http/requests.ts'
import { getLiveModel, requestModelReply, type ApiContext, type ModelReply } from '../calls/api-client.ts'
import { ANSWER, GIVE_UP } from '../claude/prompts.ts'
import type { Session } from '../../session/session.ts'
import { hasSameIntent, isObservation, type Intent } from './agreement.ts'
import { getCalls, type Sizes } from './calls.ts'
import { createFrameSource } from './frames.ts'
import { DriftHistory } from './history.ts'
import {
  findOmittedTaskComplete,
  getConversations,
  type Conversation,
  type RecordedStep,
  type RecordedTurn,
} from './turns.ts'

export type DriftSession = ApiContext & Pick<Session, 'directory' | 'drift' | 'settings'>

/** The number of extra observation-only replies allowed before the live model must send input. */
const MAX_EXTRA_OBSERVATIONS = 2

/** Sends each request of one cassette to the live model, in order, so that they hit the prompt cache. */
export class DriftChecker {
  readonly #session: DriftSession
  readonly #cassette: Cassette
  readonly #readFrame: ReturnType<typeof createFrameSource>

  constructor(session: DriftSession, cassette: Cassette) {
    this.#session = session
    this.#cassette = cassette
    this.#readFrame = createFrameSource(cassette)
  }

  async run(): Promise<void> {
    const conversations = getConversations(this.#cassette)
    for (const conversation of conversations)
      if (conversation.run) await this.#checkBuiltInAgent(conversation.run, conversation)
    await this.#checkCustomAgent(conversations.flatMap(({ run, turns }) => (run ? [] : turns)))
  }

  async #checkBuiltInAgent(run: EntryOf<'run'>, conversation: Conversation): Promise<void> {
    const { context, settings } = this.#session
    const configuredModel = typeof run.prompt.model === 'string' ? run.prompt.model : settings.model
    const model = getLiveModel(this.#session, { ...settings, model: configuredModel })
    const screen = this.#cassette.data.desktop
    const history = new DriftHistory(run, {
      model,
      maxTokens: settings.maxTokens,
      isModelOverridden: Boolean(context.model),
      screen,
      readFrame: this.#readFrame,
    })
    const sizes = { view: conversation.view ?? run.view, screen }
    const { turns } = conversation
    await history.addOpeningMessage(run, conversation)
    for (const [index, turn] of turns.entries()) {
      const recordedCalls = getRecordedCalls(turn, sizes)
      const observations: RecordedStep[][] = []
      let live = await this.#requestLiveReply(await history.buildRequest(), history.betas, history.sizes)
      while (
        isObservationOnly(live.calls) &&
        !isObservationOnly(recordedCalls) &&
        observations.length < MAX_EXTRA_OBSERVATIONS
      ) {
        observations.push(live.calls.map((call) => ({ call, outcome: {}, frame: turn.frame })))
        live = await this.#requestLiveReply(
          await history.buildRequest(observations),
          history.betas,
          history.sizes,
        )
      }
      // The last recorded answer to a question is the accepted one, and the live model may return it in an earlier
      // turn.
      const candidateSequences = run.kind === 'task' ? [turns.slice(index)] : [[turn], turns.slice(-1)]
      const matches = await Promise.all(
        candidateSequences.map((sequence) => hasSameIntent(live.calls, this.#getIntents(sequence, sizes))),
      )
      const isStillObserving = isObservationOnly(live.calls) && !isObservationOnly(recordedCalls)
      const omittedCall = findOmittedTaskComplete(live.reply, turns.slice(index))
      if (omittedCall) this.#addRow(turn, [...recordedCalls, omittedCall], live, false)
      else this.#addRow(turn, recordedCalls, live, !isStillObserving && matches.includes(true))
      if (index < turns.length - 1) await history.addTurn(turn)
    }
  }

  /** A custom agent's requests are resent as recorded, except for the model and the thinking blocks. */
  async #checkCustomAgent(turns: RecordedTurn[]): Promise<void> {
    const screen = this.#cassette.data.desktop
    for await (const { entry, body, betas } of getRecordedRequests(this.#cassette)) {
      const { stream: _stream, messages, ...rest } = body
      const model = this.#session.context.model ?? String(body.model)
      const sizes = { view: findViewSize(turns) ?? screen, screen }
      const live = await this.#requestLiveReply(
        { ...rest, model, messages: removeThinkingBlocks(messages) },
        betas,
        sizes,
      )
      const thread = getThread(entry, turns)
      const matched = await hasSameIntent(live.calls, this.#getIntents(thread, sizes))
      this.#addRow(thread[0]!, getRecordedCalls(thread[0]!, sizes), live, matched)
    }
  }

  #getIntents(turns: RecordedTurn[], sizes: Sizes): Intent[] {
    return turns.flatMap((turn) =>
      getRecordedCalls(turn, sizes).flatMap((call, index) => {
        const step = turn.steps[index]
        const failed = call.tool === 'computer' && step?.outcome.error
        return isObservation(call) || failed
          ? []
          : [{ call, readFrame: () => this.#readFrame(step?.frame ?? turn.frame) }]
      }),
    )
  }

  async #requestLiveReply(
    body: JsonObject & { model: string },
    betas: string[],
    sizes: Sizes,
  ): Promise<LiveReply> {
    const session = this.#session
    session.drift ??= { model: body.model, rows: [] }
    const modelReply = await requestModelReply(session, session.settings, body, betas)
    session.logger.logCompletion({ type: 'completion', previous: null, digest: '', ...modelReply })
    return { ...modelReply, calls: mapStrings(getCalls(modelReply.reply, sizes), redactTestData) }
  }

  #addRow(
    { completion, frame }: RecordedTurn,
    recordedCalls: Call[],
    live: LiveReply,
    hasSameCalls: boolean,
  ): void {
    const stopReason = String(live.reply.stop_reason)
    const isComplete = ['tool_use', 'end_turn', 'stop_sequence', completion.reply.stop_reason].includes(
      stopReason,
    )
    this.#session.drift?.rows.push({
      recorded: completion.id,
      live: live.id,
      frame: frame < 0 ? undefined : frame,
      recordedCalls,
      liveCalls: live.calls,
      liveWords: redactTestData(
        `${isComplete ? '' : `(${stopReason}) `}${getReplyText(live.reply, { thinking: true })}`,
      ),
      agrees: isComplete && hasSameCalls,
    })
  }
}

interface LiveReply extends ModelReply {
  calls: Call[]
}

const isObservationOnly = (calls: Call[]) => calls.length > 0 && calls.every(isObservation)

/** Returns the calls of a recorded reply, with any targets that `--accept` relocated. */
function getRecordedCalls({ completion, steps }: RecordedTurn, sizes: Sizes): Call[] {
  return getCalls(completion.reply, sizes).map((call, index) =>
    call.tool !== ANSWER && call.tool !== GIVE_UP.name && steps[index]?.call.tool === call.tool
      ? steps[index].call
      : call,
  )
}

/** Returns the turn of `first` and the turns chained to it by `previous`. */
function getThread(first: EntryOf<'completion'>, turns: RecordedTurn[]): RecordedTurn[] {
  const thread = turns.filter(({ completion }) => completion === first)
  for (const turn of turns) if (turn.completion.previous === thread.at(-1)?.completion.id) thread.push(turn)
  return thread
}

/** Returns the size of a custom agent's first screenshot, which defines the model's coordinate space. */
function findViewSize(turns: RecordedTurn[]): Sizes['view'] | undefined {
  const images = turns.flatMap(({ completion }) => Object.values(completion.sent ?? {}))
  return images.find(({ steps, screen }) => screen || steps?.length)?.size
}

/** Thinking signatures are invalid for another model and for re-encoded images. */
function removeThinkingBlocks(messages: unknown): unknown {
  if (!Array.isArray(messages)) return messages
  return messages.map((message: unknown) =>
    isObject(message) && Array.isArray(message.content)
      ? {
          ...message,
          content: getContentBlocks(message).filter(({ type }) => !String(type).endsWith('thinking')),
        }
      : message,
  )
}
