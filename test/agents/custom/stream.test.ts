import Anthropic from '@anthropic-ai/sdk'
import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { toStreamEvents, formatEvent } from '../../../src/core/stream.ts'
import { toResponse } from '../../../src/agents/custom/http/responses.ts'
import { assembleMessage, IncompleteStreamError, parseEvents } from '../../../src/anthropic/event-stream.ts'
import { runAttempt } from '../../../src/anthropic/attempt.ts'
import { decodeAttempt } from '../../../src/anthropic/reply.ts'
import { pipeResponse } from '../../../src/anthropic/transport.ts'

const PROPERTY_OPTIONS = { seed: 7, numRuns: 150 }
const SSE_HEADERS = { 'content-type': 'text/event-stream' }
const toPlainJson = (value) => JSON.parse(JSON.stringify(value))

const arbitraryText = fc.oneof(
  fc.string({ unit: 'binary' }),
  fc.constantFrom('\n\ndata: {}\n\n', '\r', '\u2028', ''),
)
const input = fc.dictionary(
  fc.stringMatching(/^[a-z]{1,5}$/),
  fc.oneof(arbitraryText, fc.integer(), fc.array(fc.nat())),
)
const block = fc.oneof(
  fc.record({ type: fc.constant('text'), text: arbitraryText }),
  fc.record({ type: fc.constant('text'), text: arbitraryText, citations: fc.array(input, { minLength: 1 }) }),
  fc.record({ type: fc.constant('thinking'), thinking: arbitraryText, signature: fc.base64String() }),
  fc.record({ type: fc.constant('redacted_thinking'), data: fc.base64String() }),
  fc.record({ type: fc.constant('compaction'), content: arbitraryText }),
  fc.record({
    type: fc.constantFrom('tool_use', 'server_tool_use'),
    id: fc.uuid(),
    name: arbitraryText,
    input,
  }),
)
const message = fc
  .record({
    id: fc.uuid(),
    role: fc.constant('assistant'),
    content: fc.array(block, { maxLength: 5 }),
    stop_reason: fc.constantFrom('end_turn', 'tool_use', 'max_tokens'),
    stop_sequence: fc.option(arbitraryText),
    usage: fc.record({ input_tokens: fc.nat(), output_tokens: fc.nat() }),
  })
  .map(toPlainJson)

/** A message's stream, with deltas of any size, padding, pings, comments and any line ending. */
const stream = fc
  .tuple(message, fc.integer({ min: 1, max: 9 }), fc.constantFrom('\n', '\r\n', '\r'))
  .map(([reply, size, end]) => {
    const events = toStreamEvents(reply, (text) => text.match(new RegExp(`.{1,${size}}`, 'gsu')) ?? [])
    const ignoredEvents = `: a comment\n\n${formatEvent({ type: 'ping' })}`
    const text = events
      .map((event, index) => (index % size ? '' : ignoredEvents) + formatEvent(event, size))
      .join('')
    return { reply, text: text.replaceAll('\n', end) }
  })

test('a stream assembles to its message, for any chunk size', async () => {
  await fc.assert(
    fc.asyncProperty(stream, fc.integer({ min: 1, max: 200 }), async ({ reply, text }, size) => {
      const bytes = Buffer.from(text)
      const chunks = Array.from({ length: Math.ceil(bytes.length / size) }, (_, index) =>
        bytes.subarray(index * size, (index + 1) * size),
      )
      const response = new Response(ReadableStream.from(chunks), { headers: SSE_HEADERS })
      const result = await runAttempt((sink) => pipeResponse(response, sink), 60_000, [])
      expect(decodeAttempt(result)).toEqual({ reply })
    }),
    PROPERTY_OPTIONS,
  )
})

test('the SDK parses the stream generated from a message as that message', async () => {
  await fc.assert(
    fc.asyncProperty(message, async (reply) => {
      const middleware = [async () => toResponse({ reply }, true)]
      const client = new Anthropic({ baseURL: 'http://127.0.0.1', apiKey: 'dummy', middleware })
      const received = await client.beta.messages
        .stream({ model: 'm', max_tokens: 1, messages: [] })
        .finalMessage()
      expect(toPlainJson(received)).toMatchObject(reply)
    }),
    PROPERTY_OPTIONS,
  )
})

test('a stream that is truncated at any position throws IncompleteStreamError', async () => {
  await fc.assert(
    fc.property(stream, fc.nat(), ({ text }, position) => {
      const truncated = text.slice(0, position % (text.trimEnd().length + 1))
      expect(() => assembleMessage(parseEvents(truncated))).toThrow(IncompleteStreamError)
    }),
    PROPERTY_OPTIONS,
  )
})

test('events in any order and of any shape give a reply or a refusal, and no other error', async () => {
  const types =
    'message_start message_delta message_stop content_block_start content_block_delta content_block_stop error new'
  const value = fc.oneof(
    fc.jsonValue({ maxDepth: 2 }),
    block,
    fc.record({
      type: fc.constantFrom('text_delta', 'input_json_delta', 'citations_delta'),
      text: fc.jsonValue(),
      partial_json: arbitraryText,
    }),
  )
  const event = fc.record(
    {
      type: fc.constantFrom(...types.split(' ')),
      index: fc.constantFrom(0, 1, -1, 2 ** 32, 'x'),
      message: value,
      content_block: value,
      delta: value,
      usage: value,
    },
    { requiredKeys: ['type'] },
  )
  await fc.assert(
    fc.asyncProperty(fc.array(event, { maxLength: 20 }), async (events) => {
      const text = [{ type: 'message_start' }, ...events, { type: 'message_stop' }]
        .map((item) => formatEvent(item))
        .join('')
      const assembled = assembleMessage(parseEvents(text))
      expect(await toResponse(toPlainJson(assembled), true).text()).toMatch(/^event: message_start/)
    }),
    PROPERTY_OPTIONS,
  )
})

test.for([
  ['an error', [{ type: 'error', error: { type: 'overloaded_error', message: 'Overloaded' } }]],
  [
    'half of an input',
    [{ type: 'content_block_delta', index: 0, delta: { type: 'input_json_delta', partial_json: '{"a":' } }],
  ],
  ['a delta of a new type', [{ type: 'content_block_delta', index: 0, delta: { type: 'smell_delta' } }]],
])('a stream with %s is replayed event for event', async ([, [unusualEvent]]) => {
  const events = toStreamEvents({
    id: 'msg_1',
    content: [{ type: 'tool_use', input: {} }],
    usage: {},
  }).toSpliced(3, 0, unusualEvent)
  expect(parseEvents(await toResponse(assembleMessage(events), true).text())).toEqual(events)
})
