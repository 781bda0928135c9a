import { mkdtempDisposableSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import Anthropic from '@anthropic-ai/sdk'
import { afterEach, describe, expect, onTestFinished, test, vi } from 'vitest'
import { Budget } from '../../src/anthropic/budget.ts'
import { ApiClient } from '../../src/anthropic/client.ts'
import { createWorkerTransport } from '../../src/anthropic/worker-transport.ts'
import { startStandIn } from '../../src/stand-in/index.ts'

const BODY = { model: 'claude-sonnet-5-6', max_tokens: 99, messages: [{ role: 'user', content: 'Hello' }] }
const TEXT = 'A reply of several deltas. '.repeat(10)

afterEach(() => void vi.unstubAllEnvs())

async function createFixture(turn, { ledgerName = 'ledger', budget, ...overrides } = {}) {
  const api = await startStandIn({ scripts: { '': [turn] } })
  const directory = mkdtempDisposableSync(join(tmpdir(), 'cua-ledger-'))
  onTestFinished(() => api.close().finally(() => directory.remove()))
  for (const [name, value] of Object.entries(api.env)) vi.stubEnv(name, value)
  const spends = []
  const client = new ApiClient({
    settings: { maxCost: 5, maxTotalCost: 50, requestTimeout: 60_000, ...overrides },
    budget: budget ?? new Budget(join(directory.path, ledgerName), 0),
    signals: [],
    onSpend: (spend) => spends.push(spend),
  })
  return { api, client, spends }
}

const SENDERS = {
  'the default client': ({ client }) => client.createMessage(BODY, []),
  'the client option': ({ client, api }) =>
    client.createMessage(BODY, [], new Anthropic({ baseURL: api.url, apiKey: 'dummy' })),
  "a user's agent without streaming": ({ client }) =>
    client.forwardMessage(
      createWorkerTransport({ method: 'POST', path: '/v1/messages', headers: {}, body: BODY }),
      BODY,
    ),
}

describe.for(Object.entries(SENDERS))('a request of %s', ([, sendRequest]) => {
  test('is retried after an interrupted reply, and both attempts are charged', async () => {
    const fixture = await createFixture({ text: TEXT, cut: 1 })
    const { reply } = await sendRequest(fixture)
    expect(reply.content.at(-1).text).toBe(TEXT)
    expect(fixture.spends.map(({ cost }) => cost > 0)).toEqual([true, true])
  })

  test('is not retried once a failed attempt has reached maxCost', async () => {
    const fixture = await createFixture({ text: TEXT, cut: true }, { maxCost: 1e-9 })
    await expect(sendRequest(fixture)).rejects.toThrow('maxCost')
    expect(fixture.api.requests).toHaveLength(1)
  })

  test('is sent three times while the API is overloaded, at no cost', async () => {
    const fixture = await createFixture({ error: { status: 529, headers: { 'retry-after-ms': '1' } } })
    await expect(sendRequest(fixture)).rejects.toThrow('The API answered 529')
    expect([fixture.api.requests.length, fixture.spends]).toEqual([3, []])
  })

  test('is not retried after a 401', async () => {
    const fixture = await createFixture({ error: { status: 401 } })
    await expect(sendRequest(fixture)).rejects.toThrow(/answered 401[^]*ANTHROPIC_API_KEY/)
    expect(fixture.api.requests).toHaveLength(1)
  })

  test('fails after requestTimeout without data', async () => {
    const fixture = await createFixture({ text: TEXT, stall: true }, { requestTimeout: 200 })
    await expect(sendRequest(fixture)).rejects.toThrow(/was silent for .* \(requestTimeout\)/)
  })
})

test('no request is sent if the ledger cannot be written', async () => {
  const { api, client } = await createFixture(TEXT, { ledgerName: 'missing/ledger' })
  await expect(client.createMessage(BODY, [])).rejects.toThrow(/Cannot write the cost ledger.*ENOENT/)
  expect(api.requests).toEqual([])
})

test('a disk that fills during a request causes no retry, and the request is counted', async () => {
  const addCost = () => {
    throw new Error('ENOSPC')
  }
  const { api, client, spends } = await createFixture(TEXT, { budget: { assertAvailable() {}, addCost } })
  await expect(client.createMessage(BODY, [])).rejects.toThrow('ENOSPC')
  expect([api.requests.length, spends.length]).toEqual([1, 1])
})

test.for([
  [
    { status: 401, error: { error: { type: 'authentication_error', message: 'Bad key' } } },
    'answered 401 (authentication_error: Bad key)',
  ],
  [{ name: 'CredentialsError' }, 'there are no credentials'],
  [{ message: 'No AWS region' }, 'The API client failed: No AWS region'],
])('an error of another SDK copy with %j is reported without a retry', async ([fields, expected]) => {
  const { client } = await createFixture(TEXT)
  const stream = vi.fn(() => {
    throw Object.assign(new Error('foreign'), fields)
  })
  await expect(client.createMessage(BODY, [], { messages: { stream } })).rejects.toThrow(expected)
  expect(stream).toHaveBeenCalledOnce()
})
