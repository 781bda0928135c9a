import { CuaError } from '../../../core/errors.ts'
import type { Connection } from './connection.ts'
import { FAKE, type Extensions } from './protocol.ts'
import { pingWindowManager } from './windows.ts'

const SHIFT = 0xffe1
const CAPS_LOCK = 0xffe5
const LOCK_MASK = 2
/** How long the app may take to process its key events before a keycode is rebound, or unbound at the end. */
const BARRIER_TIMEOUT_MS = { rebind: 30_000, restore: 5000 }

interface Key {
  code: number
  shifted: boolean
}

/**
 * Presses keys by keysym, on any layout. A keysym that the layout lacks is bound to a keycode that it leaves
 * unused, two to a keycode.
 *
 * An app resolves a keycode when it processes the event, not when the event was sent. So a binding is kept for
 * as long as possible, and is changed only once the app has processed all earlier events.
 */
export class Keyboard {
  readonly #connection: Connection
  readonly #xtest: Extensions['xtest']
  readonly #waitUntilHandled: (timeoutMs: number) => Promise<void>
  readonly #boundKeycodes = new Set<number>()
  readonly #pressedKeysyms = new Set<number>()
  #keymap: Map<number, Key> | undefined
  /** Keycodes that we may bind, the one that was bound longest ago first. */
  #spareKeycodes: number[] = []

  constructor(
    connection: Connection,
    xtest: Extensions['xtest'],
    waitUntilHandled: (timeoutMs: number) => Promise<void>,
  ) {
    this.#connection = connection
    this.#xtest = xtest
    this.#waitUntilHandled = waitUntilHandled
    connection.listen((event) => {
      if (event.name === 'MappingNotify') this.#keymap = undefined
    })
  }

  async setKey(keysym: number, down: boolean): Promise<void> {
    const keys = await this.#ensureMapped([keysym], 0)
    this.#send(keys, keysym, down)
  }

  async type(keysyms: number[]): Promise<void> {
    const { client, root } = this.#connection
    const { keyMask } = await this.#connection.request<{ keyMask: number }>((done) =>
      client.QueryPointer(root, done),
    )
    const toggleLock = keyMask & LOCK_MASK ? [CAPS_LOCK] : []
    const sequence = [...toggleLock, ...keysyms, ...toggleLock]
    for (let index = 0; index < sequence.length;) {
      const keys = await this.#ensureMapped(sequence, index)
      for (; index < sequence.length && keys.has(sequence[index]!); index++) {
        this.#send(keys, sequence[index]!, true)
        this.#send(keys, sequence[index]!, false)
      }
    }
  }

  /** Unbinds the keycodes that this keyboard has bound. */
  async restore(): Promise<void> {
    if (this.#boundKeycodes.size === 0) return
    await this.#waitUntilHandled(BARRIER_TIMEOUT_MS.restore).catch(() => {})
    for (const code of this.#boundKeycodes) this.#connection.client.ChangeKeyboardMapping(code, 2, [0, 0])
  }

  #send(keys: Map<number, Key>, keysym: number, down: boolean): void {
    const { code, shifted } = keys.get(keysym)!
    const sendKeyEvent = (keycode: number, press: boolean) =>
      this.#xtest.FakeInput(press ? FAKE.keyDown : FAKE.keyUp, keycode, 0, 0, 0, 0)
    const shift = shifted && !this.#pressedKeysyms.has(SHIFT) && keys.get(SHIFT)?.code
    if (shift && down) sendKeyEvent(shift, true)
    sendKeyEvent(code, down)
    if (shift && !down) sendKeyEvent(shift, false)
    if (down) this.#pressedKeysyms.add(keysym)
    else this.#pressedKeysyms.delete(keysym)
  }

  /** A keymap that has `keysyms[from]`, and as many of those after it as fit. */
  async #ensureMapped(keysyms: number[], from: number): Promise<Map<number, Key>> {
    const keys = this.#keymap ?? (await this.#loadKeymap())
    if (keys.has(keysyms[from]!)) return keys
    if (this.#spareKeycodes.length === 0) {
      throw new CuaError(
        "Can't type a character that the keyboard layout lacks: the layout has no unused keycode to bind it to. Use another layout.",
      )
    }
    const missing = new Set<number>()
    for (let index = from; index < keysyms.length && missing.size < this.#spareKeycodes.length * 2; index++) {
      const key = keys.get(keysyms[index]!)
      if (!key || this.#boundKeycodes.has(key.code)) missing.add(keysyms[index]!)
    }
    const missingKeysyms = [...missing]
    const codes = this.#spareKeycodes.splice(0, Math.ceil(missingKeysyms.length / 2))
    this.#spareKeycodes.push(...codes)
    const reused = codes.some((code) => this.#boundKeycodes.has(code))
    if (reused) await this.#waitUntilHandled(BARRIER_TIMEOUT_MS.rebind)
    for (const [index, code] of codes.entries()) {
      const unshifted = missingKeysyms[index * 2]!
      // Given one keysym, X would make a lower and an upper case of it.
      this.#connection.client.ChangeKeyboardMapping(code, 2, [
        unshifted,
        missingKeysyms[index * 2 + 1] ?? unshifted,
      ])
      this.#boundKeycodes.add(code)
    }
    // A window manager may load the layout again for each change, and would hold the next click back until it was done.
    await pingWindowManager(this.#connection)
    if (reused) await this.#waitUntilHandled(BARRIER_TIMEOUT_MS.rebind)
    const changed = await this.#loadKeymap()
    if (!changed.has(keysyms[from]!))
      throw new CuaError("Can't type a character: the X server did not apply ChangeKeyboardMapping.")
    return changed
  }

  async #loadKeymap(): Promise<Map<number, Key>> {
    const { first, count } = this.#connection.keycodes
    const rows = await this.#connection.request<number[][]>((done) =>
      this.#connection.client.GetKeyboardMapping(first, count, done),
    )
    const keys = new Map<number, Key>()
    for (const [index, row] of rows.entries()) {
      const code = first + index
      // Toolkits take keycode 8 for no key at all.
      if (code > 8 && row.every((keysym) => keysym === 0) && !this.#spareKeycodes.includes(code))
        this.#spareKeycodes.push(code)
      for (const [level, keysym] of row.slice(0, 2).entries()) {
        // The keypad's digits are reached by NumLock, not by Shift, so they get a spare keycode instead.
        if (level === 1 && keysym >= 0xff80 && keysym <= 0xffbd && !this.#boundKeycodes.has(code)) continue
        if (keysym !== 0 && !keys.has(keysym)) keys.set(keysym, { code, shifted: level === 1 })
      }
    }
    return (this.#keymap = keys)
  }
}
