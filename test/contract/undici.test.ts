import { expect, onTestFinished, test } from 'vitest'
import { interceptFetch } from '../../src/agents/custom/http/fetch-interceptor.ts'
import { startServer } from '../../src/agents/custom/http/server.ts'

async function startEchoServer(name: string): Promise<string> {
  const server = await startServer(
    async ({ target, body }) => new Response(`${name} ${target} ${body.toString()}`),
  )
  onTestFinished(() => server.close())
  return server.origin
}

test("undici's global dispatcher reroutes an earlier fetch reference over an open connection, until restored", async () => {
  const [original, fallback] = await Promise.all([startEchoServer('original'), startEchoServer('fallback')])
  const savedFetch = globalThis.fetch
  const postTo = async (path: string) => {
    const init = { method: 'POST', headers: { 'anthropic-version': '1' }, body: 'data' }
    return (await savedFetch(original + path, init)).text()
  }
  expect(await postTo('/a')).toBe('original /a data')

  const headersByUrl = new Map<string, string>()
  const restoreFetch = interceptFetch((url, headers) => {
    headersByUrl.set(url.href, JSON.stringify(headers))
    return url.pathname === '/a' ? Promise.resolve({ origin: fallback, path: '/diverted' }) : undefined
  })
  onTestFinished(restoreFetch)
  expect(await postTo('/a?b=1')).toBe('fallback /diverted data')
  expect(headersByUrl.get(`${original}/a?b=1`)).toContain('"anthropic-version"')
  expect(await postTo('/other')).toBe('original /other data')

  restoreFetch()
  expect(await postTo('/a')).toBe('original /a data')
})
