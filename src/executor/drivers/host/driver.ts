import type { Action } from '../../../core/action.ts'
import type { Button, Driver } from '../../../core/driver.ts'
import { CuaError } from '../../../core/errors.ts'
import { createBlankFrame, applyPatch, type Frame } from '../../../core/frame.ts'
import { isSameSize, getBounds, type Point, type Size } from '../../../core/geometry.ts'
import { now, sleep } from '../../../core/time.ts'
import { NutProcess } from './nut-process.ts'
import {
  assertPermissionsGranted,
  assertSupportedArchitecture,
  createWaylandError,
  isWaylandSession,
} from './requirements.ts'
import { createNutSystem, type System } from './system.ts'

const BUTTONS = { 1: 'LEFT', 2: 'MIDDLE', 3: 'RIGHT' } as const
/** nut-js's `scrollLeft` turns the wheel to the right, and the other way round. */
const WHEEL = { 4: 'Up', 5: 'Down', 6: 'Right', 7: 'Left' } as const
/** nut-js can't tell when the screen changes, so it is asked this often. */
const POLL_MS = 15

/** Drives the main screen of this machine. Frames and points are in physical pixels, also on a HiDPI screen. */
export class HostDriver implements Driver {
  readonly size: Size
  readonly doubleClick: Driver['doubleClick']
  readonly #nut: NutProcess
  readonly #system: System
  /** Pixels to one of the system's points. */
  readonly #density: Point
  #frame: Frame

  static async open(root: string): Promise<HostDriver> {
    assertSupportedArchitecture()
    const nut = new NutProcess(root)
    let system: System | undefined
    try {
      if (process.platform === 'darwin') assertPermissionsGranted(await nut.call('listMissingPermissions'))
      system =
        process.platform === 'linux'
          ? await (await import('./linux.ts')).createLinuxSystem()
          : createNutSystem(nut)
      const points = await nut.call('size')
      const first = (await nut.call('grab').catch((error: unknown) => {
        // An older Xwayland lacks the extension that identifies it, and fails the capture with BadMatch.
        throw isWaylandSession() ? createWaylandError(error) : error
      }))!
      return new HostDriver(nut, system, points, replacePixels(createBlankFrame(first), first.data))
    } catch (error) {
      await Promise.all([system?.close(), nut.close()])
      throw error
    }
  }

  private constructor(nut: NutProcess, system: System, points: Size, frame: Frame) {
    this.size = { width: frame.width, height: frame.height }
    this.#nut = nut
    this.#system = system
    this.doubleClick = system.doubleClick
    this.#density = { x: frame.width / points.width, y: frame.height / points.height }
    this.#frame = frame
  }

  async capture(): Promise<Frame> {
    const image = await this.#nut.call('grab')
    if (!image) return this.#frame
    if (!isSameSize(image, this.size))
      throw new CuaError(
        `The screen changed to ${image.width}x${image.height} during the test. Keep one resolution.`,
      )
    return (this.#frame = replacePixels(this.#frame, image.data))
  }

  async waitForChange(seen: Frame, ms: number): Promise<Frame> {
    for (const end = now() + ms; ; await sleep(Math.max(0, Math.min(POLL_MS, end - now())))) {
      const frame = await this.capture()
      if (frame !== seen || now() >= end) return frame
    }
  }

  async getPointer(): Promise<Point> {
    const { x, y } = await this.#nut.call('pointer')
    return { x: Math.round(x * this.#density.x), y: Math.round(y * this.#density.y) }
  }

  movePointer({ x, y }: Point): Promise<void> {
    return this.#nut.call('move', { x: Math.floor(x / this.#density.x), y: Math.floor(y / this.#density.y) })
  }

  async setButton(button: Button, down: boolean): Promise<void> {
    if (button === 1 || button === 2 || button === 3) {
      await this.#nut.call('button', BUTTONS[button], down)
      if (down) return
      this.#system.onButtonReleased?.(button)
      // Sent while the window manager still holds the one before, about one click in a hundred is lost under load.
      await this.flush()
    } else if (down) await this.#nut.call('scroll', WHEEL[button])
  }

  assertSupported(action: Action): void {
    this.#system.assertSupported?.(action)
  }

  setKey(keysym: number, down: boolean): Promise<void> {
    return this.#system.setKey(keysym, down)
  }

  type(text: string): Promise<void> {
    return this.#system.type(text)
  }

  async flush(): Promise<void> {
    // A round trip, so that the system has all that nut-js has sent.
    await this.#nut.call('pointer')
    return this.#system.flush()
  }

  windows(): ReturnType<System['listWindows']> {
    return this.#system.listWindows()
  }

  async close(): Promise<void> {
    await Promise.all([this.#system.close(), this.#nut.close()])
  }
}

function replacePixels(frame: Frame, pixels: Uint8Array): Frame {
  return applyPatch(frame, getBounds(frame), Buffer.from(pixels.buffer, pixels.byteOffset, pixels.length))
}
