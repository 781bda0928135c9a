import { join } from 'node:path'
import { Client } from '@modelcontextprotocol/client'
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio'
import { expect, onTestFinished, test } from 'vitest'
import { createDriveProject } from '../support/drive.ts'
import { REPOSITORY } from '../support/project.ts'

test('an MCP client records a test, and gets screenshots as images', async () => {
  const { project } = createDriveProject()
  const client = new Client({ name: 'test', version: '1.0.0' })
  onTestFinished(() => client.close())
  const args = [join(REPOSITORY, 'dist/cli/main.js'), 'mcp', '--root', project.root]
  await client.connect(new StdioClientTransport({ command: process.execPath, args }))
  const callTool = (name: string, input = {}) => client.callTool({ name, arguments: input })
  const matchText = (text: string) => ({ type: 'text', text: expect.stringContaining(text) })
  const image = { type: 'image', mimeType: 'image/png', data: expect.stringMatching(/^iVBOR/) }

  const { tools } = await client.listTools()
  expect(tools.map(({ name }) => name)).toEqual(['start', 'act', 'done', 'fail', 'answer', 'status', 'stop'])
  expect(await callTool('status')).toMatchObject({
    isError: true,
    content: [matchText('No run is in progress')],
  })
  expect(await callTool('start', { testName: 'presses Save' })).toMatchObject({
    content: [matchText('Task: Press the button that saves'), image],
  })
  expect(await callTool('act', { actions: { action: 'tap' } })).toMatchObject({
    isError: true,
    content: [matchText('no computer action named "tap"'), image],
  })
  expect(await callTool('act', { actions: [{ action: 'left_click', target: 'Save' }] })).toMatchObject({
    content: [matchText('"Ready" became "Saved"'), image],
  })
  expect(await callTool('done', { summary: 'Pressed it' })).toMatchObject({
    isError: false,
    content: [matchText('The run passed.')],
  })
})
