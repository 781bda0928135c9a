import type { default as Anthropic, Middleware } from '@anthropic-ai/sdk'
import { ApiError } from '../../../anthropic/errors.ts'
import { pipeResponse, type Transport } from '../../../anthropic/transport.ts'
import { CuaError } from '../../../core/errors.ts'
import { setCallSiteStack } from '../../../session/failure.ts'
import { getCustomAgent, type CustomAgentSession } from '../custom-agent.ts'
import { createUpstreamTransport, DUMMY_KEY, mayCallApi } from './api.ts'
import { createHandlers, type Handler } from './handlers.ts'
import { startProxy, type CassetteProxy } from './proxy.ts'
import { Recorder, type IncomingRequest } from './recorder.ts'
import { installDummyApiKey } from './bypass-guard.ts'

type SdkRequest = Parameters<Middleware>[0]

/** The test's cassette, for your own agent. Requests are recorded and replayed whichever way they come in. */
export interface CassetteFixture {
  /** A ready SDK client. A recording takes its credentials as `agent.run` does. */
  readonly client: Anthropic
  /**
   * For an SDK client of your own.
   *
   * @example new Anthropic({ middleware: [cassette.middleware] })
   */
  readonly middleware: Middleware
  /**
   * For a child process in any language, or a client that only takes a base URL.
   *
   * @example spawn('python3', ['agent.py'], { env: { ...desktop.env, ...(await cassette.proxy()).env } })
   */
  proxy(): Promise<CassetteProxy>
  /**
   * For your msw server.
   *
   * @example server.use(...cassette.handlers)
   */
  readonly handlers: Handler[]
}

export async function createCassette(session: CustomAgentSession): Promise<CassetteFixture> {
  const sdk = await import('@anthropic-ai/sdk')
  const agent = getCustomAgent(session)
  const recorder = new Recorder(agent)
  if (!mayCallApi(session.context.mode)) installDummyApiKey(agent)

  async function handleRequest(
    request: SdkRequest,
    createTransport: IncomingRequest['createTransport'],
  ): Promise<Response> {
    const callSite = new Error('call site')
    const { method = 'GET', url, headers, body, signal } = request
    try {
      return await recorder.handleRequest({
        method: method.toUpperCase(),
        path: new URL(url).pathname,
        headers,
        signal,
        text: () => (typeof body === 'string' ? body : new Response(body).text()),
        createTransport,
      })
    } catch (error) {
      if (error instanceof CuaError) setCallSiteStack(error, callSite)
      if (!(error instanceof ApiError) || error.failure.kind !== 'connection') throw error
      // The agent receives the error that its own client would have raised.
      const { cause } = error.failure.error
      throw cause instanceof Error ? cause : new sdk.APIConnectionError({ message: error.message })
    }
  }
  const middleware: Middleware = (request, next) =>
    handleRequest(request, (text): Transport => async (sink) => {
      await pipeResponse(await next({ ...request, body: text ?? request.body, signal: sink.signal }), sink)
    })
  // This never calls `next`, so the client's base URL and key are unused.
  const upstreamMiddleware: Middleware = (request) =>
    handleRequest(request, async (text) => {
      const { method = 'GET', url, headers } = request
      const { pathname, search } = new URL(url)
      if (text !== undefined || request.body == null)
        return createUpstreamTransport(session, { method, path: pathname + search, headers, body: text })
      // Encoding a form chooses its boundary, which is a part of the content type.
      const encoded = new Response(request.body, { headers })
      const body = new Uint8Array(await encoded.arrayBuffer())
      return createUpstreamTransport(session, {
        method,
        path: pathname + search,
        headers: encoded.headers,
        body,
      })
    })

  let client: Anthropic | undefined
  let proxy: Promise<CassetteProxy> | undefined
  let handlers: Handler[] | undefined
  return {
    middleware,
    get client() {
      return (client ??= new sdk.default({
        apiKey: DUMMY_KEY,
        authToken: null,
        baseURL: 'http://127.0.0.1',
        // The SDK detects a DOM test environment as a browser. The dummy key is safe to expose.
        dangerouslyAllowBrowser: true,
        middleware: [upstreamMiddleware],
      }))
    },
    proxy: () => (proxy ??= startProxy(session, recorder)),
    get handlers() {
      return (handlers ??= createHandlers(agent, recorder))
    },
  }
}
