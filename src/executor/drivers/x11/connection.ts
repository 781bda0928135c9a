import { existsSync } from 'node:fs'
import { createRequire } from 'node:module'
import { waitOrTimeout } from '../../../core/deadline.ts'
import { CuaError, getErrorMessage } from '../../../core/errors.ts'
import type { Rect, Size } from '../../../core/geometry.ts'
import { now, timers } from '../../../core/time.ts'
import { EVENT_MASK, type Callback, type Client, type Cookie, type Extensions } from './protocol.ts'
import type { Setup, X11, XEvent } from './protocol.ts'
import { connectAbstractSocket, hasAbstractSocket, getSocketPath } from './sockets.ts'

/** A server that leaves a request unanswered for this long has hung. */
const REQUEST_TIMEOUT_MS = 15_000

/** The package takes the global `setImmediate`, at load and for cached replies, and a test may have faked it. */
function withRealSetImmediate<Result>(work: () => Result): Result {
  const { setImmediate } = globalThis
  try {
    globalThis.setImmediate = timers.setImmediate
    return work()
  } finally {
    globalThis.setImmediate = setImmediate
  }
}

/** The first call takes 25 ms. */
export const loadX11 = (): X11 => withRealSetImmediate(() => createRequire(import.meta.url)('x11'))

/** One connection to an X server, with promises that reject, and never hang, once the server is gone. */
export class Connection {
  readonly client: Client
  readonly root: number
  readonly size: Size
  readonly keycodes: { first: number; count: number }
  readonly #pending = new Map<(error: Error) => void, number>()
  readonly #watchdog: NodeJS.Timeout
  #failure: Error | undefined

  static async open(display: string, auth?: Cookie): Promise<Connection> {
    const x11 = loadX11()
    try {
      const { host, displayNum, screenNum } = x11.parseDisplay(display)
      const lacksSocketFile = !host && !existsSync(getSocketPath(displayNum))
      // The package would go on to TCP, and to whoever listens there.
      if (lacksSocketFile && !hasAbstractSocket(displayNum)) throw new Error('it has no socket')
      const opened = Promise.withResolvers<Setup>()
      const stream = lacksSocketFile ? connectAbstractSocket(displayNum) : undefined
      // With a `stream`, the package reads Xauthority only if the `auth` key is present and undefined.
      const options = { display, auth, stream, bufferRequests: true, disableBigRequests: true }
      // After the handshake, this swallows errors about windows that closed before our request arrived.
      const client = x11
        .createClient(options, (error, setup) => (error ? opened.reject(error) : opened.resolve(setup)))
        .on('error', opened.reject)
      const setup = await waitOrTimeout('the X11 handshake', REQUEST_TIMEOUT_MS, opened.promise)
      const screen = setup?.screen[Number(screenNum)]
      if (setup && screen?.root_depth === 24) return new Connection(display, setup, screen)
      client.stream?.destroy()
      throw new Error(
        setup
          ? 'it has no such screen with 24-bit colour'
          : `the handshake timed out after ${REQUEST_TIMEOUT_MS} ms`,
      )
    } catch (error) {
      throw new CuaError(
        `Can't use the X display ${display}: ${getErrorMessage(error).trim()}.\n` +
          'Check that its server runs, and that XAUTHORITY names a file with its cookie.',
      )
    }
  }

  private constructor(display: string, setup: Setup, screen: Setup['screen'][number]) {
    this.client = setup.client
    // The package shares one atom cache among all connections, though each server numbers its atoms anew.
    this.client.atoms = { ...this.client.atoms }
    this.root = screen.root
    this.size = { width: screen.pixel_width, height: screen.pixel_height }
    this.keycodes = { first: setup.min_keycode, count: setup.max_keycode - setup.min_keycode + 1 }
    const failWithCause = (cause: string) =>
      this.fail(new CuaError(`The X server of display ${display} ${cause}.`))
    this.client.on('end', () => failWithCause('ended during the test'))
    this.client.on('error', (error: Error) => 'syscall' in error && failWithCause('ended during the test'))
    this.#watchdog = timers
      .setInterval(() => {
        const [oldest = Infinity] = this.#pending.values()
        // After a stall of our own, the reply may be lying unread: judge only once the sockets have been polled.
        if (now() - oldest > REQUEST_TIMEOUT_MS) {
          timers.setImmediate(
            () =>
              this.#pending.values().next().value === oldest &&
              failWithCause(`stopped answering: a request timed out after ${REQUEST_TIMEOUT_MS} ms`),
          )
        }
      }, 1000)
      .unref()
    this.client.ChangeWindowAttributes(this.root, {
      // Qt sends its answer to a ping to the first of these, and other toolkits to the second.
      eventMask: EVENT_MASK.structureNotify | EVENT_MASK.substructureNotify,
    })
  }

  request<Reply>(send: (done: Callback<Reply>) => void): Promise<Reply> {
    return new Promise((resolve, reject) => {
      this.assertOpen()
      this.#pending.set(reject, now())
      const done: Callback<Reply> = (error, reply) => {
        this.#pending.delete(reject)
        if (error) reject(error)
        else resolve(reply)
        return true
      }
      withRealSetImmediate(() => send(done))
    })
  }

  /** Resolves once the server has handled every request so far, and we have every event that they caused. */
  async sync(): Promise<void> {
    await this.request((done) => this.client.GetInputFocus(done))
  }

  loadExtension<Name extends keyof Extensions>(name: Name): Promise<Extensions[Name]> {
    return this.request((done) => this.client.require(name, done))
  }

  internAtom(name: string): Promise<number> {
    return this.request((done) => this.client.InternAtom(false, name, done))
  }

  /** A property's bytes; none if it is unset, or its window has closed. */
  async getProperty(window: number, name: string): Promise<Buffer> {
    const atom = await this.internAtom(name)
    const reply = await this.request<{ data: Buffer }>((done) =>
      this.client.GetProperty(0, window, atom, 0, 0, 4096, done),
    ).catch(() => this.assertOpen())
    return reply?.data ?? Buffer.alloc(0)
  }

  /** A property that lists windows or atoms. */
  async getPropertyIds(window: number, name: string): Promise<number[]> {
    const data = await this.getProperty(window, name)
    return Array.from({ length: data.length >> 2 }, (_, index) => data.readUInt32LE(index * 4))
  }

  async propertyIncludes(window: number, property: string, atom: string): Promise<boolean> {
    return (await this.getPropertyIds(window, property)).includes(await this.internAtom(atom))
  }

  /** The bounds of `window` in its parent. Rejects if it has been destroyed. */
  async getWindowBounds(window: number): Promise<Rect> {
    const { xPos, yPos, width, height } = await this.request<{ xPos: number; yPos: number } & Size>((done) =>
      this.client.GetGeometry(window, done),
    )
    return { x: xPos, y: yPos, width, height }
  }

  /** Calls `listener` with every event, until the returned function is called. */
  listen(listener: (event: XEvent) => void): () => void {
    this.client.on('event', listener)
    return () => this.client.off('event', listener)
  }

  /** Throws if the connection has ended. */
  assertOpen(): undefined {
    if (this.#failure) throw this.#failure
  }

  /** Ends the connection. Every request, pending or later, rejects with `reason`. */
  fail(reason: Error): void {
    if (this.#failure) return
    this.#failure = reason
    timers.clearInterval(this.#watchdog)
    for (const reject of this.#pending.keys()) reject(reason)
    this.#pending.clear()
    this.client.stream?.destroy()
    this.client.emit('failed')
  }
}
