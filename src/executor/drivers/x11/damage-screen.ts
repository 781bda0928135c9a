import type { Screen } from '../../../core/driver.ts'
import { createBlankFrame, applyPatch, type Frame } from '../../../core/frame.ts'
import {
  encloses,
  getIntersection,
  getUnion,
  getBounds,
  type Rect,
  type Size,
} from '../../../core/geometry.ts'
import { now, resolveOrTimeout } from '../../../core/time.ts'
import type { Connection } from './connection.ts'
import { openReader, type Reader } from './image-reader.ts'
import type { Extensions } from './protocol.ts'

const BOUNDING_BOX = 2

/** A copy of the screen that reads only what the server reports as drawn on, and only when asked. */
export class DamageScreen implements Screen {
  readonly size: Size
  /** See `Driver.setExpectedFrame`. */
  expectedFrame: Frame | undefined
  readonly #connection: Connection
  readonly #reader: Reader
  readonly #clearDamage: () => void
  readonly #waiters = new Set<() => void>()
  #frame: Frame
  #damage: Rect | undefined
  #reading: Promise<void> | undefined

  static async open(connection: Connection): Promise<DamageScreen> {
    return new DamageScreen(
      connection,
      await connection.loadExtension('damage'),
      await openReader(connection),
    )
  }

  private constructor(connection: Connection, damage: Extensions['damage'], reader: Reader) {
    this.#connection = connection
    this.#reader = reader
    this.size = connection.size
    this.#frame = createBlankFrame(this.size)
    this.#damage = getBounds(this.size)
    const id = connection.client.AllocID()
    damage.Create(id, connection.root, BOUNDING_BOX)
    this.#clearDamage = () => damage.Subtract(id, 0, 0)
    connection.listen((event) => {
      if (event.name !== 'DamageNotify') return
      const { x, y, w: width, h: height } = event.area
      const rect = getIntersection({ x, y, width, height }, getBounds(this.size))
      if (rect) this.#damage = this.#damage ? getUnion(this.#damage, rect) : rect
      this.#notifyWaiters()
    })
    connection.client.once('failed', () => {
      reader.release()
      this.#notifyWaiters()
    })
  }

  async capture(): Promise<Frame> {
    await this.#reading
    if (!this.#damage) await this.#connection.sync()
    return this.#refresh()
  }

  async waitForChange(seen: Frame, ms: number): Promise<Frame> {
    for (const end = now() + ms; ;) {
      const frame = await this.#refresh()
      if (frame !== seen) return frame
      // A timer can fire before the sockets are polled, so ask the server before saying that nothing changed.
      if (now() >= end) return this.capture()
      if (this.#damage || this.#frame !== seen) continue
      const { promise, resolve } = Promise.withResolvers<void>()
      this.#waiters.add(resolve)
      await resolveOrTimeout(end - now(), promise)
      this.#waiters.delete(resolve)
    }
  }

  #notifyWaiters(): void {
    for (const resolve of this.#waiters) resolve()
  }

  async #refresh(): Promise<Frame> {
    this.#connection.assertOpen()
    if (this.#damage) this.#reading ??= this.#read(this.#damage).finally(() => (this.#reading = undefined))
    await this.#reading
    return this.#frame
  }

  /**
   * Damage outside `rect` that arrives before the reply would produce a torn frame. The read is then repeated with
   * the union of both areas, and finally with the whole screen.
   */
  async #read(rect: Rect, attempt = 0): Promise<void> {
    this.#damage = undefined
    this.#clearDamage()
    const pixels = await this.#reader.read(rect)
    const newDamage = this.#getDamage()
    if (newDamage && !encloses(rect, newDamage))
      return this.#read(attempt < 2 ? getUnion(rect, newDamage) : getBounds(this.size), attempt + 1)
    this.#frame = applyPatch(this.#frame, rect, pixels, this.expectedFrame)
  }

  #getDamage(): Rect | undefined {
    return this.#damage
  }
}
