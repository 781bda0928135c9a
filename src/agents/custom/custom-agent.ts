import type { EntryOf } from '../../cassette/schema.ts'
import { getReplyText } from '../../cassette/timeline.ts'
import { isPassiveAction } from '../../core/call.ts'
import type { Size } from '../../core/geometry.ts'
import { isObject, type JsonObject } from '../../core/json.ts'
import { findDialect, type ToolUse } from '../../anthropic/dialects/index.ts'
import { LiveImages } from './http/live-images.ts'
import type { AgentSession } from '../claude/job.ts'
import { getToolUses } from '../claude/loop.ts'
import { getLiveModel } from '../calls/api-client.ts'
import { getScreenshotSize } from '../../anthropic/models.ts'
import type { Session } from '../../session/session.ts'
import { assertNoHandover } from '../../strategies/handover.ts'

/** The parts of a session that a custom agent uses. */
export type CustomAgentSession = AgentSession & Pick<Session, 'onClose' | 'stopped'>

const agents = new WeakMap<CustomAgentSession, CustomAgent>()

export function getCustomAgent(session: CustomAgentSession): CustomAgent {
  return agents.getOrInsertComputed(session, () => new CustomAgent(session))
}

/** The state of a custom agent that the recorder and `desktop.perform` share. It also schedules the screen checks. */
export class CustomAgent {
  readonly session: CustomAgentSession
  readonly images = new LiveImages()
  /** Whether the test has a desktop, live or recorded. */
  hasDesktop = false
  /** The text and thinking of the last reply. */
  replyText = ''
  #request: JsonObject = {}
  #calls: ToolUse[] = []
  #hasPerformed = false
  /** Whether there was a tool call, or any activity, since the last end-of-run screen check. */
  #sinceEndCheck = { hasCalls: false, hasActivity: false }
  #lockQueue: Promise<unknown> = Promise.resolve()
  #failure: { error: unknown } | undefined

  constructor(session: CustomAgentSession) {
    this.session = session
    session.onClose(() => this.#close())
  }

  /** Whether the agent has a live desktop, and has not gone through `desktop.perform` since the last reply. */
  get sendsInputDirectly(): boolean {
    return this.session.desktop !== undefined && !this.#hasPerformed
  }

  get hasZoomed(): boolean {
    return this.#calls.some((call) => getComputerActionName(call) === 'zoom')
  }

  /** The screenshot size: the one that the request declares, or else the largest that the model accepts. */
  get view(): Size {
    const { session } = this
    const { tools, model = getLiveModel(session, session.settings) } = this.#request
    for (const { display_width_px: width, display_height_px: height } of [tools].flat().filter(isObject))
      if (typeof width === 'number' && typeof height === 'number') return { width, height }
    return getScreenshotSize(String(model), session.getScreenSize())
  }

  /** Throws once the test has failed or ended, which stops an agent that catches errors and continues. */
  assertActive(): void {
    if (this.#failure) throw this.#failure.error
    this.session.signal.throwIfAborted()
  }

  async fail(thrown: unknown): Promise<unknown> {
    const error = await this.session.failures.fail(thrown)
    this.#failure = { error }
    return error
  }

  /**
   * Serializes the agent's concurrent calls, which a cassette strategy does not support. Resolves to the release
   * function.
   */
  async acquireLock(): Promise<() => void> {
    const [previousLock, lock] = [this.#lockQueue, Promise.withResolvers<void>()]
    this.#lockQueue = lock.promise
    await previousLock
    return lock.resolve
  }

  async withLock<Result>(operation: () => Promise<Result>): Promise<Result> {
    const releaseLock = await this.acquireLock()
    return operation().finally(releaseLock)
  }

  markPerformed(): void {
    this.#hasPerformed = true
    this.#sinceEndCheck = { hasCalls: true, hasActivity: true }
  }

  /**
   * Returns the screen check to run before the agent receives `reply`. None is needed if `desktop.perform` checks
   * each step, or if the reply only waits or takes screenshots, since the screen is then in transition.
   */
  selectScreenCheck(reply: JsonObject): EntryOf<'completion'>['check'] {
    if (!this.session.desktop || !Array.isArray(reply.content)) return undefined
    const calls = getToolUses(reply)
    if (calls.length === 0 && this.#sinceEndCheck.hasCalls) return 'end'
    const isObservationOnly =
      calls.length > 0 && calls.every((call) => isPassiveAction(getComputerActionName(call)))
    return this.sendsInputDirectly && !isObservationOnly ? 'question' : undefined
  }

  /** Runs the reply's screen check and updates the state. The agent receives the reply after this resolves. */
  async handleReply(request: JsonObject, { reply, check }: EntryOf<'completion'>): Promise<void> {
    if (!Array.isArray(reply.content)) return
    const { settings } = this.session
    if (check)
      assertNoHandover(
        await this.session.checkScreen({
          kind: check,
          compareOptions: check === 'end' ? settings : { ...settings, hold: 0 },
        }),
      )
    if (request.tools) this.#request = request
    this.replyText = getReplyText(reply, { thinking: true })
    this.#calls = getToolUses(reply)
    this.#hasPerformed = false
    const isEndCheck = check === 'end'
    this.#sinceEndCheck = {
      hasCalls: !isEndCheck && (this.#sinceEndCheck.hasCalls || this.#calls.length > 0),
      hasActivity: !isEndCheck,
    }
  }

  async #close(): Promise<void> {
    const { session } = this
    const error = this.#failure?.error
    // An agent may wrap the failure in its own error, or catch it and fail later, so report the original first.
    if (error instanceof Error) session.host.prependError(error)
    if (this.#failure || session.stopped || !this.hasDesktop || !this.#sinceEndCheck.hasActivity) return
    await this.withLock(async () =>
      assertNoHandover(
        await session.checkScreen({ kind: 'end', compareOptions: session.settings, closing: true }),
      ),
    )
  }
}

function getComputerActionName(call: ToolUse): unknown {
  if (!findDialect(call)) return undefined
  return call.toolset_name ? call.name : isObject(call.input) && call.input.action
}
