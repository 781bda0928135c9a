import type { Action } from '../../core/action.ts'
import type { Button, Driver } from '../../core/driver.ts'
import { ToolError } from '../../core/errors.ts'
import type { Point } from '../../core/geometry.ts'
import { now, sleep } from '../../core/time.ts'
import { listRepeatTimes } from './key-repeat.ts'
import { parseKeys } from './keys.ts'
import { CONTROL_KEYSYMS } from './keysyms.ts'

/** Toolkits treat two clicks at one position within 500 ms as a double click. */
const DOUBLE_CLICK = { ms: 550, pixels: 8 }
/** A drag passes through points on its way, or apps take it for a click. */
const DRAG = { points: 6, ms: 12 }
/**
 * A drop target accepts only after motion over it, which the source forwards asynchronously. The offsets apply
 * to the pointer's x coordinate before the release.
 */
const DROP = { offsets: [1, 0, 1, 0, 1, 0], intervalMs: 50 }

const CLICKS = {
  left_click: [1, 1],
  middle_click: [2, 1],
  right_click: [3, 1],
  double_click: [1, 2],
  triple_click: [1, 3],
} as const
const WHEEL = { up: 4, down: 5, left: 6, right: 7 } as const

const toPoint = ([x, y]: [number, number]): Point => ({ x, y })

/** Validates the text and keys of `action`, so that it cannot fail after part of it was sent. */
export function checkAction(action: Action, driver?: Pick<Driver, 'assertSupported'>): void {
  if (action.action === 'type') {
    const untypable = action.text
      .match(/\p{Cc}|\p{Cs}/gu)
      ?.find((character) => !CONTROL_KEYSYMS.has(character))
    if (untypable)
      throw new ToolError(
        `${JSON.stringify(untypable)} can't be typed. Use the key action for key combinations.`,
      )
  } else if ('text' in action && action.text) parseKeys(action.text)
  driver?.assertSupported?.(action)
}

/**
 * How long the screen must be stable before an action, in ms. These actions select an item and activate it without an
 * intermediate frame, and PCManFM processes a selection only every 200 ms.
 */
export function getMinStableMs({ action }: Action): number {
  return ['double_click', 'triple_click', 'right_click', 'middle_click', 'left_click_drag'].includes(action)
    ? 250
    : 0
}

/** Turns actions into a driver's moves and presses, and keeps track of what is held down. */
export class InputController {
  readonly #driver: Driver
  readonly #signal: AbortSignal
  readonly #repeatsHeldKeys: boolean
  readonly #keysDown: number[] = []
  #buttonDown = false
  /** Number of `mouse_move` actions since the left button was last pressed or released. */
  #moveCount = 0
  /**
   * The target of the last move since the left button was pressed or released. `getPointer` returns the position of
   * the press for as long as the window manager holds its synchronous grab.
   */
  #moveTarget: Point | undefined
  #lastPress: { at: Point; button: Button; time: number; repeated: boolean } | undefined

  constructor(driver: Driver, signal: AbortSignal, { keyRepeat = false } = {}) {
    this.#repeatsHeldKeys = keyRepeat
    this.#driver = driver
    this.#signal = signal
  }

  /** Waits until `action` cannot form a double click with the previous click. Call it before checking the screen. */
  async prepare(action: Action): Promise<void> {
    const last = this.#lastPress
    const press = last && now() - last.time < DOUBLE_CLICK.ms && (await this.#getPress(action))
    if (!press) return
    const distance = Math.max(Math.abs(press.at.x - last.at.x), Math.abs(press.at.y - last.at.y))
    if (!last.repeated && (press.button !== last.button || distance > DOUBLE_CLICK.pixels)) return
    await sleep(Math.max(0, last.time + DOUBLE_CLICK.ms - now()), this.#signal)
  }

  async perform(action: Action): Promise<void> {
    this.#signal.throwIfAborted()
    this.#driver.allowTooltips?.(action.action === 'mouse_move')
    const press = await this.#getPress(action)
    await this.#send(action)
    await this.#driver.flush()
    // Qt apps take any press soon after a double click for a third, wherever it is, and time that by their own clock.
    const repeated = action.action === 'double_click' || action.action === 'triple_click'
    if (repeated) await this.#driver.waitUntilHandled?.()
    if (press) this.#lastPress = { ...press, time: now(), repeated }
  }

  /** Releases all pressed keys and buttons. */
  async releaseAll(): Promise<void> {
    if (this.#buttonDown) await this.#setLeftButton(false)
    await this.#releaseKeys()
  }

  async #getPress(action: Action): Promise<{ at: Point; button: Button } | undefined> {
    const name = action.action
    if (name === 'left_mouse_down') return { at: await this.#driver.getPointer(), button: 1 }
    const button =
      name === 'left_click_drag' ? 1 : Object.entries(CLICKS).find(([key]) => key === name)?.[1][0]
    if (!button) return undefined
    const start =
      name === 'left_click_drag' ? action.start_coordinate : 'coordinate' in action && action.coordinate
    return { at: start ? toPoint(start) : await this.#driver.getPointer(), button }
  }

  async #send(action: Action): Promise<void> {
    switch (action.action) {
      case 'left_click':
      case 'middle_click':
      case 'right_click':
      case 'double_click':
      case 'triple_click': {
        const [button, clickCount] = CLICKS[action.action]
        return this.#click(action, button, clickCount)
      }
      case 'scroll':
        return this.#click(action, WHEEL[action.scroll_direction], action.scroll_amount)
      case 'mouse_move':
        this.#moveCount++
        return this.#movePointer(toPoint(action.coordinate))
      case 'left_mouse_down':
        return this.#setLeftButton(true)
      case 'left_mouse_up':
        if (this.#buttonDown) await this.#prepareDrop()
        return this.#setLeftButton(false)
      case 'left_click_drag':
        if (action.start_coordinate) await this.#movePointer(toPoint(action.start_coordinate))
        return this.#withKeysPressed(parseModifiers(action.text), () =>
          this.#drag(toPoint(action.coordinate)),
        )
      case 'key':
        for (let remaining = action.repeat ?? 1; remaining > 0; remaining--) {
          for (const chord of parseKeys(action.text)) await this.#withKeysPressed(chord)
        }
        return
      case 'hold_key':
        return this.#withKeysPressed(parseModifiers(action.text), () =>
          this.#holdKeys(action.duration * 1000),
        )
      case 'type':
        for (const part of action.text.replaceAll(/\r\n?/g, '\n').split(/(\p{Cc})/u)) {
          if (/^\p{Cc}$/u.test(part)) await this.#withKeysPressed([CONTROL_KEYSYMS.get(part)!])
          else if (part) await this.#driver.type(part)
        }
        return
      default:
        return
    }
  }

  async #click(action: { coordinate?: [number, number]; text?: string }, button: Button, clickCount: number) {
    if (action.coordinate) await this.#movePointer(toPoint(action.coordinate))
    await this.#withKeysPressed(parseModifiers(action.text), async () => {
      if (button === 1 && clickCount === 2 && this.#driver.doubleClick) await this.#driver.doubleClick()
      else
        for (let remaining = clickCount; remaining > 0; remaining--) {
          await this.#driver.setButton(button, true)
          await this.#driver.setButton(button, false)
        }
      if (button === 1) this.#buttonDown = false
      // A modifier's release must not overtake the click either.
      if (action.text) await this.#driver.flush()
    })
  }

