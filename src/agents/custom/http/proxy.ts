import { randomUUID } from 'node:crypto'
import { DUMMY_KEY, createUpstreamTransport, type UpstreamSession } from './api.ts'
import { handleHttpRequest, type Recorder } from './recorder.ts'
import { createErrorResponse } from './responses.ts'
import { startServer } from './server.ts'

export const PROXY_PREFIX = '/cassette-'

/** The test's cassette as a server on the loopback interface. It closes with the test. */
export interface CassetteProxy {
  /** The base URL for an SDK. */
  url: string
  /** Points a child process at `url`, with a dummy key. A recording adds the real one on the way out. */
  env: { ANTHROPIC_BASE_URL: string; ANTHROPIC_API_KEY: string; NO_PROXY: string; no_proxy: string }
}

export async function startProxy(session: UpstreamSession, recorder: Recorder): Promise<CassetteProxy> {
  // Any local process can connect to the port and recording is billed, so the URL contains a random token.
  const prefix = `${PROXY_PREFIX}${randomUUID()}`
  const server = await startServer(async ({ method, target, headers, body, signal }) => {
    if (!target.startsWith(`${prefix}/`))
      return createErrorResponse(
        'Unknown request path. Use the complete url returned by cassette.proxy() as the base URL.',
        404,
      )
    // Some clients assume that the base URL ends in /v1.
    const upstreamPath = target.slice(prefix.length).replace(/^(\/v1)?\//, '/v1/')
    return handleHttpRequest(recorder, {
      method,
      path: upstreamPath.split('?')[0]!,
      headers,
      signal,
      text: () => new TextDecoder().decode(body),
      createTransport(text) {
        if (text) headers.set('content-type', 'application/json')
        return createUpstreamTransport(session, {
          method,
          path: upstreamPath,
          headers,
          body: text ?? (body.length > 0 ? body : undefined),
        })
      },
    })
  })
  if (session.signal.aborted) server.close()
  session.signal.addEventListener('abort', () => server.close())
  const url = `${server.origin}${prefix}`
  const noProxyHosts = [process.env.no_proxy ?? process.env.NO_PROXY, '127.0.0.1'].filter(Boolean).join(',')
  return {
    url,
    env: {
      ANTHROPIC_BASE_URL: url,
      ANTHROPIC_API_KEY: DUMMY_KEY,
      NO_PROXY: noProxyHosts,
      no_proxy: noProxyHosts,
    },
  }
}
