import { existsSync, readFileSync } from 'node:fs'
import { expect, test } from 'vitest'
import { ToolError } from '../../src/core/errors.ts'
import { parseKeys } from '../../src/executor/input/keys.ts'
import { findDialect, DIALECTS } from '../../src/anthropic/dialects/index.ts'
import { getToolVersion } from '../../src/anthropic/models.ts'

const TRAFFIC_DIRECTORY = new URL('../../../shared/real-traffic/', import.meta.url)
const MISSING_TRAFFIC_NOTE = `The recorded API traffic is not at ${TRAFFIC_DIRECTORY.pathname}`
const readTrafficFile = (path) => readFileSync(new URL(path, TRAFFIC_DIRECTORY), 'utf8')
const { computer_toolset_20260801: toolset, ...legacyDialects } = DIALECTS
const createMemberCall = (name, input) => ({ id: 'toolu_1', name, input, toolset_name: 'computer' })
const createLegacyCall = (input) => ({ id: 'toolu_1', name: 'computer', input })

test('every tool version parses 62 real calls as the same actions', ({ skip }) => {
  skip(!existsSync(TRAFFIC_DIRECTORY), MISSING_TRAFFIC_NOTE)
  const replies = readTrafficFile('cua/tool-calls.jsonl')
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line))
  expect(replies.flatMap((reply) => reply.calls)).toHaveLength(62)
  for (const {
    model,
    calls: [call],
  } of replies) {
    expect(getToolVersion(model)).toBe('computer_20250124')
    for (const dialect of [...Object.values(legacyDialects), findDialect(call)])
      expect(dialect.parse(call)).toEqual(call.input)
    const { action, ...input } = call.input
    expect(toolset.parse(createMemberCall(action, input))).toEqual(call.input)
    if (action === 'key') expect(parseKeys(input.text)).toHaveLength(1)
  }
})

test.for(['claude-opus-4-6', 'claude-sonnet-4'])(
  'the tool definition equals that of a real request to %s, and its reply parses',
  (model, { skip }) => {
    skip(!existsSync(TRAFFIC_DIRECTORY), MISSING_TRAFFIC_NOTE)
    const recording = readTrafficFile(`fantasy/${model}.computer_use.yaml`)
    const [request, reply] = Array.from(recording.matchAll(/body: '(\{.*\})'$/gm), (body) =>
      JSON.parse(body[1].replaceAll("''", "'")),
    )
    const dialect = DIALECTS[getToolVersion(request.model)]
    const [{ type, name, display_width_px: width, display_height_px: height }] = request.tools
    expect(dialect.definition({ width, height })).toMatchObject({
      type,
      name,
      display_width_px: width,
      display_height_px: height,
    })
    expect(dialect.parse(reply.content.at(-1))).toEqual({ action: 'screenshot' })
  },
)

test('only a member call gets toolset_name in its result', () => {
  expect(toolset.resultFields(createMemberCall('screenshot', {}))).toEqual({ toolset_name: 'computer' })
  expect(toolset.resultFields(createLegacyCall({ actions: '[]' }))).toEqual({})
  expect(legacyDialects.computer_20251124.resultFields(createLegacyCall({ action: 'screenshot' }))).toEqual(
    {},
  )
})

test('a malformed batch call resolves to the toolset dialect, which rejects it', () => {
  const call = createLegacyCall({ actions: '[{"action":"left_click"}]' })
  expect(findDialect(call)).toBe(toolset)
  expect(() => toolset.parse(call)).toThrow(/Call each action as a tool of its own/)
})

test("a user's tool may share a member's name, and another toolset has no dialect", () => {
  expect(findDialect({ id: 'toolu_1', name: 'type', input: {}, toolset_name: null })).toBeUndefined()
  expect(findDialect({ ...createMemberCall('computer', {}), toolset_name: 'browser' })).toBeUndefined()
})

test.for([null, 'screenshot', {}, { action: 'fly' }, { action: 'type' }])(
  'the computer tool input %j throws a ToolError',
  (input) => {
    expect(() => legacyDialects.computer_20250124.parse(createLegacyCall(input))).toThrow(ToolError)
  },
)
