import { afterAll, describe, expect, test } from 'vitest'
import { startStandIn } from '../../src/stand-in/index.ts'
import {
  createAssistantMessage,
  createToolUse,
  HEADERS,
  createImageBlock,
  postMessage,
  createToolResult,
  createTextBlock,
  TOOLSET,
  createUserMessage,
  describeResponse,
} from './requests.ts'

const api = await startStandIn()
afterAll(() => api.close())

const [smallImage, wideImage, largeImage] = await Promise.all([
  createImageBlock(8, 8),
  createImageBlock(2577, 8),
  createImageBlock(2560, 1600),
])
const taskMessage = createUserMessage(createTextBlock('Go'))
const buildExchange = (calls: unknown[], results: unknown[]) => ({
  messages: [taskMessage, createAssistantMessage(...calls), createUserMessage(...results)],
})
const buildResultExchange = (overrides: object) =>
  buildExchange([createToolUse('a')], [createToolResult('a', overrides)])
const buildUserRequest = (...images: unknown[]) => ({ messages: [createUserMessage(...images)] })
const repeatItem = (count: number, item: unknown) => Array.from({ length: count }, () => item)
const buildToolsetRequest = (overrides: object) => ({ tools: [{ ...TOOLSET, ...overrides }] })
const createCacheBreakpoint = (ttl = '5m') =>
  createTextBlock('Go', { cache_control: { type: 'ephemeral', ttl } })
const buildThinkingRequest = (model: string, type: string) => ({ model, tools: [], thinking: { type } })
const legacyTool = {
  type: 'computer_20251124',
  name: 'computer',
  display_width_px: 800,
  display_height_px: 600,
}
const legacyBeta = 'computer-use-2025-11-24'
const blockBindingRequest = {
  thinking: { type: 'adaptive', block_binding: { prefix_mismatch_behavior: 'drop_block' } },
}
const members = `screenshot zoom left_click right_click middle_click double_click triple_click left_click_drag
  mouse_move left_mouse_down left_mouse_up scroll type key hold_key wait cursor_position`.split(/\s+/)
const configureAllMembers = (config: object) =>
  buildToolsetRequest({ configs: Object.fromEntries(members.map((name) => [name, config])) })
const twoCalls = [createToolUse('a'), createToolUse('b')]

