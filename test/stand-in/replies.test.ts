import Anthropic from '@anthropic-ai/sdk'
import * as fc from 'fast-check'
import { describe, expect, onTestFinished, test } from 'vitest'
import { startStandIn, type Scripts, type Turn } from '../../src/stand-in/index.ts'
import { postMessage, createTextBlock, createUserMessage, describeResponse } from './requests.ts'

async function createClient(scripts: Scripts, maxRetries = 0) {
  const api = await startStandIn({ scripts })
  onTestFinished(() => api.close())
  return { api, client: new Anthropic({ baseURL: api.url, apiKey: 'dummy', maxRetries }) }
}

const createClientWithTurn = (turn: Turn, maxRetries?: number) => createClient(() => turn, maxRetries)

const REQUEST = {
  model: 'claude-sonnet-5-6',
  max_tokens: 1000,
  tools: [{ type: 'computer_toolset_20260801' }],
  messages: [{ role: 'user', content: 'Save the note' }],
} satisfies Anthropic.MessageCreateParams

test('the stand-in selects the script by the longest key, and the turn by the reply count', async () => {
  const { api, client } = await createClient({
    Save: ['short'],
    'Save the': ['first', (request) => request.model],
  })
  const messages: Anthropic.MessageParam[] = [...REQUEST.messages]
  const replies: Anthropic.Message[] = []
  while (replies.length < 3) {
    const reply = await client.messages.create({ ...REQUEST, messages })
    replies.push(reply)
    messages.push({ role: 'assistant', content: reply.content }, { role: 'user', content: 'Go on' })
  }
  expect(replies.map(({ content }) => content.at(-1))).toEqual(
    ['first', REQUEST.model, 'Done.'].map((content) => createTextBlock(content)),
  )
  expect(new Set(replies.map(({ id }) => id)).size).toBe(3)
  expect(replies[0]).toMatchObject({ model: 'stand-in', stop_reason: 'end_turn' })
  expect(api.requests.map((request) => request.messages.length)).toEqual([1, 3, 5])
  expect(await describeResponse(postMessage(api))).toMatch(/^400 .* no script for "Go"/)
})

test('the stand-in sends a batch in the tool version that the request declares', async () => {
  const click = { action: 'left_click', coordinate: [1, 2] }
  const { client } = await createClientWithTurn([click, { tool: 'editor', input: { command: 'view' } }])
  const editor = { type: 'text_editor_20250728', name: 'str_replace_based_edit_tool' } as const
  const toolsetReply = await client.messages.create({ ...REQUEST, tools: [...REQUEST.tools, editor] })
  expect(toolsetReply.stop_reason).toBe('tool_use')
  expect(toolsetReply.content).toMatchObject([
    { type: 'thinking', thinking: '' },
    { name: 'left_click', toolset_name: 'computer', input: { coordinate: [1, 2] } },
    { name: editor.name, input: { command: 'view' } },
  ])
  const legacyReply = await client.beta.messages.create({
    ...REQUEST,
    model: 'claude-sonnet-4-6',
    betas: ['computer-use-2025-11-24'],
    tools: [{ type: 'computer_20251124', name: 'computer', display_width_px: 8, display_height_px: 8 }],
  })
  expect(legacyReply.content[0]).toMatchObject({ name: 'computer', input: click })
  expect(legacyReply.content[0]).not.toHaveProperty('toolset_name')
})

test('the SDK reassembles any streamed text and tool input', async () => {
  let content = ''
  const { client } = await createClient(() => ({
    thinking: content,
    text: content,
    calls: [
      { action: 'type', text: content },
      { action: 'screenshot' },
      { tool: 'bash', input: { command: content } },
    ],
  }))
  const roundTrip = fc.asyncProperty(
    fc.string({ unit: 'binary', minLength: 1, maxLength: 60 }),
    async (generatedText) => {
      content = generatedText
      const stream = client.messages.stream({
        ...REQUEST,
        thinking: { type: 'adaptive', display: 'summarized' },
      })
      expect((await stream.finalMessage()).content).toMatchObject([
        { thinking: content },
        { text: content },
        { input: { text: content } },
        { input: {} },
        { input: { command: content } },
      ])
    },
  )
  await fc.assert(roundTrip, { seed: 1, numRuns: 30 })
})

