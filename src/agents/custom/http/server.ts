import type { IncomingMessage, ServerResponse } from 'node:http'
import { getErrorMessage } from '../../../core/errors.ts'
import {
  createHttpServer,
  listenOnLoopback,
  MAX_BODY_BYTES,
  readRequestBody,
} from '../../../core/loopback-server.ts'
import { createErrorResponse } from './responses.ts'

export interface ServerRequest {
  method: string
  /** The path and the query. */
  target: string
  headers: Headers
  body: Buffer<ArrayBuffer>
  signal: AbortSignal
}

type RequestHandler = (request: ServerRequest) => Promise<Response>

/** Listens on an ephemeral port of the loopback interface. */
export async function startServer(handler: RequestHandler): Promise<{ origin: string; close(): void }> {
  const server = createHttpServer((incoming, outgoing) => {
    handleRequest(incoming, outgoing, handler).catch(() => outgoing.destroy())
  })
  return {
    origin: await listenOnLoopback(server),
    close: () => server.close().closeAllConnections(),
  }
}

async function handleRequest(
  incoming: IncomingMessage,
  outgoing: ServerResponse,
  handler: RequestHandler,
): Promise<void> {
  const { method = 'GET', url: target = '/', headersDistinct } = incoming
  const disconnectController = new AbortController()
  outgoing.on('close', () => disconnectController.abort())
  const body = await readRequestBody(incoming)
  const headers = new Headers(
    Object.entries(headersDistinct).map(([name, values = []]) => [name, values.join(', ')]),
  )
  const response = body
    ? await handler({ method, target, headers, body, signal: disconnectController.signal }).catch(
        (error: unknown) => createErrorResponse(getErrorMessage(error)),
      )
    : createErrorResponse(`A request may take at most ${MAX_BODY_BYTES / 2 ** 20} MiB.`, 413)
  const bytes = Buffer.from(await response.arrayBuffer())
  outgoing
    .writeHead(response.status, { ...Object.fromEntries(response.headers), 'content-length': bytes.length })
    .end(bytes)
}