// oxfmt-ignore
const REFUSED: [string, Record<string, unknown>, string][] = [
  ['the toolset on Bedrock', { model: 'anthropic.claude-sonnet-5-5' }, 'tools.0.type'],
  ['top-level cache_control on legacy Bedrock', { model: 'global.anthropic.claude-sonnet-5-5', tools: [], cache_control: { type: 'ephemeral' } }, 'cache_control: legacy Bedrock'],
  ['an image over 5 MB on Vertex', { model: 'claude-opus-5@20260701', ...buildUserRequest({ ...smallImage, source: { ...smallImage.source, data: 'A'.repeat(6 * 2 ** 20) } }) }, 'messages.0.content.0.source.data: an image may take at most 5 MB'],
  ['a call with no result', buildExchange([createToolUse('a')], [createTextBlock('Well?')]), 'messages.1.content.0: a has no tool_result'],
  ['one call of a batch with no result', buildExchange(twoCalls, [createToolResult('a')]), 'messages.1.content.1: b has no tool_result'],
  ['a result for no call', buildExchange([createToolUse('a')], [createToolResult('a'), createToolResult('z')]), 'messages.2.content.1: no tool_use'],
  ['text before a result', buildExchange([createToolUse('a')], [createTextBlock('Here'), createToolResult('a')]), 'messages.2.content.1: tool_result blocks must come before'],
  ['a result without toolset_name', buildResultExchange({ toolset_name: undefined }), 'messages.2.content.0.toolset_name'],
  ['a result with another toolset_name', buildResultExchange({ toolset_name: 'browser' }), 'messages.2.content.0.toolset_name'],
  ['toolset_name for a tool that is no member', buildExchange([createToolUse('a', { toolset_name: undefined })], [createToolResult('a')]), 'messages.2.content.0.toolset_name'],
  ['a document in a member result', buildResultExchange({ content: [{ type: 'document' }] }), "messages.2.content.0.content: a member's"],
  ['an empty error', buildResultExchange({ is_error: true, content: '' }), 'messages.2.content.0.content: an error'],
  ['an image in an error', buildResultExchange({ is_error: true, content: [createTextBlock('No'), smallImage] }), 'messages.2.content.0.content: an error'],
  ['status with is_error', buildResultExchange({ is_error: true, status: 'error' }), 'messages.2.content.0: status'],
  ['two results for a call', buildExchange([createToolUse('a')], [createToolResult('a'), createToolResult('a')]), 'messages.2.content.1: a has more than one'],
  ['results out of order', buildExchange(twoCalls, [createToolResult('b'), createToolResult('a')]), 'messages.2.content.0: results must be in the order'],
  ['a repeated id', buildExchange([createToolUse('a'), createToolUse('a')], [createToolResult('a')]), 'messages.1.content.1: tool_use ids'],
  ['empty text', buildUserRequest(createTextBlock('')), 'messages.0.content.0: text'],
  ['empty text in a result', buildResultExchange({ content: [createTextBlock(' ')] }), 'messages.2.content.0.content.0: text'],
  ['an empty message', buildUserRequest(), 'messages.0.content: must not be empty'],
  ...['name', 'display_width_px', 'enable_zoom', 'strict', 'input_examples', 'defer_loading', 'allowed_callers'].map(
    (field): (typeof REFUSED)[number] => [`${field} on the toolset`, buildToolsetRequest({ [field]: 'computer' }), `tools.0.${field}`],
  ),
  ['an unknown member', buildToolsetRequest({ configs: { fly: {} } }), 'tools.0.configs.fly'],
  ['an unknown field of a member', buildToolsetRequest({ configs: { zoom: { fast: true } } }), 'tools.0.configs.zoom.fast'],
  ['every member off', configureAllMembers({ enabled: false }), 'tools.0.configs: at least one'],
  ['mixed defer_loading', buildToolsetRequest({ configs: { zoom: { defer_loading: true } } }), 'tools.0.configs: defer_loading'],
  ['the toolset twice', { tools: [TOOLSET, TOOLSET] }, 'tools.1: there is more than one'],
  ['another tool named computer', { tools: [TOOLSET, { name: 'computer', input_schema: {} }] }, 'tools.1: there is more than one'],
  ['fine-grained streaming', { beta: 'fine-grained-tool-streaming-2025-05-14' }, 'tools.0: the toolset cannot'],
  ['the toolset on an older model', { model: 'claude-opus-4-7' }, 'tools.0.type: this model'],
  ['an older tool on a current model', { tools: [legacyTool], beta: legacyBeta }, 'tools.0.type: this model'],
  ['an older tool without its beta', { model: 'claude-opus-4-7', tools: [legacyTool] }, 'tools.0.type: computer_20251124 needs'],
  ['bash under another name', { tools: [{ type: 'bash_20250124', name: 'shell' }] }, 'tools.0.name'],
  ['choosing the toolset', { model: 'claude-opus-5', tool_choice: { type: 'tool', name: 'computer' } }, 'tool_choice.name'],
  ['choosing a member', { model: 'claude-opus-5', tool_choice: { type: 'tool', name: 'zoom' } }, 'tool_choice.name'],
  ['forcing a tool', { tool_choice: { type: 'any' } }, 'tool_choice: this model'],
  ['temperature', { temperature: 1 }, 'temperature: extra'],
  ['top_p', { top_p: 1 }, 'top_p: extra'],
  ['top_k', { top_k: 1 }, 'top_k: extra'],
  ['an unknown field', { seed: 1 }, 'seed: extra'],
  ['no max_tokens', { max_tokens: undefined }, 'max_tokens'],
  ['enabled thinking on 4.7', buildThinkingRequest('claude-opus-4-7', 'enabled'), 'thinking.type'],
  ['adaptive thinking on 4.5', buildThinkingRequest('claude-haiku-4-5', 'adaptive'), 'thinking.type'],
  ['disabled thinking on Sonnet 5.6', buildThinkingRequest('claude-sonnet-5-6', 'disabled'), 'thinking.type'],
  ['disabled thinking on Fable', buildThinkingRequest('claude-fable-5', 'disabled'), 'thinking.type'],
  ['between_tools on Opus', buildThinkingRequest('claude-opus-5-5', 'between_tools'), 'thinking.type'],
  ['a prefill', { messages: [taskMessage, createAssistantMessage(createTextBlock('Sure'))] }, 'messages: this model takes no prefill'],
  ['a made-up signature', buildExchange([{ type: 'thinking', thinking: '', signature: 'x' }], [createTextBlock('On')]), 'messages.1.content.0: invalid signature'],
  ['block_binding without its beta', blockBindingRequest, 'thinking.block_binding'],
  ['five cache breakpoints', buildUserRequest(...repeatItem(5, createCacheBreakpoint())), 'messages.0.content.4.cache_control'],
  ['a 1 h cache breakpoint after a 5 min one', buildUserRequest(createCacheBreakpoint(), createCacheBreakpoint('1h')), 'messages.0.content.1.cache_control'],
  ['a screenshot with too long a side', buildResultExchange({ content: [wideImage] }), 'messages.2.content.0.content.0: 2577x8'],
  ['a screenshot of too many tokens', buildResultExchange({ content: [largeImage] }), 'messages.2.content.0.content.0: 2560x1600'],
  ['a large image that must not be shrunk', buildUserRequest({ ...wideImage, transformations: { oversized_image: 'error' } }), 'messages.0.content.0: 2577x8'],
  ['an image over 8000 pixels', buildUserRequest(await createImageBlock(8001, 8)), 'messages.0.content.0: with 1 images'],
  ['a large image among more than 20', buildUserRequest(wideImage, ...repeatItem(20, smallImage)), 'messages.0.content.0: with 21 images'],
  ['601 images', buildUserRequest(...repeatItem(601, smallImage)), 'messages: a request may hold at most 600'],
  ['101 images on a small context', { ...buildUserRequest(...repeatItem(101, smallImage)), model: 'claude-haiku-4-5', tools: [] }, 'messages: a request may hold at most 100'],
  ['an image over 10 MB', buildUserRequest({ ...smallImage, source: { ...smallImage.source, data: 'A'.repeat(11e6) } }), 'messages.0.content.0.source.data: an image may'],
  ['bytes that are no image', buildUserRequest({ ...smallImage, source: { ...smallImage.source, data: 'AAAA' } }), 'messages.0.content.0.source.data: not PNG'],
  ['a wrong media type', buildUserRequest(await createImageBlock(8, 8, 'image/jpeg')), 'messages.0.content.0.source.media_type'],
]

