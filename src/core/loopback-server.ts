import { once } from 'node:events'
import { createServer, type RequestListener, type Server } from 'node:http'

/** The Messages API's limit on a request body. */
export const MAX_BODY_BYTES = 128 * 2 ** 20
/** An agent may be idle between two requests, and not every client retries on a closed connection. */
const KEEP_ALIVE_TIMEOUT_MS = 600_000

export function createHttpServer(listener: RequestListener): Server {
  return createServer({ keepAliveTimeout: KEEP_ALIVE_TIMEOUT_MS }, listener)
}

/** Listens on a free port of the loopback interface, and resolves to the origin. */
export async function listenOnLoopback(server: Server): Promise<string> {
  await once(server.listen(0, '127.0.0.1'), 'listening')
  const address = server.address()
  return `http://127.0.0.1:${typeof address === 'object' ? address?.port : address}`
}

/** Resolves to `undefined` for a body above `MAX_BODY_BYTES`, which is still drained so that it can be answered. */
export async function readRequestBody(
  request: AsyncIterable<Buffer>,
): Promise<Buffer<ArrayBuffer> | undefined> {
  const chunks: Buffer[] = []
  let byteCount = 0
  for await (const chunk of request) if ((byteCount += chunk.length) <= MAX_BODY_BYTES) chunks.push(chunk)
  return byteCount > MAX_BODY_BYTES ? undefined : Buffer.concat(chunks)
}
