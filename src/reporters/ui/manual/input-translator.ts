import type { Action } from '../../../core/action.ts'

/** A pause of this length ends a `type` step, a multiple click or a scroll. */
const IDLE_MS = { type: 600, click: 300, scroll: 150 }
/** A pointer that moves at most this many pixels between press and release clicks, and does not drag. */
const CLICK_TOLERANCE = 4
const WHEEL_PIXELS_PER_STEP = 100
const MAX_SCROLL_AMOUNT = 100
const LEFT_CLICKS = ['left_click', 'double_click', 'triple_click'] as const
const NON_INPUT_KEYS = /^(Shift|Control|Alt|AltGraph|Meta|CapsLock|NumLock|Dead|Process|Unidentified)$/

export type Coordinate = [x: number, y: number]
type Modifiers = Record<'ctrlKey' | 'altKey' | 'shiftKey' | 'metaKey', boolean>

/** The Command key of macOS is sent as Control, which is its counterpart in Linux apps. */
function listModifiers({ ctrlKey, metaKey, altKey, shiftKey }: Modifiers): string[] {
  return [(ctrlKey || metaKey) && 'ctrl', altKey && 'alt', shiftKey && 'shift'].filter(
    (name) => name !== false,
  )
}

const isNear = (a: Coordinate, b: Coordinate) => Math.hypot(a[0] - b[0], a[1] - b[1]) <= CLICK_TOLERANCE

/** Joins browser input events into computer actions. It holds back the last action while an event may extend it. */
export class InputTranslator {
  readonly #onAction: (action: Action) => void
  readonly #onPendingText: (text: string) => void
  #pendingAction: Action | undefined
  #flushTimer: ReturnType<typeof setTimeout> | undefined
  #wheelDistance = 0

  constructor(onAction: (action: Action) => void, onPendingText: (text: string) => void) {
    this.#onAction = onAction
    this.#onPendingText = onPendingText
  }

  /** Emits the action that is held back, if there is one. */
  readonly flushAction = (): void => {
    clearTimeout(this.#flushTimer)
    if (this.#pendingAction) this.#onAction(this.#pendingAction)
    this.#pendingAction = undefined
    this.#onPendingText('')
  }

  addText(text: string): void {
    const previous = this.#pendingAction?.action === 'type' ? this.#pendingAction : undefined
    const joinedText = (previous?.text ?? '') + text
    this.#holdAction({ action: 'type', text: joinedText }, IDLE_MS.type, previous !== undefined)
    this.#onPendingText(joinedText)
  }

  /** Returns false for a key that is no input by itself, such as Shift. */
  addKey(event: Modifiers & { key: string; getModifierState(name: string): boolean }): boolean {
    const { key, ctrlKey, altKey, metaKey } = event
    if (NON_INPUT_KEYS.test(key)) return false
    const isCharacter = /^.$/u.test(key)
    const isComposed = event.getModifierState('AltGraph') || (altKey && !ctrlKey && !/^[a-z\d]$/i.test(key))
    if (isCharacter && (isComposed || !(ctrlKey || altKey || metaKey))) this.addText(key)
    else {
      const name = key === ' ' ? 'space' : key === '+' ? 'plus' : isCharacter ? key.toLowerCase() : key
      this.#emitAction({ action: 'key', text: [...listModifiers(event), name].join('+') })
    }
    return true
  }

  /** Adds a press at `start` and its release at `end`. `button` is that of `MouseEvent`. */
  addGesture(start: Coordinate, end: Coordinate, event: Modifiers & { button: number }): void {
    const text = listModifiers(event).join('+') || undefined
    if (event.button === 1 || event.button === 2)
      return this.#emitAction({
        action: event.button === 1 ? 'middle_click' : 'right_click',
        coordinate: start,
        text,
      })
    if (event.button !== 0) return
    if (!isNear(start, end))
      return this.#emitAction({ action: 'left_click_drag', start_coordinate: start, coordinate: end, text })
    const previous = this.#pendingAction
    const isSamePosition =
      previous && 'coordinate' in previous && previous.coordinate && isNear(previous.coordinate, start)
    const clickIndex = isSamePosition
      ? (LEFT_CLICKS.findIndex((name) => name === previous.action) + 1) % LEFT_CLICKS.length
      : 0
    this.#holdAction(
      { action: LEFT_CLICKS[clickIndex]!, coordinate: start, text },
      IDLE_MS.click,
      clickIndex > 0,
    )
  }

  /** `deltaX` and `deltaY` are in pixels. */
  addWheel(coordinate: Coordinate, { deltaX, deltaY }: Record<'deltaX' | 'deltaY', number>): void {
    const isVertical = Math.abs(deltaY) >= Math.abs(deltaX)
    const direction = isVertical ? (deltaY < 0 ? 'up' : 'down') : deltaX < 0 ? 'left' : 'right'
    const isContinued =
      this.#pendingAction?.action === 'scroll' && this.#pendingAction.scroll_direction === direction
    this.#wheelDistance = (isContinued ? this.#wheelDistance : 0) + Math.abs(isVertical ? deltaY : deltaX)
    const amount = Math.min(
      MAX_SCROLL_AMOUNT,
      Math.max(1, Math.round(this.#wheelDistance / WHEEL_PIXELS_PER_STEP)),
    )
    this.#holdAction(
      { action: 'scroll', coordinate, scroll_direction: direction, scroll_amount: amount },
      IDLE_MS.scroll,
      isContinued,
    )
  }

  #emitAction(action: Action): void {
    this.flushAction()
    this.#onAction(action)
  }

  #holdAction(action: Action, idleMs: number, replacesPending: boolean): void {
    if (!replacesPending) this.flushAction()
    clearTimeout(this.#flushTimer)
    this.#pendingAction = action
    this.#flushTimer = setTimeout(this.flushAction, idleMs)
  }
}
