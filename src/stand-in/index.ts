import type { IncomingMessage, ServerResponse } from 'node:http'
import { setTimeout as sleep } from 'node:timers/promises'
import { getErrorMessage } from '../core/errors.ts'
import { createHttpServer, listenOnLoopback, readRequestBody } from '../core/loopback-server.ts'
import { MessagesApi } from './api.ts'
import { getBetas, sendReply, sendJson } from './http.ts'
import { HttpError } from './http-error.ts'
import { generateId } from './reply.ts'
import { parseRequest, type MessagesRequest } from './request.ts'
import type { Scripts } from './script.ts'

export { getBlocks, type Block, type MessagesRequest } from './request.ts'
export type { ScriptedCall, ScriptedError, ScriptedReply, Scripts, Turn } from './script.ts'

export interface StandInOptions {
  /** What to answer. Without scripts, every reply is "Done." */
  scripts?: Scripts
  /** How long to wait before each reply, in ms. */
  thinkMs?: number
}

export interface StandIn extends AsyncDisposable {
  readonly url: string
  /** Points the SDK at the stand-in, with a dummy key. */
  readonly env: { ANTHROPIC_BASE_URL: string; ANTHROPIC_API_KEY: string }
  /** The body of each well-formed request for a message, in order, refused ones included. */
  readonly requests: MessagesRequest[]
  /** The message of each error that was answered with an HTTP status. */
  readonly refusals: string[]
  close(): Promise<void>
}

/**
 * Starts a scripted Messages API on loopback, which refuses what the real one is documented to refuse.
 *
 * @example
 * await using api = await startStandIn({
 *   scripts: { 'Save the note': [[{ action: 'key', text: 'ctrl+s' }, { action: 'screenshot' }], 'Saved.'] },
 * })
 */
export async function startStandIn({
  scripts = { '': [] },
  thinkMs = 0,
}: StandInOptions = {}): Promise<StandIn> {
  const api = new MessagesApi(scripts)
  const requests: MessagesRequest[] = []
  const refusals: string[] = []

  async function handleRequest(incoming: IncomingMessage, response: ServerResponse): Promise<void> {
    const disconnectController = new AbortController()
    response.on('close', () => disconnectController.abort())
    const body = await readRequestBody(incoming)
    if (!body) throw new HttpError(413, 'A request may take at most 128 MB.')
    const route = `${incoming.method} ${incoming.url?.split('?')[0]}`
    if (!/^POST \/v1\/messages(\/count_tokens)?$/.test(route))
      throw new HttpError(404, `Not served: ${route}`)
    const betas = getBetas(incoming)
    const request = parseRequest(new TextDecoder().decode(body))
    if (route.endsWith('tokens'))
      return sendJson(response, { input_tokens: await api.countTokens(request, betas) })
    requests.push(request)
    const apiResponse = await api.createMessage(request, betas)
    await sleep(apiResponse.thinkMs ?? thinkMs, undefined, { signal: disconnectController.signal })
    sendReply(response, apiResponse, request.stream === true)
  }

  const server = createHttpServer((incoming, response) => {
    const id = generateId('req')
    response.setHeader('request-id', id)
    handleRequest(incoming, response).catch((error: unknown) => {
      if (response.destroyed) return
      const apiError =
        error instanceof HttpError
          ? error
          : new HttpError(500, `The stand-in or its script threw: ${getErrorMessage(error)}`, {
              'x-should-retry': 'false',
            })
      refusals.push(apiError.message)
      sendJson(response, { ...apiError.body, request_id: id }, apiError.status, apiError.headers)
    })
  })
  const url = await listenOnLoopback(server)

  function close(): Promise<void> {
    return new Promise((resolve) => server.close(() => resolve()).closeAllConnections())
  }
  const env = { ANTHROPIC_BASE_URL: url, ANTHROPIC_API_KEY: 'stand-in-dummy-key' }
  return { url, env, requests, refusals, close, [Symbol.asyncDispose]: close }
}
