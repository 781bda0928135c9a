import { mkdirSync } from 'node:fs'
import { rm } from 'node:fs/promises'
import { homedir, release, tmpdir, type } from 'node:os'
import path from 'node:path'
import type { Machine, MachineOptions } from '../../core/machine.ts'
import { HostDriver } from '../drivers/host/driver.ts'
import { HostApps } from './host-apps.ts'
import type { TempDirectory } from '../environment/temp-directory.ts'
import { acquireDisplayLock } from './display-lock.ts'

/** What apps need to find their session. Other variables may be credentials, and reach an app only through `env`. */
const SESSION_VARIABLE =
  /^(?:PATH|PATHEXT|USER|USERNAME|LOGNAME|SHELL|LANG|LC_\w+|TZ|TMPDIR|TE?MP|DISPLAY|XDG_RUNTIME_DIR|DBUS_SESSION_BUS_ADDRESS|SystemRoot|SystemDrive|windir|ComSpec|Program(?:Data|Files.*)|(?:LOCAL)?APPDATA|USERPROFILE)$/i

/** This machine's own screen, mouse and keyboard. Nothing on it is pinned or confined, and tests run one at a time. */
export async function openHostDesktop({ root, key, signal }: MachineOptions): Promise<Machine> {
  const isLinux = process.platform === 'linux'
  const resources = new AsyncDisposableStack()
  resources.defer(await acquireDisplayLock(isLinux ? (process.env.DISPLAY ?? '') : 'host', signal))
  let closing: Promise<void> | undefined
  // A failed cleanup step, such as removing a file that Windows still locks, must not fail the test.
  const close = () => (closing ??= resources.disposeAsync().catch(() => {}))
  try {
    const tempDirectory = isLinux
      ? await (await import('../environment/temp-directory.ts')).createTempDirectory(key, signal)
      : await createPortableTempDirectory(key)
    resources.defer(() => tempDirectory.remove())
    const home = path.join(tempDirectory.path, 'home')
    mkdirSync(home, { recursive: true, mode: 0o700 })
    const driver = await HostDriver.open(root)
    resources.defer(() => driver.close())
    const env: Record<string, string> = { HOME: home }
    for (const [name, value] of Object.entries(process.env))
      if (value && SESSION_VARIABLE.test(name)) env[name] = value
    if (isLinux) env.XAUTHORITY = process.env.XAUTHORITY || path.join(homedir(), '.Xauthority')
    const apps = new HostApps(driver, root, env)
    resources.defer(() => apps.close())
    signal.throwIfAborted()
    return {
      info: {
        kind: 'host',
        ...driver.size,
        system: `${type()} ${release()} ${process.arch}`,
        fonts: [],
        confined: false,
      },
      driver,
      env,
      home,
      launch: (command, args, options) => apps.launch(command, args, options),
      close,
    }
  } catch (error) {
    await close()
    throw error
  }
}

/** On macOS and Windows the temporary directory is per user, and the display lock excludes other runs. */
async function createPortableTempDirectory(key: string): Promise<TempDirectory> {
  const directory = path.join(tmpdir(), `vitest-cua-${key}`)
  const remove = () => rm(directory, { recursive: true, force: true, maxRetries: 3 })
  await remove()
  return { path: directory, remove }
}
