import { Deadline } from '../../../core/deadline.ts'
import { CuaError } from '../../../core/errors.ts'
import { inBackground } from '../../../core/time.ts'
import type { Connection } from './connection.ts'
import { EVENT_MASK, type XEvent } from './protocol.ts'

const TRANSFER_TIMEOUT_MS = 10_000
/** Text is served in one X request, whose size limit is 256 KiB. */
const MAX_WRITE_BYTES = 250_000
const MAX_READ_BYTES = 16 * 2 ** 20
const TEXT_TARGETS = ['UTF8_STRING', 'text/plain;charset=utf-8', 'STRING'] as const
const ATOM_TYPE = 4
const PROPERTY_NEW_VALUE = 0

const getEncoding = (target: string) => (target === 'STRING' ? 'latin1' : 'utf8')

/** Reads and writes the text of the `CLIPBOARD` selection, as ICCCM specifies. */
export class Clipboard {
  readonly #connection: Connection
  /** An unmapped window that owns the selection and receives transfers. */
  readonly #window: number
  #text = ''

  constructor(connection: Connection) {
    const { client, root } = connection
    this.#connection = connection
    this.#window = client.AllocID()
    client.CreateWindow(this.#window, root, 0, 0, 1, 1, 0, 0, 0, 0, { eventMask: EVENT_MASK.propertyChange })
    connection.listen((event) => {
      if (event.name === 'SelectionRequest') void inBackground(this.#answerRequest(event))
    })
  }

  async write(text: string): Promise<void> {
    const byteCount = Buffer.byteLength(text)
    if (byteCount > MAX_WRITE_BYTES)
      throw new CuaError(`desktop.clipboard writes at most ${MAX_WRITE_BYTES} bytes, and got ${byteCount}.`)
    this.#text = text
    this.#connection.client.SetSelectionOwner(this.#window, await this.#connection.internAtom('CLIPBOARD'))
    await this.#connection.sync()
  }

  /** Returns an empty string if the clipboard has no owner, or holds no text. */
  async read(): Promise<string> {
    using deadline = new Deadline('the owner of the clipboard to send its text', TRANSFER_TIMEOUT_MS)
    for (const target of TEXT_TARGETS) {
      const bytes = await this.#convertSelection(target, deadline)
      if (bytes) return bytes.toString(getEncoding(target))
    }
    return ''
  }

  async #convertSelection(target: string, deadline: Deadline): Promise<Buffer | undefined> {
    const connection = this.#connection
    const selection = await connection.internAtom('CLIPBOARD')
    const [type, incrementalType] = [await connection.internAtom(target), await connection.internAtom('INCR')]
    const notification = this.#waitForEvent(deadline, ({ name }) => name === 'SelectionNotify')
    connection.client.ConvertSelection(this.#window, selection, type, selection)
    const event = await notification
    if (event.name !== 'SelectionNotify' || event.property === 0) return undefined

    // In an incremental transfer, each deletion of the property requests a chunk, and an empty chunk is the last.
    const chunks: Buffer[] = []
    for (let isFirst = true, byteCount = 0; ; isFirst = false) {
      const value = await connection.request<{ type: number; data: Buffer; bytesAfter: number }>((done) =>
        connection.client.GetProperty(0, this.#window, selection, 0, 0, MAX_READ_BYTES / 4, done),
      )
      byteCount += value.data.length + value.bytesAfter
      if (byteCount > MAX_READ_BYTES)
        throw new CuaError(
          `desktop.clipboard reads at most ${MAX_READ_BYTES} bytes, and the clipboard holds more.`,
        )
      const isHeader = isFirst && value.type === incrementalType
      if (!isHeader) chunks.push(value.data)
      connection.client.DeleteProperty(this.#window, selection)
      if (isFirst ? !isHeader : value.data.length === 0) return Buffer.concat(chunks)
      await this.#waitForEvent(
        deadline,
        (next) => next.name === 'PropertyNotify' && next.state === PROPERTY_NEW_VALUE,
      )
    }
  }

  async #waitForEvent(deadline: Deadline, isExpected: (event: XEvent) => boolean): Promise<XEvent> {
    const { promise, resolve } = Promise.withResolvers<XEvent>()
    const stopListening = this.#connection.listen((event) => isExpected(event) && resolve(event))
    return deadline.wait(promise).finally(stopListening)
  }

  async #answerRequest(request: Extract<XEvent, { name: 'SelectionRequest' }>): Promise<void> {
    const connection = this.#connection
    const { client } = connection
    const { requestor, selection, target, time } = request
    const names = ['TARGETS', ...TEXT_TARGETS]
    const atoms = await Promise.all(names.map((name) => connection.internAtom(name)))
    const name = names[atoms.indexOf(target)]
    // Property 0 refuses the request. Obsolete clients send 0 to mean the target.
    const property = name ? request.property || target : 0
    if (name === 'TARGETS') client.ChangeProperty(0, requestor, property, ATOM_TYPE, 32, atoms)
    else if (name)
      client.ChangeProperty(0, requestor, property, target, 8, Buffer.from(this.#text, getEncoding(name)))
    client.SendEvent(requestor, 0, 0, {
      name: 'SelectionNotify',
      time,
      requestor,
      selection,
      target,
      property,
    })
  }
}
