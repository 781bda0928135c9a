import { expect, test } from 'vitest'
import { askAlways, askBeforeRisky, findRisk } from '../../src/monitor/approvers.ts'

const createComputerCall = (action, text?) => ({ tool: 'computer', input: { action, text } })
const click = createComputerCall('left_click')

test.for([
  [click, 'Now I will submit the form.', 'Fill it in'],
  [click, 'Deleting the first row.', 'Tidy up'],
  [click, 'I click Buy now.', 'Get a tent'],
  [click, 'Next is the Send button.', 'Write to Ann'],
  [click, '', 'Pay the invoice'],
  [createComputerCall('key', 'KP_Enter'), 'Moving on.', 'Fill it in'],
  [createComputerCall('key', 'shift+Delete'), '', 'Tidy up'],
  [createComputerCall('type', 'Ann\n'), '', 'Fill it in'],
  [{ tool: 'bash', input: { command: 'cd notes && rm -r old' } }, '', 'Tidy up'],
  [{ tool: 'editor', input: { command: 'create' } }, '', 'Tidy up'],
  [{ tool: 'sendInvoice', input: {} }, '', 'Finish'],
])('findRisk flags %j after the text %j', ([call, words, task]) => {
  expect(findRisk({ call, words, task })).toBeTypeOf('string')
})

test.for([
  [click, 'I click the name field.', 'Pay the invoice'],
  [click, '', 'Open the border settings'],
  [createComputerCall('screenshot'), 'I will look before I pay.', 'Pay the invoice'],
  [createComputerCall('type', 'delete me'), '', 'Pay the invoice'],
  [createComputerCall('key', 'Tab'), '', 'Fill it in'],
  [{ tool: 'bash', input: { command: 'cat form.txt' } }, '', 'Check the file'],
  [{ tool: 'editor', input: { command: 'view' } }, '', 'Delete a line'],
])('findRisk allows %j after the text %j', ([call, words, task]) => {
  expect(findRisk({ call, words, task })).toBeUndefined()
})

test('without a terminal, an approver denies each step that needs a prompt', async () => {
  const request = {
    test: 'a',
    step: 1,
    call: click,
    title: 'left_click',
    task: '',
    screenshot: async () => Buffer.of(),
  }
  expect(await askAlways({ ...request, words: 'I click the name field.' })).toBe(false)
  expect(await askBeforeRisky({ ...request, words: 'I click Pay.' })).toBe(false)
  expect(await askBeforeRisky({ ...request, words: 'I click the name field.' })).toBe(true)
})
