import { mapPoints, parseAction } from '../core/action.ts'
import { describeCall, getTargets, type Call } from '../core/call.ts'
import { Deadline } from '../core/deadline.ts'
import type { Frame } from '../core/frame.ts'
import type { Point, Rect } from '../core/geometry.ts'
import { toCanonicalJson } from '../core/json.ts'
import type { ReferenceFrame } from '../core/reference-frame.ts'
import { now, sleep } from '../core/time.ts'
import { areFramesEqual } from '../vision/compare.ts'
import { hasOtherWindows, hasDifferentReaction, isTypedElsewhere } from '../vision/relocation/reaction.ts'
import { relocateByText } from '../vision/relocation/relocate-by-text.ts'
import { relocateTarget } from '../vision/relocation/relocate-target.ts'
import type { ReplayStrategy } from './replay.ts'
import { DivergenceSignal, type CompareOptions, type StrategyContext } from './strategy.ts'

const KEYBOARD_ACTIONS = new Set<unknown>(['type', 'key', 'hold_key'])
/** The maximum distance between the pointer and its relocated target. */
const POINTER_TOLERANCE_PX = 3

/** A value in the recording, and the corresponding value in this run. */
interface RecordedAndLive<Value> {
  recorded: Value
  live: Value
}

/** Relocates the targets of recorded inputs on a changed screen. Throws a divergence if a target is ambiguous. */
export class TargetRelocator {
  readonly #source: ReplayStrategy
  readonly #context: StrategyContext
  /** The last input as it was performed, and the screen that it was sent to. */
  #lastInput: { call: Call; time: number; before: RecordedAndLive<Frame> } | undefined
  #pointer: RecordedAndLive<Point> | undefined
  /** The live frame on which the next input was relocated, until that input is sent. */
  #relocationFrame: Frame | undefined

  /** The areas of recorded messages that the live app had removed by the time that the recording continued. */
  readonly #messageAreas: Rect[] = []

  constructor(source: ReplayStrategy, context: StrategyContext) {
    this.#source = source
    this.#context = context
  }