  async #drag(to: Point): Promise<void> {
    const from = await this.#driver.getPointer()
    const waitForStep = () => this.#driver.flush().then(() => waitForDragStep(this.#driver, this.#signal))
    await this.#setLeftButton(true)
    for (let point = 1; point <= DRAG.points; point++) {
      await waitForStep()
      const interpolate = (start: number, end: number) =>
        Math.round(start + ((end - start) * point) / DRAG.points)
      await this.#movePointer({ x: interpolate(from.x, to.x), y: interpolate(from.y, to.y) })
    }
    await this.#prepareDrop()
    await this.#setLeftButton(false)
    await this.#driver.flush()
  }

  /** Moves the pointer over the target of a drag-and-drop operation. Any other drag, such as a stroke, is unchanged. */
  async #prepareDrop(): Promise<void> {
    const driver = this.#driver
    const { x, y } = this.#moveTarget ?? (await driver.getPointer())
    await waitForDragStep(driver, this.#signal)
    // GTK starts a drag at the first motion event, and becomes its source only at the second.
    if (this.#moveCount === 1) {
      await driver.movePointer({ x, y })
      await waitForDragStep(driver, this.#signal)
    }
    if (!(await driver.hasDragSource?.())) return
    for (const offset of DROP.offsets) {
      await driver.movePointer({ x: x > 0 ? x - offset : offset, y })
      await driver.waitUntilHandled?.()
      await sleep(DROP.intervalMs, this.#signal)
    }
  }

  /** Repeats the last pressed key. X drops a press of a key that is down, so each repeat is a release and a press. */
  async #holdKeys(durationMs: number): Promise<void> {
    const driver = this.#driver
    const keysym = this.#keysDown.at(-1)!
    await driver.flush()
    const startTime = now()
    const sleepUntil = (offsetMs: number) => sleep(Math.max(0, startTime + offsetMs - now()), this.#signal)
    for (const offsetMs of this.#repeatsHeldKeys ? listRepeatTimes(keysym, durationMs) : []) {
      await sleepUntil(offsetMs)
      await driver.setKey(keysym, false)
      await driver.setKey(keysym, true)
      await driver.flush()
    }
    await sleepUntil(durationMs)
  }

  #movePointer(to: Point): Promise<void> {
    this.#moveTarget = to
    return this.#driver.movePointer(to)
  }

  #setLeftButton(down: boolean): Promise<void> {
    this.#moveTarget = undefined
    this.#buttonDown = down
    this.#moveCount = 0
    return this.#driver.setButton(1, down)
  }

  async #withKeysPressed(keysyms: number[], whilePressed?: () => Promise<void>): Promise<void> {
    try {
      for (const keysym of keysyms) {
        await this.#driver.setKey(keysym, true)
        this.#keysDown.push(keysym)
      }
      await whilePressed?.()
    } finally {
      await this.#releaseKeys()
    }
  }

  async #releaseKeys(): Promise<void> {
    for (const keysym of this.#keysDown.splice(0).toReversed()) await this.#driver.setKey(keysym, false)
  }
}

function parseModifiers(text: string | undefined): number[] {
  return text ? parseKeys(text).flat() : []
}

/** Drag and drop is a protocol between apps, which must process each motion before the next. */
async function waitForDragStep(driver: Driver, signal: AbortSignal): Promise<void> {
  await driver.waitUntilHandled?.()
  await sleep(DRAG.ms, signal)
}
