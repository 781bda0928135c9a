import { expect, test } from 'vitest'
import { findOmittedTaskComplete, type RecordedTurn } from '../../src/agents/drift/turns.ts'
import type { JsonObject } from '../../src/core/json.ts'

const TEXT = { content: [{ type: 'text', text: 'Done.' }] }
const SCREENSHOT = { content: [{ type: 'tool_use', id: 'a', name: 'screenshot', toolset_name: 'computer' }] }
const COMPLETE = {
  content: [{ type: 'tool_use', id: 'b', name: 'task_complete', input: { summary: 'Saved.' } }],
}

function createTurn(reply: JsonObject): RecordedTurn {
  return {
    completion: { type: 'completion', id: 'c', previous: null, digest: '', reply },
    steps: [],
    frame: 0,
  }
}

test.for([
  ['that turn', [COMPLETE]],
  ['a later turn', [SCREENSHOT, COMPLETE]],
] as const)('a text-only live reply differs from a task_complete recorded in %s', ([, replies]) => {
  expect(findOmittedTaskComplete(TEXT, replies.map(createTurn))).toEqual({
    tool: 'task_complete',
    input: { summary: 'Saved.' },
  })
})

test.for([
  ['the live reply calls it', COMPLETE, [COMPLETE]],
  ['a format 1 task ends with text', TEXT, [SCREENSHOT, TEXT]],
  ['the recorded turn is text-only too', TEXT, [TEXT, COMPLETE]],
] as const)('task_complete is not omitted if %s', ([, liveReply, replies]) => {
  expect(findOmittedTaskComplete(liveReply, replies.map(createTurn))).toBeUndefined()
})
