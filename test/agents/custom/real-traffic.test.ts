import { existsSync, readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { parse } from 'yaml'
import { startServer } from '../../../src/agents/custom/http/server.ts'
import { copyFixtureProject, REPOSITORY } from '../../support/project.ts'

const TRAFFIC_DIRECTORY = process.env.REAL_TRAFFIC_DIRECTORY ?? join(REPOSITORY, '../shared/real-traffic')

/** Returns the captured replies by file, each with its captured request or else a synthetic one. */
function readConversations() {
  const readFiles = (directory, pattern) =>
    readdirSync(join(TRAFFIC_DIRECTORY, directory))
      .filter((name) => pattern.test(name))
      .map((name) => [name, readFileSync(join(TRAFFIC_DIRECTORY, directory, name), 'utf8')])
  const createSyntheticRequest = (name, stream) => ({
    model: 'm',
    max_tokens: 9,
    stream,
    messages: [{ role: 'user', content: name }],
  })
  const formatEventStream = (lines) =>
    lines
      .split('\n')
      .map((line) => `event: ${JSON.parse(line).type}\ndata: ${line}\n\n`)
      .join('')
  return Object.fromEntries([
    ...readFiles('fantasy', /\.yaml$/).map(([name, text]) => [
      name,
      parse(text).interactions.map(({ request, response }) => ({
        request: JSON.parse(request.body),
        reply: response.body,
      })),
    ]),
    ...readFiles('vercel-ai', /\.json$/).map(([name, reply]) => [
      name,
      [{ request: createSyntheticRequest(name), reply }],
    ]),
    ...readFiles('vercel-ai', /\.txt$/).map(([name, lines]) => [
      name,
      [{ request: createSyntheticRequest(name, true), reply: formatEventStream(lines.trim()) }],
    ]),
  ])
}

test('real API replies are recorded and replayed unchanged, plain or streamed', async ({
  onTestFinished,
  skip,
}) => {
  const skipReason = `REAL_TRAFFIC_DIRECTORY (${TRAFFIC_DIRECTORY}) does not exist, so real API replies are not tested.`
  if (!existsSync(TRAFFIC_DIRECTORY)) {
    console.warn(skipReason)
    skip(skipReason)
  }
  const traffic = readConversations()
  const pendingExchanges = Object.values(traffic).flat()
  const api = await startServer(async () => {
    const { request, reply } = pendingExchanges.shift()
    return new Response(reply, {
      headers: { 'content-type': request.stream ? 'text/event-stream' : 'application/json' },
    })
  })
  onTestFinished(() => api.close())
  const project = copyFixtureProject('real-traffic', { 'traffic.json': JSON.stringify(traffic) })

  // A recording is replayed once before it is stored.
  const recorded = await project.run(['--record'], {
    env: { ANTHROPIC_BASE_URL: api.origin, ANTHROPIC_API_KEY: 'dummy' },
  })
  expect(recorded.code, recorded.output).toBe(0)
  expect(Object.keys(recorded.tests)).toHaveLength(8)
  expect(pendingExchanges).toEqual([])
  const swapped = await project.run([], { env: { SWAP_STREAMING: '1' } })
  expect(swapped.code, swapped.output).toBe(0)
})
