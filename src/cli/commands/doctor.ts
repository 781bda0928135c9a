import { formatCount, escapeControls } from '../../core/text.ts'
import { defineCommand } from '../command.ts'
import type { Finding } from '../doctor/finding.ts'
import { checkCredentials, checkNode, checkVitest } from '../doctor/project.ts'

export const command = defineCommand({
  name: 'doctor',
  help: `[--online]

Checks Node, Vitest, system packages, confinement and credentials, starts a desktop, and prints
the command that fixes each problem. It sends no request by default.

  --online  Also send one small request to check the key, the model and the tool version.
            It costs about $0.01 with the default model.

Exits with 1 if tests can't replay here, or if that request fails.
A warning, such as for missing credentials, leaves it 0.`,
  options: { online: { type: 'boolean' } },
  async run({ online }) {
    const stateCounts = { ok: 0, warning: 0, problem: 0 }
    for await (const { subject, state, detail, remedy } of runChecks(online)) {
      stateCounts[state]++
      const lines = escapeControls(remedy ? `${detail}\n${remedy}` : detail)
      console.log(`${state.padEnd(9)}${subject.padEnd(14)}${lines.replaceAll('\n', `\n${' '.repeat(23)}`)}`)
    }
    console.log(
      `\n${formatCount(stateCounts.problem, 'problem')}, ${formatCount(stateCounts.warning, 'warning')}`,
    )
    return stateCounts.problem > 0 ? 1 : 0
  },
})

async function* runChecks(isOnline = false): AsyncGenerator<Finding> {
  yield checkNode()
  yield checkVitest()
  yield* (await import('../doctor/system.ts')).checkSystem()
  yield await checkCredentials()
  if (isOnline) yield await (await import('../doctor/online.ts')).checkApi()
}
