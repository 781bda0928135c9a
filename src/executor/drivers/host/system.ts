import type { Button, Driver } from '../../../core/driver.ts'
import { ToolError } from '../../../core/errors.ts'
import { sleep } from '../../../core/time.ts'
import { NutKeyboard } from './nut-keyboard.ts'
import type { NutProcess } from './nut-process.ts'

/** The parts of the host's desktop that differ from one operating system to the next. */
export interface System extends Pick<
  Driver,
  'setKey' | 'type' | 'flush' | 'close' | 'doubleClick' | 'assertSupported'
> {
  /** Called after nut-js has released a mouse button. */
  onButtonReleased?(button: Button): void
  listWindows(): Promise<{ id: number; title: string }[]>
}

/** macOS and Windows, where nut-js does everything. */
export function createNutSystem(nut: NutProcess, platform: string = process.platform): System {
  const keyboard = new NutKeyboard(nut, platform)
  const isMacOS = platform === 'darwin'
  return {
    // macOS takes the click count from a field of the event, which nut-js never sets above 2.
    doubleClick: isMacOS ? () => nut.call('doubleClick') : undefined,
    assertSupported(action) {
      if (isMacOS && action.action === 'triple_click')
        throw new ToolError(
          "A triple click can't be sent on macOS. Click, then press cmd+a, or drag to select.",
        )
      if (action.action !== 'type' && 'text' in action && action.text) keyboard.assertPressable(action.text)
    },
    setKey: (keysym, down) => keyboard.key(keysym, down),
    type: (text) => keyboard.type(text),
    // Input goes through one queue there, and nothing tells when it has drained.
    flush: () => sleep(10),
    listWindows: () => nut.call('windows'),
    close: async () => {},
  }
}
