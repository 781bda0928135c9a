import { existsSync, readFileSync } from 'node:fs'
import { createRequire } from 'node:module'
import { createConnection, type Socket } from 'node:net'

export const SOCKET_DIRECTORY = '/tmp/.X11-unix'

export const getSocketPath = (displayNumber: string): string => `${SOCKET_DIRECTORY}/X${displayNumber}`

/** Whether a server in this network namespace has bound the abstract socket of display `displayNumber`. */
export function hasAbstractSocket(displayNumber: string): boolean {
  const table = '/proc/net/unix'
  return existsSync(table) && readFileSync(table, 'latin1').includes(` @${getSocketPath(displayNumber)}\n`)
}

/** Connects to the abstract socket of display `displayNumber`, with descriptor passing for MIT-SHM if Node allows it. */
export function connectAbstractSocket(displayNumber: string): Socket {
  const address = `\0${getSocketPath(displayNumber)}`
  const transport: { connect(address: string): Socket | null } = createRequire(import.meta.url)(
    'x11/lib/fdpass',
  )
  return transport.connect(address) ?? createConnection(address)
}