// oxfmt-ignore
const ACCEPTED: [string, Record<string, unknown>][] = [
  ['a batch with an error, then text', buildExchange(twoCalls, [createToolResult('a'), createToolResult('b', { is_error: true }), createTextBlock('More')])],
  ['results split over two user messages', { messages: [taskMessage, createAssistantMessage(...twoCalls), createUserMessage(createToolResult('a')), createUserMessage(createToolResult('b'))] }],
  ['the largest screenshot', buildResultExchange({ content: [await createImageBlock(2560, 1440)] })],
  ['a large image outside a result', buildUserRequest(wideImage)],
  ['all members deferred', configureAllMembers({ defer_loading: true })],
  ['an older tool with its beta', { model: 'claude-opus-4-5-20251101', tools: [legacyTool], beta: `other, ${legacyBeta}` }],
  ['either tool on Opus 5', { model: 'claude-opus-5', tools: [legacyTool], beta: legacyBeta, tool_choice: { type: 'any' } }],
  ['computer_20251124 on Sonnet 5.5 on Bedrock', { model: 'global.anthropic.claude-sonnet-5-5', tools: [legacyTool], beta: legacyBeta }],
  ['between_tools on Sonnet 5.5', buildThinkingRequest('claude-sonnet-5-5', 'between_tools')],
  ['a prefill on 4.5', { model: 'claude-haiku-4-5', tools: [], messages: [taskMessage, createAssistantMessage(createTextBlock('Sure'))] }],
  ['block_binding with its beta', { ...blockBindingRequest, beta: 'thinking-binding-controls-2026-08-01' }],
  ['four cache breakpoints, the 1 h TTL first', buildUserRequest(createCacheBreakpoint('1h'), createCacheBreakpoint(), createCacheBreakpoint(), createCacheBreakpoint())],
]

test.for(REFUSED)('the stand-in rejects %s', async ([, overrides, expectedPrefix]) => {
  expect(await describeResponse(postMessage(api, overrides))).toContain(
    `400 invalid_request_error ${expectedPrefix}`,
  )
})

test.for(ACCEPTED)('the stand-in accepts %s', async ([, overrides]) => {
  expect(await describeResponse(postMessage(api, overrides))).toBe('accepted')
})

const sendRawRequest = (path: string, headers: Record<string, string>, body: string) =>
  describeResponse(fetch(api.url + path, { method: 'POST', headers, body }))

describe('request validation before the message body', () => {
  test('requires a key, a version, JSON, a known route and a known model', async () => {
    expect(await sendRawRequest('/v1/messages', {}, '{}')).toMatch(/^401 authentication_error/)
    expect(await sendRawRequest('/v1/messages', { 'x-api-key': 'dummy' }, '{}')).toMatch(
      /^400 .* anthropic-version/,
    )
    expect(await sendRawRequest('/v1/messages', HEADERS, '{')).toMatch(/^400 .* body: Invalid JSON/)
    expect(await sendRawRequest('/v1/complete', HEADERS, '{}')).toMatch(/^404 not_found_error/)
    expect(await describeResponse(postMessage(api, { model: 'claude-sonet-5-6' }))).toMatch(
      /^404 not_found_error model/,
    )
  })

  test('rejects a body over 128 MB', async () => {
    expect(await sendRawRequest('/v1/messages', HEADERS, ' '.repeat(2 ** 27 + 1))).toMatch(
      /^413 request_too_large/,
    )
  })
})
