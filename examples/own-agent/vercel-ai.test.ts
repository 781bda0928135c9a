import { createAnthropic } from '@ai-sdk/anthropic'
import { generateText, stepCountIs } from 'ai'
import { expect } from 'vitest'
import { cuaTest } from 'vitest-cua'
import { INVOICE, openForm, savedInvoice, TASK } from './invoice.ts'

cuaTest('fills the form', async ({ desktop, cassette }) => {
  await openForm(desktop)
  const { url, env } = await cassette.proxy()
  const anthropic = createAnthropic({ baseURL: url, apiKey: env.ANTHROPIC_API_KEY })

  const computer = anthropic.tools.computerToolset_20260801({
    async execute(input, { toolCallId }) {
      const { content, is_error } = await desktop.perform({ id: toolCallId, name: 'computer', input })
      const [block] = content
      if (is_error && block.type === 'text') throw new Error(block.text)
      return block
    },
    toModelOutput: ({ output }) => ({
      type: 'content',
      value: [
        output.type === 'text'
          ? output
          : { type: 'file', mediaType: 'image/png', data: { type: 'data', data: output.source.data } },
      ],
    }),
  })
  const { finishReason } = await generateText({
    model: anthropic('claude-sonnet-5-6'),
    maxOutputTokens: 16_000,
    tools: { computer },
    prompt: TASK,
    stopWhen: stepCountIs(30),
  })

  expect(finishReason).toBe('stop')
  expect(await savedInvoice(desktop)).toEqual(INVOICE)
})
