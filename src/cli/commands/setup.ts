import { existsSync, mkdirSync, writeFileSync } from 'node:fs'
import { dirname } from 'node:path'
import { defineCommand } from '../command.ts'
import { formatPath } from '../files.ts'
import { CONTAINER_NEXT_STEPS, planContainer } from '../setup/container.ts'
import { planSetup } from '../setup/plan.ts'
import { confirmSkill, isSkillInstalled, planSkill } from '../setup/skill.ts'
import { formatTable } from '../table.ts'

export const command = defineCommand({
  name: 'setup',
  help: `[--container] [--skill] [--dry-run]

Prepares the project in this directory: a Vitest config, a first test, package scripts, .gitignore,
.gitattributes, and what makes \`vitest --record\` work. It adds only what is missing.

  --container  Also write a Dockerfile, a script that runs it, a dev container and a CI workflow
  --skill      Also install the skill that teaches a coding agent to record tests
  --dry-run    Say what would be added, and write nothing`,
  options: { container: { type: 'boolean' }, skill: { type: 'boolean' }, 'dry-run': { type: 'boolean' } },
  async run({ container, skill, 'dry-run': dryRun }) {
    const { changes, vitest, manager } = planSetup()
    if (container) changes.push(...planContainer(manager))
    if (skill || (!dryRun && (await confirmSkill()))) changes.push(...planSkill())
    const writes = changes.filter((change) => 'file' in change)
    const rows = writes.map(({ file, description }) => [
      formatPath(file),
      existsSync(file) ? 'added to' : 'new',
      description,
    ])
    if (!dryRun)
      for (const { file, text } of writes) {
        mkdirSync(dirname(file), { recursive: true })
        writeFileSync(file, text)
      }

    if (changes.length === 0) console.log('This project is set up already. Nothing was changed.')
    if (writes.length > 0) console.log(formatTable(['File', 'Change', 'What'], rows))
    for (const change of changes) if ('todo' in change) console.log(`\nLeft for you: ${change.todo}`)
    if (dryRun) console.log('\nNothing was written.')
    else if (container) console.log(CONTAINER_NEXT_STEPS)
    else if (changes.length > 0) {
      console.log(`
Next:
  Check this machine:           ${vitest} doctor
  Record by hand:               ${vitest} run --record --manual
  Or by your coding agent:      ${vitest} drive start
  Or by Claude (billed):        ${vitest} run --record
  Replay:                       ${vitest} run`)
    }
    if (!skill && !isSkillInstalled())
      console.log(`\nTo teach your coding agent to write and record tests: ${vitest} setup --skill`)
    return 0
  },
})
