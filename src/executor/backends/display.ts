import { existsSync, readFileSync } from 'node:fs'
import { homedir, hostname } from 'node:os'
import path from 'node:path'
import type { Machine, MachineOptions } from '../../core/machine.ts'
import { Connection } from '../drivers/x11/connection.ts'
import { acquireDisplayLock } from './display-lock.ts'
import { openXMachine, requireServices } from './x-machine.ts'

/** Opens an existing X display, as in a VM or a container. Apps still get a private home and pinned fonts. */
export function openDisplay(name: string, options: MachineOptions): Promise<Machine> {
  requireServices(['dbus-daemon'])
  return openXMachine('display', options, async (context) => {
    const { workspace } = context
    // Two tests at once would share one pointer and one keyboard.
    context.onClose(await acquireDisplayLock(name, options.signal))
    const authority = process.env.XAUTHORITY || path.join(homedir(), '.Xauthority')
    const entries = existsSync(authority) ? readFileSync(authority) : Buffer.alloc(0)
    workspace.writeFile('run/Xauthority', filterAuthorityEntries(entries, /:(\d+)/.exec(name)?.[1] ?? ''))
    return { name, connection: await Connection.open(name) }
  })
}

const FAMILY_LOCAL = 256

/**
 * The entries of an Xauthority file for one display number, so that apps cannot access other displays. Entries for
 * this host become wildcards, since confined apps have another host name.
 */
function filterAuthorityEntries(file: Buffer, display: string): Buffer {
  const entries: Buffer[] = []
  for (let offset = 0; offset + 10 <= file.length;) {
    const start = offset
    offset += 2
    const [address, number] = Array.from({ length: 4 }, () => {
      const length = offset + 2 <= file.length ? file.readUInt16BE(offset) : 0
      offset += 2 + length
      return file.toString('latin1', offset - length, offset)
    })
    if (number && number !== display) continue
    const entry = Buffer.from(file.subarray(start, offset))
    if (entry.readUInt16BE(0) === FAMILY_LOCAL && address === hostname()) entry.writeUInt16BE(0xffff, 0)
    entries.push(entry)
  }
  return Buffer.concat(entries)
}
