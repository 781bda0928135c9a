import { useLayoutEffect } from 'preact/hooks'

const TEXT_FIELDS = 'input:not([type=range]), textarea'

/** By key, the controls that need it for keyboard operation. A thumbnail does not: the arrow keys select it. */
const KEY_CONSUMERS: Record<string, string> = {
  ' ': 'button:not([aria-current=true]), summary, select, pre',
  ArrowLeft: '[type=range]',
  ArrowRight: '[type=range]',
  Home: '[type=range], pre',
  End: '[type=range], pre',
}

/** A control that was clicked keeps the focus, but the user is not operating it by keyboard. */
let isPointerFocus = false
addEventListener('pointerdown', () => (isPointerFocus = true), { capture: true })
addEventListener('keydown', ({ key }) => (isPointerFocus &&= key !== 'Tab'), { capture: true })

function isConsumedByTarget({ target, key }: KeyboardEvent): boolean {
  if (!(target instanceof Element)) return false
  const consumers = isPointerFocus ? undefined : KEY_CONSUMERS[key]
  return target.matches(TEXT_FIELDS) || (consumers !== undefined && target.matches(consumers))
}

/** Registers page-wide `handlers` by `KeyboardEvent.key`. */
export function useShortcuts(handlers: Record<string, () => void>): void {
  useLayoutEffect(() => {
    const listener = (event: KeyboardEvent): void => {
      const hasModifier = event.ctrlKey || event.metaKey || event.altKey
      if (hasModifier || !Object.hasOwn(handlers, event.key) || isConsumedByTarget(event)) return
      event.preventDefault()
      handlers[event.key]!()
    }
    addEventListener('keydown', listener)
    return () => removeEventListener('keydown', listener)
  })
}