test('a stream has pings, empty JSON deltas and padding, like the real API', async () => {
  const { api } = await createClientWithTurn([{ action: 'screenshot' }])
  const stream = await (await postMessage(api, { stream: true })).text()
  expect(stream).toContain('event: ping\n')
  expect(stream).toContain('"partial_json":""')
  expect(stream).toMatch(/ {2,}\}\n/)
})

test('usage reports cache reads up to an earlier breakpoint, and agrees with countTokens', async () => {
  const { client } = await createClientWithTurn('Done.')
  const cached = { ...REQUEST, cache_control: { type: 'ephemeral' } } as const
  const { input_tokens: inputTokenCount } = await client.messages.countTokens({ ...REQUEST })
  const first = await client.messages.create(cached)
  const messages = [...REQUEST.messages, { role: 'user', content: 'And close it' } as const]
  const second = await client.messages.create({ ...cached, messages })
  const uncached = await client.messages.create(REQUEST)
  expect(inputTokenCount).toBeGreaterThan(4500)
  expect(first.usage).toMatchObject({
    cache_creation_input_tokens: inputTokenCount,
    cache_read_input_tokens: 0,
  })
  expect(second.usage.cache_read_input_tokens).toBe(inputTokenCount)
  expect(uncached.usage).toMatchObject({ cache_creation_input_tokens: 0, cache_read_input_tokens: 0 })
})

test('a paused turn may be sent back as the last message', async () => {
  const { client } = await createClient({ '': [{ text: 'Wait', stop_reason: 'pause_turn' }] })
  const { content } = await client.messages.create(REQUEST)
  const next = await client.messages.create({
    ...REQUEST,
    messages: [...REQUEST.messages, { role: 'assistant', content }],
  })
  expect(next.stop_reason).toBe('end_turn')
})

test("the stand-in continues the tool runner's threads", async () => {
  const { api, client } = await createClient({ Save: [[{ tool: 'save' }], 'Saved.'] })
  const save = { name: 'save', input_schema: { type: 'object' } as const, run: () => 'ok', parse: () => ({}) }
  const last = await client.beta.messages.toolRunner({ ...REQUEST, tools: [save] })
  expect(last.content.at(-1)).toMatchObject(createTextBlock('Saved.'))
  expect(api.requests[1]).toMatchObject({ thread: { type: 'continue' }, messages: [{ role: 'user' }] })
})

describe('injected faults', () => {
  test('an error stops after `times` requests', async () => {
    const { api, client } = await createClientWithTurn(
      { error: { status: 529, times: 2, headers: { 'retry-after-ms': '1' } }, text: 'At last' },
      2,
    )
    expect((await client.messages.create(REQUEST)).content.at(-1)).toEqual(createTextBlock('At last'))
    expect(api.requests).toHaveLength(3)
    expect(api.refusals).toHaveLength(2)
  })

  test('an error can come inside a stream', async () => {
    const { client } = await createClientWithTurn({ text: 'Half', error: { status: 529, midStream: true } })
    await expect(client.messages.stream(REQUEST).finalMessage()).rejects.toThrow(/overloaded_error/)
  })

  test.for([true, false])('a reply with `cut: 1` is truncated once (stream: %s)', async (stream) => {
    const { api } = await createClientWithTurn({ text: 'Whole', cut: 1 })
    await expect((await postMessage(api, { stream })).text()).rejects.toThrow('terminated')
    expect(await (await postMessage(api, { stream })).text()).toContain('end_turn')
  })

  test('a stall lasts until the stand-in closes', async () => {
    const { api } = await createClientWithTurn({ text: 'Whole', stall: true })
    const body = (await postMessage(api, { stream: true })).text()
    await Promise.all([expect(body).rejects.toThrow('terminated'), api.close()])
  })

  test('a script that throws is reported', async () => {
    const { api } = await createClientWithTurn(() => Promise.reject(new Error('script error')))
    expect(
      await describeResponse(postMessage(api, { messages: [createUserMessage(createTextBlock('Any'))] })),
    ).toMatch(/^500 api_error .* script error/)
  })
})
