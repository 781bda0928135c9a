import { expect, test } from 'vitest'
import { createClickAction, createDragAction, createScrollAction } from '../../src/fixtures/direct-actions.ts'
import { copyFixtureProject } from '../support/project.ts'

test('desktop.hover, scroll, drag and clipboard reach a GTK app', async () => {
  const { code, output } = await copyFixtureProject('direct-steps').run()
  expect(code, output).toBe(0)
})

test.for([
  [[1, 2], 'left_click'],
  [[[1, 2], { button: 'right' }], 'right_click'],
  [[{ x: 1, y: 2 }, { count: 2 }], 'double_click'],
  [[1, 2, { button: 'left', count: 3 }], 'triple_click'],
])('desktop.click with the arguments %j sends %s', ([args, action]) => {
  expect(createClickAction(args)).toEqual({ action, coordinate: [1, 2] })
})

test.for([
  [[1, 2, { button: 'right', count: 2 }], /count: 2 only with the left button/],
  [[1, 2, { count: 0 }], /"count" of desktop.click/],
  [[1, 2, { count: 4 }], /"count" of desktop.click/],
  [[1, 2, { button: 'double' }], /"button" of desktop.click/],
  [[1, 2, { modifier: 'ctrl' }], /Did you mean "modifiers"/],
  [[1, { count: 2 }], /takes a position/],
  [[null], /takes a position/],
])('desktop.click refuses the arguments %j', ([args, message]) => {
  expect(() => createClickAction(args)).toThrow(message)
})

test('desktop.scroll and desktop.drag refuse invalid options', () => {
  expect(() => createScrollAction([1, 2, { amount: 0 }])).toThrow(/"amount" of desktop.scroll/)
  expect(() => createDragAction([1, 2], [3, 4], { button: 'right' })).toThrow(/no option "button"/)
})
