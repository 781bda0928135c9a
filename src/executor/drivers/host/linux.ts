import { CuaError } from '../../../core/errors.ts'
import { Connection } from '../x11/connection.ts'
import { X11Driver } from '../x11/driver.ts'
import { listTopWindows } from '../x11/windows.ts'
import { createWaylandError } from './requirements.ts'
import type { System } from './system.ts'

/** On Linux nut-js loses most symbols and all of Unicode, so keys go through our own X11 driver. */
export async function createLinuxSystem(): Promise<System> {
  if (!process.env.DISPLAY)
    throw new CuaError(
      "desktop: 'host' needs an X display, and DISPLAY is not set. Set it, or use the private desktop.",
    )
  const connection = await Connection.open(process.env.DISPLAY)
  const xwayland = await connection.request<{ present: number }>((done) =>
    connection.client.QueryExtension('XWAYLAND', done),
  )
  if (xwayland.present) {
    const error = createWaylandError()
    connection.fail(error)
    throw error
  }
  const x11 = await X11Driver.open(connection, { surrogatePairs: true, fittedWindows: false })
  x11.allowTooltips(true)
  return {
    // Without the round trip, a click on nut-js's connection could overtake these.
    setKey: (keysym, down) => x11.setKey(keysym, down).then(() => connection.sync()),
    type: (text) => x11.type(text).then(() => connection.sync()),
    onButtonReleased: (button) => x11.noteButton(button, false),
    flush: () => x11.flush(),
    listWindows: () => listTopWindows(connection),
    close: () => x11.close(),
  }
}
