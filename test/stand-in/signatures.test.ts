import * as v from 'valibot'
import { afterAll, expect, test } from 'vitest'
import { startStandIn } from '../../src/stand-in/index.ts'
import {
  createAssistantMessage,
  createImageBlock,
  postMessage,
  createToolResult,
  createTextBlock,
  TOOLSET,
  createUserMessage,
  describeResponse,
} from './requests.ts'

const api = await startStandIn({ scripts: () => [{ action: 'screenshot' }] })
afterAll(() => api.close())

const Reply = v.object({ content: v.tuple([v.looseObject({}), v.looseObject({ id: v.string() })]) })
const [screen, otherScreen] = await Promise.all([createImageBlock(8, 8), createImageBlock(9, 9)])
const rounds: { thought: object; use: { id: string } }[] = []

interface Edits {
  task?: object
  firstScreen?: object
  thought?: (block: object, index: number) => object[]
}

function buildHistory({
  task = createTextBlock('Go'),
  firstScreen = screen,
  thought = (block) => [block],
}: Edits = {}) {
  const exchanges = rounds.flatMap((round, index) => [
    createAssistantMessage(...thought(round.thought, index), round.use),
    createUserMessage(createToolResult(round.use.id, { content: [index === 0 ? firstScreen : screen] })),
  ])
  return { messages: [createUserMessage(task), ...exchanges] }
}

while (rounds.length < 3) {
  const [thought, use] = v.parse(Reply, await (await postMessage(api, buildHistory())).json()).content
  rounds.push({ thought, use })
}

const omitThinking = (...omittedIndexes: number[]) =>
  buildHistory({ thought: (block, index) => (omittedIndexes.includes(index) ? [] : [block]) })

test.for(
  Object.entries({
    'the unchanged history': buildHistory(),
    'a moved cache breakpoint': buildHistory({
      firstScreen: { ...screen, cache_control: { type: 'ephemeral' } },
    }),
    'keys in another order': buildHistory({ task: { text: 'Go', type: 'text' } }),
    'other parameters': { ...buildHistory(), max_tokens: 5, output_config: { effort: 'low' } },
    'the oldest thinking removed': omitThinking(0),
    'the newest thinking removed': omitThinking(2),
    'a changed screen with all thinking removed': buildHistory({
      firstScreen: otherScreen,
      thought: () => [],
    }),
    'a changed prefix on a model that does not check': {
      ...buildHistory({ task: createTextBlock('Stop') }),
      model: 'claude-opus-5',
    },
    'a changed prefix with drop_block': {
      ...buildHistory({ task: createTextBlock('Stop') }),
      beta: 'thinking-binding-controls-2026-08-01',
      thinking: { type: 'adaptive', block_binding: { prefix_mismatch_behavior: 'drop_block' } },
    },
  }),
)('signature validation accepts %s', async ([, request]) => {
  expect(await describeResponse(postMessage(api, request))).toBe('accepted')
})

test.for<[string, Record<string, unknown>, RegExp]>([
  ['a changed task', buildHistory({ task: createTextBlock('Stop') }), /messages\.1\.content\.0: .* changed/],
  [
    'a changed system prompt',
    { ...buildHistory(), system: 'Be brief' },
    /messages\.1\.content\.0: .* changed/,
  ],
  [
    'an added tool',
    { ...buildHistory(), tools: [TOOLSET, { type: 'bash_20250124', name: 'bash' }] },
    /changed/,
  ],
  [
    'a replaced screenshot',
    buildHistory({ firstScreen: otherScreen }),
    /messages\.3\.content\.0: .* changed/,
  ],
  ['a gap in the middle', omitThinking(1), /messages\.5\.content\.0: .* removed/],
  [
    'edited thinking',
    buildHistory({ thought: (block) => [{ ...block, thinking: 'Hm' }] }),
    /invalid signature/,
  ],
])('signature validation rejects %s', async ([, request, message]) => {
  expect(await describeResponse(postMessage(api, request))).toMatch(message)
})

test('signature validation accepts the signatures of another stand-in', async () => {
  await using other = await startStandIn()
  expect(await describeResponse(postMessage(other, buildHistory()))).toBe('accepted')
})