  /** Records that `performed` was sent in place of the recorded `call`. */
  markInputSent(call: Call, performed: Call, reference: ReferenceFrame | undefined): void {
    const before = reference && { recorded: reference.frame, live: this.#relocationFrame ?? reference.frame }
    this.#lastInput = before && { call: performed, time: now(), before }
    this.#relocationFrame = undefined
    const [recorded, live] = [getTargets(call).at(-1), getTargets(performed).at(-1)]
    if (recorded && live) this.#pointer = { recorded, live }
  }

  /** Clears the input history, after a direct step of the test. */
  reset(): void {
    this.#lastInput = undefined
    this.#pointer = undefined
  }

  /** Waits for the reaction that `reference` recorded to the last input, and resolves to the stable screen. */
  async waitForReaction(reference: ReferenceFrame, compareOptions: CompareOptions): Promise<Frame> {
    const desktop = this.#context.getDesktop()!
    const lastInput = this.#lastInput
    if (lastInput) {
      const { took = 0, wait = 0 } = reference
      await sleep(Math.max(0, lastInput.time + Math.max(took, wait) - now()), this.#context.signal)
      // If the input changed the recorded screen, an unchanged live screen means that the app has not reacted yet.
      const masks = this.getMasks(reference)
      const reacted = !areFramesEqual(reference.frame, lastInput.before.recorded, masks)
      using deadline = new Deadline(
        'the app to react to the last input',
        lastInput.time + took + compareOptions.matchTimeout - now(),
      )
      let frame = await desktop.screen.capture()
      while (reacted && !deadline.expired && areFramesEqual(frame, lastInput.before.live, masks)) {
        this.#context.signal.throwIfAborted()
        frame = await desktop.screen.waitForChange(frame, 100)
      }
    }
    return desktop.waitForStableScreen(150)
  }

  /** Returns `call` with its coordinates mapped from the `recorded` frame to the `live` one. */
  async relocateCall(call: Call, recorded: ReferenceFrame, live: ReferenceFrame): Promise<Call> {
    const masks = this.getMasks(recorded, live)
    const createError = (reason: string) =>
      this.#createTargetLostError(
        `--accept can't repeat ${describeCall(call)}: ${reason}`,
        recorded,
        live.frame,
      )
    const relocatePoint = async (point: Point) => {
      const { languages } = this.#context.getDesktop()!.options
      const relocated =
        relocateTarget(point, recorded.frame, live.frame, masks) ??
        (await relocateByText(point, recorded.frame, live.frame, { noise: masks, languages }))
      if (relocated) return relocated
      throw createError('its target is not on the screen exactly once')
    }
    this.assertSameReaction(recorded, live.frame)
    this.#relocationFrame = live.frame
    const action = parseAction(call.input.action, call.input)
    if (KEYBOARD_ACTIONS.has(action.action)) {
      if (!this.#lastInput && hasOtherWindows(recorded.frame, live.frame, masks))
        throw createError('the keys might go to another window than in the recording')
      return call
    }
    if (getTargets(call).length < (action.action === 'left_click_drag' ? 2 : 1)) {
      const pointer = this.#pointer
      const relocated = pointer && (await relocatePoint(pointer.recorded))
      if (
        !relocated ||
        Math.hypot(relocated.x - pointer.live.x, relocated.y - pointer.live.y) > POINTER_TOLERANCE_PX
      )
        throw createError('the pointer may no longer be on its target')
    }
    const relocatedPoints = new Map<string, Point>()
    for (const point of getTargets(call))
      relocatedPoints.set(`${point.x} ${point.y}`, await relocatePoint(point))
    const input = mapPoints(action, (x, y) => {
      const relocated = relocatedPoints.get(`${x} ${y}`)!
      return [relocated.x, relocated.y]
    })
    return { ...call, input }
  }

  /** Whether `call` can be sent unchanged to the `live` frame. */
  async isCallUnaffected(call: Call, recorded: ReferenceFrame, live: ReferenceFrame): Promise<boolean> {
    try {
      return toCanonicalJson(await this.relocateCall(call, recorded, live)) === toCanonicalJson(call)
    } catch (error) {
      if (error instanceof DivergenceSignal) return false
      throw error
    }
  }

  /** Throws if the last input has done something other than it did in the recording. */
  assertSameReaction(recorded: ReferenceFrame, live: Frame): void {
    if (!this.#lastInput) return
    const { call, before } = this.#lastInput
    const masks = this.getMasks(recorded)
    const reactions = {
      recorded: { before: before.recorded, after: recorded.frame },
      live: { before: before.live, after: live },
    }
    const reason = hasDifferentReaction(reactions.recorded, reactions.live, masks)
      ? 'a window or a panel came or went, unlike in the recording'
      : call.input.action === 'type' && isTypedElsewhere(reactions.recorded, reactions.live, masks)
        ? 'the text did not go where it did in the recording'
        : undefined
    if (reason)
      throw this.#createTargetLostError(
        `--accept stopped after ${describeCall(call)}: ${reason}`,
        recorded,
        live,
      )
  }

  /** Excludes the message that expired during the last failed wait, which later recorded frames may still show. */
  maskExpiredMessage(): void {
    const message = this.#source.checkpoint.transientState?.expiredMessage
    if (message) this.#messageAreas.push(...message.areas, ...message.recordedAreas)
  }

  /** Returns the masked and blinking areas, which relocation ignores. */
  getMasks(...references: ReferenceFrame[]): Rect[] {
    return references.flatMap((reference) => [
      ...this.#source.checkpoint.buildExpectation(reference, { matchTimeout: 0, hold: 0 }).masks,
      ...this.#messageAreas,
      ...reference.alternates.map(({ rect }) => rect),
    ])
  }

  #createTargetLostError(detail: string, recorded: ReferenceFrame, actual: Frame): Error {
    const expected = this.#source.checkpoint.buildExpectation(recorded, { matchTimeout: 0, hold: 0 })
    return this.#source.cursor.createDivergence({ kind: 'target-lost', detail }, { actual, expected })
  }
}
