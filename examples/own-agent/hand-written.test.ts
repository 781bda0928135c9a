import type Anthropic from '@anthropic-ai/sdk'
import { expect } from 'vitest'
import { cuaTest, type Desktop } from 'vitest-cua'
import { INVOICE, openForm, savedInvoice, TASK } from './invoice.ts'

/** The agent under test. Change its system prompt, and the replay fails on that field. */
async function runAgent(client: Anthropic, desktop: Desktop, task: string): Promise<string> {
  const messages: Anthropic.MessageParam[] = [{ role: 'user', content: task }]
  for (;;) {
    const reply = await client.messages.create({
      model: 'claude-sonnet-5-6',
      max_tokens: 16_000,
      system: 'You fill in forms. Take a screenshot after each step.',
      tools: [{ type: 'computer_toolset_20260801' }],
      messages,
    })
    if (reply.stop_reason !== 'tool_use')
      return reply.content.find((block) => block.type === 'text')?.text ?? ''
    messages.push(
      { role: 'assistant', content: reply.content },
      { role: 'user', content: await desktop.perform(reply.content) },
    )
  }
}

cuaTest('fills the form', async ({ desktop, cassette }) => {
  await openForm(desktop)
  await runAgent(cassette.client, desktop, TASK)
  expect(await savedInvoice(desktop)).toEqual(INVOICE)
})

// The replay starts no desktop and no app, so it runs on any system. It tests the agent alone.
cuaTest('reports the total', { cua: { desktop: 'recorded' } }, async ({ desktop, cassette }) => {
  await openForm(desktop)
  expect(await runAgent(cassette.client, desktop, TASK)).toContain('108')
})
