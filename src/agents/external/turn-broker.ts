import type { Socket } from 'node:net'
import { JsonSocket } from '../../core/json-socket.ts'
import type { StepCommand, Turn } from '../../core/step-source.ts'

type Connection = JsonSocket<Turn, StepCommand>

/**
 * Presents the turns of a run's tests to one source of steps. Each task or question has its own connection, and
 * concurrent ones are served one at a time, in order of arrival.
 */
export class TurnBroker {
  readonly #onChange: () => void
  /** The unanswered turn of each open connection. */
  readonly #turns = new Map<Connection, Turn | undefined>()

  /** `onChange` is called whenever `pendingTurn` or `hasTask` may have changed. */
  constructor(onChange: () => void) {
    this.#onChange = onChange
  }

  /** The turn that awaits a command, if there is one. */
  get pendingTurn(): Turn | undefined {
    return this.#turns.values().next().value
  }

  /** Whether a task or question is open, including while it performs a command. */
  get hasTask(): boolean {
    return this.#turns.size > 0
  }

  readonly acceptConnection = (socket: Socket): void => {
    void this.#readTurns(new JsonSocket(socket))
  }

  /** Answers `pendingTurn`, which must be set. */
  sendCommand(command: StepCommand): void {
    const connection = this.#turns.keys().next().value!
    this.#turns.set(connection, undefined)
    connection.writeMessage(command)
  }

  async #readTurns(connection: Connection): Promise<void> {
    for (let turn; (turn = await connection.readMessage());) {
      this.#turns.set(connection, turn)
      this.#onChange()
    }
    this.#turns.delete(connection)
    this.#onChange()
  }
}
