import * as v from 'valibot'
import type { ManualState, StepCommand } from '../../core/step-source.ts'
import { TurnBroker } from '../external/turn-broker.ts'

const RequestSchema = v.object({
  taskId: v.number(),
  command: v.variant('type', [
    v.object({ type: v.literal('act'), actions: v.unknown() }),
    v.object({ type: v.literal('done'), summary: v.string() }),
    v.object({ type: v.literal('fail'), reason: v.string() }),
    v.object({ type: v.literal('answer'), value: v.unknown() }),
    v.object({ type: v.literal('restart') }),
  ]),
})

/** Queues the commands of the live page, so that a person never waits for the previous one. */
export class ManualController {
  readonly broker = new TurnBroker(() => this.#handleTurn())
  readonly #onChange: (state: ManualState) => void
  #state: ManualState = { taskId: 0 }
  #queue: StepCommand[] = []

  constructor(onChange: (state: ManualState) => void) {
    this.#onChange = onChange
  }

  /** Returns false if `request` is malformed, or is not for the open task. */
  submitRequest(request: unknown): boolean {
    const { success, output } = v.safeParse(RequestSchema, request)
    if (!success || !this.#state.turn || output.taskId !== this.#state.taskId) return false
    if (output.command.type === 'restart') this.#queue = []
    this.#queue.push(output.command)
    this.#sendNextCommand()
    return true
  }

  #handleTurn(): void {
    const { pendingTurn: turn, hasTask } = this.broker
    if (hasTask && (!turn || turn === this.#state.turn)) return
    // Queued commands assume that the earlier ones succeeded, in the same task.
    if (!turn || turn.isNewTask || turn.error) this.#queue = []
    this.#state = { taskId: this.#state.taskId + (turn?.isNewTask ? 1 : 0), turn }
    this.#onChange(this.#state)
    this.#sendNextCommand()
  }

  #sendNextCommand(): void {
    const command = this.broker.pendingTurn && this.#queue.shift()
    if (command) this.broker.sendCommand(command)
  }
}
