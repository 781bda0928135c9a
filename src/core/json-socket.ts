import type { Socket } from 'node:net'

/** Exchanges newline-delimited JSON over a local socket. A socket error counts as a disconnect. */
export class JsonSocket<Incoming, Outgoing> {
  readonly closed: Promise<void>
  readonly #socket: Socket
  readonly #lines: string[] = []
  #partialLine = ''
  #wakeReader: (() => void) | undefined

  constructor(socket: Socket) {
    this.#socket = socket.setEncoding('utf8').on('error', () => {})
    this.closed = new Promise((resolve) => socket.on('close', () => resolve()))
    socket.on('close', () => this.#wakeReader?.())
    socket.on('data', (chunk: string) => {
      const lines = (this.#partialLine + chunk).split('\n')
      this.#partialLine = lines.pop()!
      this.#lines.push(...lines)
      this.#wakeReader?.()
    })
  }

  get isClosed(): boolean {
    return this.#socket.destroyed
  }

  /** Resolves to the next message, or to `undefined` after a disconnect or a line that is not JSON. */
  async readMessage(): Promise<Incoming | undefined> {
    while (this.#lines.length === 0 && !this.isClosed)
      await new Promise<void>((resolve) => (this.#wakeReader = resolve))
    try {
      return JSON.parse(this.#lines.shift() ?? '')
    } catch {
      return void this.#socket.destroy()
    }
  }

  writeMessage(message: Outgoing): void {
    this.#socket.write(`${JSON.stringify(message)}\n`)
  }

  /** Flushes the written messages, then disconnects. */
  close(): void {
    this.#socket.destroySoon()
  }
}
