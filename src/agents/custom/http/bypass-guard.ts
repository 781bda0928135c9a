import { CuaError } from '../../../core/errors.ts'
import type { CustomAgent } from '../custom-agent.ts'
import { DUMMY_KEY } from './api.ts'
import { interceptFetch } from './fetch-interceptor.ts'
import { PROXY_PREFIX } from './proxy.ts'
import { upstreamScope, RECORDED_PATH } from './recorder.ts'
import { createErrorResponse } from './responses.ts'
import { startServer } from './server.ts'

// Prevents an agent's requests from bypassing the recorder.

/** The query parameter that holds the original URL of a diverted request. */
const ORIGINAL_URL_PARAMETER = 'vitest-cua-meant-for'

const MSW_BYPASSED_MESSAGE =
  'A request for the API went past msw, and was stopped. An SDK client keeps the `fetch` that it was built with.\n' +
  'Build the client after server.listen(), or give it  fetch: (...args) => globalThis.fetch(...args)'

/** Whether a request targets the Claude API and is neither an upstream request nor addressed to the proxy. */
export function isApiRequest({ pathname, origin }: URL, hasVersionHeader: boolean): boolean {
  if (upstreamScope.getStore() || pathname.startsWith(PROXY_PREFIX)) return false
  return hasVersionHeader || RECORDED_PATH.test(pathname) || origin === 'https://api.anthropic.com'
}

export const getOriginalUrl = (url: string): string =>
  new URL(url).searchParams.get(ORIGINAL_URL_PARAMETER) ?? url

/** Reference-counts a worker-wide patch: `install` runs for the first agent, and its result after the last one ends. */
function createSharedPatch(install: (agents: Set<CustomAgent>) => () => void): (agent: CustomAgent) => void {
  const agents = new Set<CustomAgent>()
  let uninstall: () => void
  return (agent) => {
    const { signal } = agent.session
    if (signal.aborted) return
    if (agents.size === 0) uninstall = install(agents)
    agents.add(agent)
    signal.addEventListener('abort', () => agents.delete(agent) && agents.size === 0 && uninstall())
  }
}

/** Without a key, a user's client would search for credentials on disk, or throw before its middleware runs. */
export const installDummyApiKey = createSharedPatch(() => {
  const { ANTHROPIC_API_KEY: originalKey } = process.env
  process.env.ANTHROPIC_API_KEY ||= DUMMY_KEY
  return () => {
    if (originalKey === undefined) delete process.env.ANTHROPIC_API_KEY
    else if (originalKey === '') process.env.ANTHROPIC_API_KEY = originalKey
  }
})

/**
 * msw cannot intercept a `fetch` reference or a connection created before `listen()`. Every API request is therefore
 * diverted to a loopback fallback server: msw handles those that it intercepts, and any other fails the test.
 */
export const divertFetch = createSharedPatch((agents) => {
  const fallbackServer = startServer(async () => {
    await Promise.all([...agents].map((agent) => agent.fail(new CuaError(MSW_BYPASSED_MESSAGE))))
    const response = createErrorResponse(MSW_BYPASSED_MESSAGE)
    response.headers.set('connection', 'close')
    return response
  })
  const restoreFetch = interceptFetch((url, headers) => {
    const hasVersionHeader = /"anthropic-version"/i.test(JSON.stringify(headers))
    if (url.searchParams.has(ORIGINAL_URL_PARAMETER) || !isApiRequest(url, hasVersionHeader)) return undefined
    const path = `${url.pathname}?${ORIGINAL_URL_PARAMETER}=${encodeURIComponent(url.href)}`
    return fallbackServer.then(({ origin }) => ({ origin, path }))
  })
  return () => {
    restoreFetch()
    void fallbackServer.then((server) => server.close())
  }
})
