import { expect, test } from 'vitest'
import { parseActions } from '../../src/agents/external/parse-actions.ts'

const size = { width: 400, height: 240 }
const constraints = { view: size, screen: size, toolNames: ['bash'] }

test('parseActions converts text targets to queries', () => {
  const drag = {
    action: 'left_click_drag',
    start_target: 'Ada',
    target: { text: 'Bin', near: 'Ada', index: 1 },
  }
  expect(parseActions(drag, constraints)[0]?.targets).toEqual([
    ['coordinate', { pattern: 'Bin', near: { pattern: 'Ada' }, index: 1 }],
    ['start_coordinate', { pattern: 'Ada' }],
  ])
})

test.for([
  [[], 'Expected 1 to 100 actions'],
  ['left_click', 'must be an object with the field "action"'],
  [{ action: 'left_click', coordinate: [401, 0] }, 'outside the screen'],
  [{ action: 'left_click', coordinates: [1, 1] }, 'takes no field "coordinates"'],
  [{ action: 'left_click', coordinate: [1, 1], target: 'Save' }, 'not both'],
  [{ action: 'left_click', target: ' ' }, '"target" must be a non-empty string'],
  [{ action: 'type', text: 'Ada', target: 'Name' }, 'type takes no text target'],
  [{ tool: 'editor' }, 'no tool named "editor"'],
  [[{ action: 'screenshot' }, { action: 'key' }], 'Action 2 is invalid, so none was performed'],
] as const)('parseActions rejects %j', ([value, expectedMessage]) => {
  expect(() => parseActions(value, constraints)).toThrow(expectedMessage)
})
