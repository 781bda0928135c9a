import { expect } from 'vitest'
import { cuaTest } from 'vitest-cua'
import { INVOICE, openForm, savedInvoice, TASK } from './invoice.ts'

cuaTest('fills the form', async ({ desktop, cassette }) => {
  await openForm(desktop)

  const last = await cassette.client.beta.messages.toolRunner({
    model: 'claude-sonnet-5-6',
    max_tokens: 16_000,
    tools: [await desktop.toolset()],
    messages: [{ role: 'user', content: TASK }],
    max_iterations: 30,
  })

  expect(last.stop_reason).toBe('end_turn')
  expect(await savedInvoice(desktop)).toEqual(INVOICE)
})
