import { createHash } from 'node:crypto'
import { expect, test } from 'vitest'
import { DIALECTS } from '../../src/anthropic/dialects/index.ts'
import { getToolVersion } from '../../src/anthropic/models.ts'
import { buildRequestBody } from '../../src/anthropic/request.ts'
import { createBlankFrame, applyPatch } from '../../src/core/frame.ts'
import { createImageBlock } from '../../src/agents/calls/run-call.ts'
import { buildAnswerTool } from '../../src/agents/claude/prompts.ts'
import { startStandIn } from '../../src/stand-in/index.ts'
import { postMessage, createTextBlock, createUserMessage, describeResponse } from '../stand-in/requests.ts'

const buildBody = (config, messages = [createUserMessage(createTextBlock('Go'))]) =>
  buildRequestBody({ model: 'claude-sonnet-5-6', system: 'Test', tools: [], ...config }, messages)

test.for([
  'claude-sonnet-5-6',
  'claude-haiku-5-5',
  'claude-haiku-4-5',
  'claude-opus-4-7',
  'claude-fable-5-2',
  'claude-opus-5@20260701',
  'global.anthropic.claude-sonnet-5-5',
  'us.anthropic.claude-haiku-4-5-20251001-v1:0',
])('the stand-in accepts the request for %s', async (model) => {
  await using api = await startStandIn()
  const dialect = DIALECTS[getToolVersion(model)]
  const body = buildBody({ model, tools: [dialect.definition({ width: 800, height: 600 })] })
  expect(await describeResponse(postMessage(api, { ...body, beta: dialect.betas.join() }))).toBe('accepted')
})

test('only models that think by default are asked for summaries', () => {
  expect(buildBody({}).thinking).toEqual({ type: 'adaptive', display: 'summarized' })
  expect(buildBody({ model: 'claude-opus-4-7' })).not.toHaveProperty('thinking')
  expect(buildBody({ model: 'my-deployment' })).not.toHaveProperty('thinking')
})

test('max_tokens follows effort unless maxTokens is set', () => {
  const configs = [{}, { effort: 'xhigh' }, { effort: 'max', maxTokens: 500 }]
  expect(configs.map((config) => buildBody(config).max_tokens)).toEqual([32_000, 64_000, 500])
})

test('the cache breakpoint is on the last user block, and the history is not modified', () => {
  const messages = [
    createUserMessage(createTextBlock('a')),
    createUserMessage(createTextBlock('b'), createTextBlock('c')),
  ]
  expect(buildBody({}, messages).messages).toEqual([
    createUserMessage(createTextBlock('a')),
    createUserMessage(createTextBlock('b'), createTextBlock('c', { cache_control: { type: 'ephemeral' } })),
  ])
  expect(messages[1]).toEqual(createUserMessage(createTextBlock('b'), createTextBlock('c')))
})

test('a screenshot of noise at the largest size stays under 5 MB of base64', async () => {
  const size = { width: 1932, height: 1932 }
  const noise = createHash('shake128', { outputLength: size.width * size.height * 4 }).digest()
  const frame = applyPatch(createBlankFrame(size), { x: 0, y: 0, ...size }, noise)
  expect((await createImageBlock(frame, size)).source.data.length).toBeLessThanOrEqual(5 * 2 ** 20)
})

test('references in the schema of agent.extract resolve within the answer tool', () => {
  const schema = {
    anyOf: [{ $ref: '#' }, { $ref: '#/anyOf/0' }, { $ref: '#/$defs/a' }],
    $defs: { a: { $ref: '#' } },
  }
  expect(buildAnswerTool({ kind: 'extract', prompt: { schema } }).input_schema).toMatchObject({
    properties: {
      value: {
        anyOf: [
          { $ref: '#/properties/value' },
          { $ref: '#/properties/value/anyOf/0' },
          { $ref: '#/$defs/a' },
        ],
      },
    },
    $defs: { a: { $ref: '#/properties/value' } },
  })
})
