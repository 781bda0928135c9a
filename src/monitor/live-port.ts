import { once } from 'node:events'
import type { Server } from 'node:http'
import { CuaError, getErrorMessage } from '../core/errors.ts'
import { listenOnLoopback } from '../core/loopback-server.ts'
import { quoteText } from '../core/text.ts'
import { isInContainer } from '../executor/process/confinement-remedy.ts'

/**
 * Parses `CUA_LIVE_PORT`. Docker forwards a published port to the container's external interface, so the host is
 * the wildcard address only in the container.
 */
export function getFixedLiveAddress(): { host: string; port: number } | undefined {
  const { CUA_LIVE_PORT: value } = process.env
  if (!value) return undefined
  if (!/^[1-9]\d*$/.test(value) || Number(value) > 65_535)
    throw new CuaError(`CUA_LIVE_PORT is ${quoteText(value)}. Set it to a port from 1 to 65535, or unset it.`)
  return { host: isInContainer() ? '0.0.0.0' : '127.0.0.1', port: Number(value) }
}

/** Listens on `CUA_LIVE_PORT`, or else on a free loopback port. Resolves to the origin for a browser. */
export async function listenOnLivePort(server: Server): Promise<string> {
  const address = getFixedLiveAddress()
  if (!address) return listenOnLoopback(server)
  await once(server.listen(address), 'listening').catch((error: unknown) => {
    throw new CuaError(
      `Can't serve the live page on port ${address.port} (${getErrorMessage(error)}). Set CUA_LIVE_PORT to a free port.`,
    )
  })
  return `http://127.0.0.1:${address.port}`
}
