import { Deadline } from '../../../core/deadline.ts'
import type { Button, Driver, HiddenTooltips } from '../../../core/driver.ts'
import type { DesktopEnvironment } from '../../../core/environment.ts'
import { CuaError } from '../../../core/errors.ts'
import type { Frame } from '../../../core/frame.ts'
import type { Point, Size } from '../../../core/geometry.ts'
import { sleep } from '../../../core/time.ts'
import { toCharacter, toKeysym } from '../../input/keysyms.ts'
import { Clipboard } from './clipboard.ts'
import type { Connection } from './connection.ts'
import { DamageScreen } from './damage-screen.ts'
import { waitForKeyEvents } from './key-barrier.ts'
import { Keyboard } from './keyboard.ts'
import { FAKE, type Extensions } from './protocol.ts'
import { TooltipFilter } from './tooltips.ts'
import { WindowFitter } from './window-fitter.ts'
import { findUnresponsiveWindow, isAwtFocused, pingActiveApp, pingWindowManager } from './windows.ts'

const POINTER_GRAB_TIMEOUT_MS = 10_000

type X11DriverOptions = Pick<DesktopEnvironment, 'surrogatePairs' | 'fittedWindows'>

/** Drives an X display through XTEST, and watches it through DAMAGE. */
export class X11Driver implements Driver {
  readonly size: Size
  readonly #connection: Connection
  readonly #screen: DamageScreen
  readonly #xtest: Extensions['xtest']
  readonly #keyboard: Keyboard
  /** Buttons released since the last flush, as bits of X's pointer state. */
  #released = 0
  readonly #tooltips: TooltipFilter
  readonly #windowFitter: WindowFitter | undefined
  readonly #usesSurrogatePairs: boolean
  #clipboard: Clipboard | undefined

  static async open(connection: Connection, options: X11DriverOptions): Promise<X11Driver> {
    try {
      return new X11Driver(
        connection,
        await DamageScreen.open(connection),
        await connection.loadExtension('xtest'),
        options,
      )
    } catch {
      connection.assertOpen()
      const error = new CuaError('The X server lacks the XTEST or the DAMAGE extension. Start it with both.')
      connection.fail(error)
      throw error
    }
  }

  private constructor(
    connection: Connection,
    screen: DamageScreen,
    xtest: Extensions['xtest'],
    options: X11DriverOptions,
  ) {
    this.size = screen.size
    this.#connection = connection
    this.#screen = screen
    this.#xtest = xtest
    this.#keyboard = new Keyboard(connection, xtest, (timeoutMs) =>
      waitForKeyEvents(connection, screen, timeoutMs),
    )
    this.#usesSurrogatePairs = options.surrogatePairs
    this.#windowFitter = options.fittedWindows ? new WindowFitter(connection) : undefined
    this.#tooltips = new TooltipFilter(connection, () => this.getPointer())
  }

  capture(): Promise<Frame> {
    return this.#screen.capture()
  }

  waitForChange(seen: Frame, ms: number): Promise<Frame> {
    return this.#screen.waitForChange(seen, ms)
  }

  setExpectedFrame(frame: Frame): void {
    this.#screen.expectedFrame = frame
  }

  async getPointer(): Promise<Point> {
    const { rootX, rootY } = await this.#queryPointer()
    return { x: rootX, y: rootY }
  }

  async movePointer({ x, y }: Point): Promise<void> {
    this.#connection.assertOpen()
    this.#tooltips.noteMove({ x, y })
    this.#xtest.FakeInput(FAKE.motion, 0, 0, this.#connection.root, x, y)
  }

  async setButton(button: Button, down: boolean): Promise<void> {
    this.#connection.assertOpen()
    this.#xtest.FakeInput(down ? FAKE.buttonDown : FAKE.buttonUp, button, 0, 0, 0, 0)
    this.noteButton(button, down)
    if (down) this.#windowFitter?.noteButtonPress()
    if (down && button <= 3) this.#tooltips.noteClick()
  }

  /** Has `flush` wait for a release, also one that was sent over another connection. */
  noteButton(button: Button, down: boolean): void {
    const bit = button <= 5 ? 0x80 << button : 0
    this.#released = down ? this.#released & ~bit : this.#released | bit
  }

  async setKey(keysym: number, down: boolean): Promise<void> {
    const character = toCharacter(keysym) ?? ''
    if (!(await this.#needsSurrogatePairs(character))) await this.#keyboard.setKey(keysym, down)
    else if (down) await this.type(character)
  }

  async type(text: string): Promise<void> {
    const characters = (await this.#needsSurrogatePairs(text)) ? text.split('') : text
    await this.#keyboard.type(Array.from(characters, toKeysym))
  }

  /** AWT truncates a keysym to one UTF-16 code unit, so a code point above U+FFFF takes two key events. */
  async #needsSurrogatePairs(text: string): Promise<boolean> {
    return this.#usesSurrogatePairs && /[\u{10000}-\u{10FFFF}]/u.test(text) && isAwtFocused(this.#connection)
  }

  /** The window manager freezes the pointer while it moves the focus to a clicked window, but not the keyboard. */
  async flush(): Promise<void> {
    const released = this.#released
    this.#released = 0
    if (!((await this.#queryPointer()).keyMask & released)) return
    using deadline = new Deadline('the window manager to release the pointer grab', POINTER_GRAB_TIMEOUT_MS)
    while ((await this.#queryPointer()).keyMask & released) {
      deadline.throwIfExpired()
      if (deadline.elapsedMs > 1) await sleep(1)
    }
  }

  async waitUntilHandled(): Promise<void> {
    await pingWindowManager(this.#connection)
    await pingActiveApp(this.#connection)
  }

  allowTooltips(allowed: boolean): void {
    this.#tooltips.isSuspended = allowed
  }

  hideTooltips(hidden: HiddenTooltips): void {
    this.#tooltips.hidden = hidden
  }

  findUnresponsiveWindow(scope: 'all' | 'active', timeout: number): Promise<string | undefined> {
    return findUnresponsiveWindow(this.#connection, scope, timeout)
  }

  async hasDragSource(): Promise<boolean> {
    const connection = this.#connection
    const selection = await connection.internAtom('XdndSelection')
    return (
      (await connection.request<number>((done) => connection.client.GetSelectionOwner(selection, done))) !== 0
    )
  }

  get clipboard(): Clipboard {
    return (this.#clipboard ??= new Clipboard(this.#connection))
  }

  async close(): Promise<void> {
    await this.#keyboard
      .restore()
      .then(() => this.#connection.sync())
      .catch(() => {})
    this.#connection.fail(new CuaError('The desktop has closed.'))
  }

  #queryPointer(): Promise<{ rootX: number; rootY: number; keyMask: number }> {
    return this.#connection.request((done) =>
      this.#connection.client.QueryPointer(this.#connection.root, done),
    )
  }
}
