import { randomBytes } from 'node:crypto'
import { mkdtempDisposableSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { waitOrTimeout } from '../core/deadline.ts'
import { CuaError } from '../core/errors.ts'
import type { Machine } from '../core/machine.ts'
import { escapeControls } from '../core/text.ts'
import { ManagedProcess, findProgram } from '../executor/process/managed-process.ts'

const X11VNC_ARGS = [
  // Listen on loopback only, and ignore ~/.x11vncrc and remote-control commands.
  ['-norc', '-localhost', '-noipv6', '-autoport', '5900', '-noremote', '-nocmds'],
  // Leave the clipboard and the keyboard settings unchanged, so that a viewer does not affect the apps.
  ['-nosel', '-repeat', '-nobell', '-noxrecord', '-nowf'],
  // A killed server would leak its shared memory segments.
  ['-noshm', '-shared', '-forever', '-quiet'],
].flat()

export interface VncServer {
  /** The URL and password, formatted for the terminal. */
  address: string
  close: () => Promise<void>
}

export function hasVnc(): boolean {
  return findProgram('x11vnc') !== undefined
}

/** Exposes a private desktop through x11vnc, on loopback and behind a new password. */
export async function startVnc(machine: Machine, access: 'view only' | 'with input'): Promise<VncServer> {
  // VNC uses no more than eight characters of a password.
  const password = randomBytes(6).toString('base64url')
  using directory = mkdtempDisposableSync(join(tmpdir(), 'cua-vnc-'))
  const file = join(directory.path, 'password')
  writeFileSync(file, `${password}\n`)
  const { DISPLAY, XAUTHORITY } = machine.env
  const server = new ManagedProcess(
    'x11vnc',
    [...X11VNC_ARGS, '-passwdfile', `rm:${file}`, ...(access === 'view only' ? ['-viewonly'] : [])],
    {
      env: { PATH: process.env.PATH, DISPLAY, XAUTHORITY },
    },
  )
  const port = /^PORT=(\d+)/.exec(
    (await waitOrTimeout('x11vnc to start', 30_000, server.readFirstLine())) ?? '',
  )?.[1]
  if (port)
    return {
      address: `vnc://127.0.0.1:${port}, password ${password} (${access})`,
      close: () => server.stop(),
    }
  await server.stop()
  throw new CuaError(
    `x11vnc did not start. Run without --vnc, or fix this error:\n${escapeControls(server.output.slice(-1000))}`,
  )
}
