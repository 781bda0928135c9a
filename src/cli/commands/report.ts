import { openPage } from '../browser.ts'
import { defineCommand } from '../command.ts'
import { resolveRunOutput } from '../files.ts'

export const command = defineCommand({
  name: 'report',
  help: `[file]

Opens the report of the last run, .cua/report/index.html, and prints its address.
The variable BROWSER names the program to open it with; "none" only prints.

Exits with 1 if there is no report.`,
  options: {},
  maxPositionals: 1,
  async run(_values, [file]) {
    await openPage(resolveRunOutput('report', file))
    return 0
  },
})
