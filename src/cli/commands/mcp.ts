import { serveStdio } from '@modelcontextprotocol/server/stdio'
import { defineCommand } from '../command.ts'
import { createMcpServer } from '../drive/mcp-server.ts'

export const command = defineCommand({
  name: 'mcp',
  help: `[--root <directory>]

Serves the operations of \`vitest-cua drive\` as an MCP server on standard input and output.

  --root <directory>  The project's directory (default: the working directory)`,
  options: { root: { type: 'string' } },
  run({ root }) {
    if (root) process.chdir(root)
    serveStdio(createMcpServer)
    return 0
  },
})
