import { mkdirSync, readdirSync, renameSync, rmdirSync, rmSync } from 'node:fs'
import { dirname } from 'node:path'
import { createInterface } from 'node:readline/promises'
import { BackupStore } from '../../cassette/backups.ts'
import { formatCount } from '../../core/text.ts'
import { defineCommand } from '../command.ts'
import { UsageError } from '../exit.ts'
import { findOutputDirectory, formatPath } from '../files.ts'
import { describeStatus, buildInventory } from '../inventory/index.ts'
import type { ClassifiedCassette } from '../inventory/status.ts'
import { formatTable } from '../table.ts'

const ACTION_BY_STATUS = { orphan: 'remove', renamed: 'move', unknown: 'keep', exists: 'keep' }

export const command = defineCommand({
  name: 'prune',
  help: `[filters] [flags]

Removes cassettes whose tests are gone, and moves those of renamed tests to their new directories. It shows
them first, and asks. A cassette is kept if its test is skipped, or its spec is left out or fails to load.
What it removes can be restored with "vitest-cua restore". A filter is a part of a path.

  -y, --yes            Don't ask. Without it and without a terminal, nothing is changed
  --check              Change nothing, and exit with 1 if there is something to do
  -c, --config <file>  Vitest's config`,
  options: {
    yes: { type: 'boolean', short: 'y' },
    check: { type: 'boolean' },
    config: { type: 'string', short: 'c' },
  },
  maxPositionals: Infinity,
  async run({ yes, check, config }, filters) {
    if (yes && check) throw new UsageError("--yes and --check can't be used together. Choose one of them.")
    const unmatchedCassettes = (await buildInventory(filters, config)).filter(
      ({ status }) => status !== 'exists',
    )
    const rows = unmatchedCassettes.map((item) => [
      ACTION_BY_STATUS[item.status],
      formatPath(item.directory),
      describeStatus(item),
    ])
    if (rows.length > 0) console.log(`${formatTable(['Plan', 'Cassette', 'Test'], rows)}\n`)

    const prunableCassettes = unmatchedCassettes.filter(({ status }) => status !== 'unknown')
    if (prunableCassettes.length === 0) {
      console.log('Nothing to prune.')
      return 0
    }
    if (check || !(yes || (await promptForConfirmation()))) {
      console.log('Nothing was changed. To go ahead, run this with --yes.')
      return check ? 1 : 0
    }
    prunableCassettes.forEach(pruneCassette)
    const movedCount = prunableCassettes.filter(({ status }) => status === 'renamed').length
    console.log(
      `Removed ${formatCount(prunableCassettes.length - movedCount, 'cassette')}, and moved ${movedCount}.`,
    )
    if (prunableCassettes.length > movedCount) console.log('To undo a removal: npx vitest-cua restore')
    return 0
  },
})

async function promptForConfirmation(): Promise<boolean> {
  if (!process.stdin.isTTY || !process.stdout.isTTY) return false
  const terminal = createInterface({ input: process.stdin, output: process.stdout })
  // Ctrl-C and Ctrl-D reject the question.
  const answer = await terminal.question('Go ahead? [y/N] ').catch(() => '')
  terminal.close()
  return /^y(es)?$/i.test(answer.trim())
}

function pruneCassette(item: ClassifiedCassette): void {
  if (item.status === 'renamed') {
    mkdirSync(dirname(item.to), { recursive: true })
    renameSync(item.directory, item.to)
  } else {
    new BackupStore(findOutputDirectory()).createBackup(item.directory, 'pruned')
    rmSync(item.directory, { recursive: true })
  }
  const specDirectory = dirname(item.directory)
  for (const directory of [specDirectory, dirname(specDirectory)])
    if (readdirSync(directory).length === 0) rmdirSync(directory)
}
