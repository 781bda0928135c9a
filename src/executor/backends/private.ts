import { randomBytes } from 'node:crypto'
import { Deadline } from '../../core/deadline.ts'
import { CuaError } from '../../core/errors.ts'
import type { Size } from '../../core/geometry.ts'
import type { Machine, MachineOptions } from '../../core/machine.ts'
import { escapeControls } from '../../core/text.ts'
import { inBackground, sleep } from '../../core/time.ts'
import { Connection } from '../drivers/x11/connection.ts'
import type { X11Driver } from '../drivers/x11/driver.ts'
import { describeExit, type ManagedProcess } from '../process/managed-process.ts'
import { BACKGROUND, OPENBOX_THEME, buildOpenboxConfig, X_RESOURCES } from '../environment/theme.ts'
import { openXMachine, requireServices, type Display, type DisplayContext } from './x-machine.ts'
import { startXServer } from './x-server.ts'

const COOKIE_KIND = 'MIT-MAGIC-COOKIE-1'
const SHIFT = 0xffe1

/** An Xvfb and an openbox of the test's own. */
export function openPrivateDesktop(options: MachineOptions): Promise<Machine> {
  requireServices(['Xvfb', 'openbox', 'dbus-daemon'])
  return openXMachine('private', options, (context) => startDisplay(context, options.screen))
}

async function startDisplay(context: DisplayContext, size: Size): Promise<Display> {
  const cookie = randomBytes(16)
  const authority = context.workspace.writeFile('run/Xauthority', buildAuthorityFile(cookie))
  const { name, socketPath } = await startXServer(context, size, authority)
  const openbox = startWindowManager(context, name)
  const connection = await Connection.open(name, { name: COOKIE_KIND, data: cookie.toString('latin1') })
  const { client, root } = connection
  client.ChangeProperty(
    0,
    root,
    await connection.internAtom('RESOURCE_MANAGER'),
    await connection.internAtom('STRING'),
    8,
    X_RESOURCES,
  )
  client.ChangeWindowAttributes(root, { backgroundPixel: BACKGROUND })
  client.ClearArea(root, 0, 0, 0, 0, 0)
  // Auto-repeat would make the number of key events depend on timing.
  client.ChangeKeyboardControl({ autoRepeatMode: 0 })
  const windowManagerReady = inBackground(waitForWindowManager(connection, openbox))
  return {
    name,
    socketPath,
    connection,
    prepare: (driver) => Promise.all([windowManagerReady, initializeInput(driver)]).then(() => {}),
  }
}

async function initializeInput(driver: X11Driver): Promise<void> {
  // Windows open in the centre, where the pointer would trigger hover effects.
  await driver.movePointer({ x: driver.size.width >> 1, y: 0 })
  // The first faked key makes X announce a new keyboard, and every app then loads its layout again.
  await driver.setKey(SHIFT, true)
  await driver.setKey(SHIFT, false)
}

function startWindowManager(context: DisplayContext, display: string): ManagedProcess {
  const { workspace } = context
  workspace.writeFile('theme/openbox-3/themerc', OPENBOX_THEME)
  const menu = workspace.writeFile('menu.xml', '<openbox_menu xmlns="http://openbox.org/3.4/menu"/>')
  const config = workspace.writeFile('rc.xml', buildOpenboxConfig(workspace.resolvePath('theme'), menu))
  return context.start('openbox', ['--sm-disable', '--config-file', config], {
    DISPLAY: display,
    // It may connect before the server has the resources, and would then hint its titles.
    XENVIRONMENT: workspace.writeFile('resources', X_RESOURCES),
    // It takes no text and shows no pointer, and reading these would add 10 ms to its start.
    XCOMPOSEFILE: '/dev/null',
    XCURSOR_PATH: '/dev/null',
  })
}

async function waitForWindowManager(connection: Connection, openbox: ManagedProcess): Promise<void> {
  void openbox.exited.then((exit) =>
    connection.fail(
      new CuaError(
        `The window manager, openbox, ${describeExit(exit)}.\n${escapeControls(openbox.output)}`.trim(),
      ),
    ),
  )
  using deadline = new Deadline('openbox to start', 30_000)
  while ((await connection.getPropertyIds(connection.root, '_NET_WORKAREA')).length === 0) {
    if (deadline.expired)
      throw new CuaError('The window manager, openbox, did not start in 30 s. Run: npx vitest-cua doctor')
    await sleep(2)
  }
}

/** An Xauthority file whose one entry fits any address and display, since the display's number is not yet known. */
function buildAuthorityFile(cookie: Buffer): Buffer {
  const encodeField = (bytes: Buffer) => Buffer.concat([Buffer.of(0, bytes.length), bytes])
  const fields = [Buffer.alloc(0), Buffer.alloc(0), Buffer.from(COOKIE_KIND), cookie]
  return Buffer.concat([Buffer.of(0xff, 0xff), ...fields.map(encodeField)])
}
