// One 30-step conversation, recorded and replayed by each tool. The screenshots are real, and the same every time.
import { appendFileSync, readFileSync, writeFileSync } from 'node:fs'
import Anthropic from '@anthropic-ai/sdk'
import FetchAdapter from '@pollyjs/adapter-fetch'
import { Polly } from '@pollyjs/core'
import FSPersister from '@pollyjs/persister-fs'
import nock from 'nock'
import { aroundEach, expect, test } from 'vitest'
import { cuaTest } from 'vitest-cua'

const { STEPS, ROUNDS, ANTHROPIC_BASE_URL: baseURL, CUA_MODE } = process.env
const recording = CUA_MODE === 'record'
const screens = []
nock.restore()

async function converse(client) {
  const messages = [{ role: 'user', content: 'Type the name' }]
  const request = {
    model: 'claude-sonnet-5-6',
    max_tokens: 1000,
    tools: [{ type: 'computer_toolset_20260801' }],
  }
  for (let step = 0; ; step++) {
    const { content, stop_reason } = await client.messages.create({ ...request, messages }, { maxRetries: 0 })
    if (stop_reason !== 'tool_use') return expect(step).toBe(Number(STEPS))
    const data = (screens[step] ??= readFileSync(`screen-${step}.png`, 'base64'))
    const image = { type: 'image', source: { type: 'base64', media_type: 'image/png', data } }
    const results = content
      .filter(({ type }) => type === 'tool_use')
      .map(({ id, name }) => ({
        type: 'tool_result',
        tool_use_id: id,
        toolset_name: 'computer',
        content: name === 'screenshot' ? [image] : 'OK',
      }))
    messages.push({ role: 'assistant', content }, { role: 'user', content: results })
  }
}

// Around the fixtures too, so that reading the cassette counts for every tool.
aroundEach(async (run, { task }) => {
  const start = performance.now()
  await run()
  if (!recording) appendFileSync('times.txt', `${task.name} ${performance.now() - start}\n`)
})

cuaTest.runIf(recording)('screenshots', { cua: { verify: false } }, async ({ desktop }) => {
  await desktop.launch('/usr/bin/python3', ['invoice.py'])
  for (let step = 0; step < Number(STEPS); step++) {
    await desktop.type('abcdefghijklmnopqrstuvwxyz'[step % 26])
    writeFileSync(`screen-${step}.png`, await desktop.screenshot())
  }
})

for (let round = 0; round <= (recording ? 0 : Number(ROUNDS)); round++) {
  // First, since nock's recorder does not see a connection that is open already.
  test(`nock ${round}`, { timeout: 120_000 }, async () => {
    nock.back.fixtures = 'nock'
    nock.back.setMode(recording ? 'record' : 'lockdown')
    const { nockDone } = await nock.back('conversation.json')
    await converse(new Anthropic({ baseURL, apiKey: 'dummy' }))
    nockDone()
    nock.cleanAll()
    nock.restore()
  })

  cuaTest(`ours ${round}`, ({ cassette }) => converse(cassette.client))

  test(`polly ${round}`, { timeout: 120_000 }, async () => {
    const polly = new Polly('conversation', {
      adapters: [FetchAdapter],
      persister: FSPersister,
      persisterOptions: { fs: { recordingsDir: 'polly' } },
      mode: recording ? 'record' : 'replay',
      recordIfMissing: false,
      logLevel: 'silent',
    })
    await converse(new Anthropic({ baseURL, apiKey: 'dummy' }))
    await polly.stop()
  })
}
