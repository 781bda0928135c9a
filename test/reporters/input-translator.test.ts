import { expect, onTestFinished, test, vi } from 'vitest'
import type { Action } from '../../src/core/action.ts'
import { InputTranslator } from '../../src/reporters/ui/manual/input-translator.ts'

const NO_MODIFIERS = { ctrlKey: false, altKey: false, shiftKey: false, metaKey: false }
const LEFT_BUTTON = { ...NO_MODIFIERS, button: 0 }
const createKeyEvent = (key: string, modifiers = {}) => ({
  ...NO_MODIFIERS,
  ...modifiers,
  key,
  getModifierState: () => false,
})

function translateEvents(sendEvents: (translator: InputTranslator) => void): Action[] {
  vi.useFakeTimers()
  onTestFinished(() => void vi.useRealTimers())
  const actions: Action[] = []
  sendEvents(
    new InputTranslator(
      (action) => actions.push(action),
      () => {},
    ),
  )
  vi.runAllTimers()
  return actions
}

test('InputTranslator joins characters into one type action, and sends chords as keys', () => {
  const events = [
    ...['Shift', 'A', 'd', ' ', 'Enter'].map((key) => createKeyEvent(key)),
    createKeyEvent('s', { ctrlKey: true }),
  ]
  expect(translateEvents((translator) => events.forEach((event) => translator.addKey(event)))).toEqual([
    { action: 'type', text: 'Ad ' },
    { action: 'key', text: 'Enter' },
    { action: 'key', text: 'ctrl+s' },
  ])
})

test('InputTranslator distinguishes double clicks, drags and scrolling', () => {
  const actions = translateEvents((translator) => {
    translator.addGesture([10, 10], [11, 10], LEFT_BUTTON)
    translator.addGesture([10, 10], [10, 10], LEFT_BUTTON)
    translator.addGesture([10, 10], [90, 40], LEFT_BUTTON)
    translator.addWheel([5, 5], { deltaX: 0, deltaY: 100 })
    translator.addWheel([5, 5], { deltaX: 0, deltaY: 200 })
  })
  expect(actions).toEqual([
    { action: 'double_click', coordinate: [10, 10] },
    { action: 'left_click_drag', start_coordinate: [10, 10], coordinate: [90, 40] },
    { action: 'scroll', coordinate: [5, 5], scroll_direction: 'down', scroll_amount: 3 },
  ])
})
