import path from 'node:path'
import { ensureOutputDirectory } from '../../cassette/output-directory.ts'
import { escapeControls, formatCount, quoteShellArg } from '../../core/text.ts'
import { writeReport } from '../../reporters/html.ts'
import { readChangedCassettes, type CommittedPair } from '../../review/git/changed-cassettes.ts'
import { GitCommit } from '../../review/git/repository.ts'
import { listCassetteChanges } from '../../review/list-changes.ts'
import { formatMarkdown } from '../../review/output/markdown.ts'
import { formatChangeCount, formatChangeLines } from '../../review/output/terminal.ts'
import { rejectChanges } from '../../review/reject/reject-changes.ts'
import { openPage } from '../browser.ts'
import { defineCommand } from '../command.ts'
import { UsageError } from '../exit.ts'
import { findOutputDirectory, findProjectRoot, formatPath } from '../files.ts'
import { findCassetteDirectories } from '../inventory/stored.ts'
import { printJson } from '../table.ts'

export const command = defineCommand({
  name: 'review',
  help: `[flags]

Compares the project's cassettes with those of a Git commit, and lists each distinct change once, the
most suspect first. It runs no test.

  --base <ref>   The commit to compare with. The default is HEAD
  --json         The changes as a JSON array
  --markdown     The changes as a table for a pull request
  --open         Show old and new close-ups in a browser
  --reject <id>  Take a change out of every cassette, and keep the others. It may be repeated.
                 The remaining changes are listed afterwards`,
  options: {
    base: { type: 'string' },
    json: { type: 'boolean' },
    markdown: { type: 'boolean' },
    open: { type: 'boolean' },
    reject: { type: 'string', multiple: true },
  },
  async run({ base = 'HEAD', json, markdown, open, reject }) {
    if ([json, markdown, open, reject].filter(Boolean).length > 1)
      throw new UsageError('Choose one of --json, --markdown, --open and --reject.')
    const root = findProjectRoot()
    const commit = new GitCommit(root, base)
    const readPairs = () => readChangedCassettes(commit, root, findCassetteDirectories(root))
    if (reject) await rejectAndPrint(readPairs(), reject, base)
    const { changes, images } = await listCassetteChanges(readPairs(), { root, includesCloseUps: open })
    const reviewCommand = `npx vitest-cua review${base === 'HEAD' ? '' : ` --base ${quoteShellArg(base)}`}`
    if (json) printJson(changes)
    else if (markdown) console.log(formatMarkdown(changes))
    else if (changes.length === 0) console.log(escapeControls(`No cassette differs from ${base}.`))
    else if (open) {
      ensureOutputDirectory(findOutputDirectory())
      const file = path.join(findOutputDirectory(), 'review.html')
      const startedAt = new Date().toISOString()
      await writeReport(
        { startedAt, duration: 0, mode: 'replay', tests: [], changes, reviewCommand, images },
        file,
      )
      await openPage(file)
    } else {
      console.log(escapeControls(`${formatChangeCount(changes)} since ${base}, the most suspect first:\n`))
      console.log(formatChangeLines(changes).join('\n'))
      console.log(`\nSee them:    ${reviewCommand} --open\nReject one:  ${reviewCommand} --reject <id>`)
    }
    return 0
  },
})

async function rejectAndPrint(pairs: Iterable<CommittedPair>, ids: string[], base: string): Promise<void> {
  const rejections = await rejectChanges(pairs, new Set(ids), findOutputDirectory())
  for (const { directory, obstacle } of rejections) {
    const line = obstacle
      ? `restored whole  ${formatPath(directory)}: the change cannot be taken out alone, because ${obstacle}`
      : `rejected in     ${formatPath(directory)}`
    console.log(line)
  }
  console.log(`Rejected ${ids.join(', ')} in ${formatCount(rejections.length, 'cassette')}.`)
  const restoredCount = rejections.filter(({ obstacle }) => obstacle).length
  if (restoredCount > 0) {
    console.log(
      escapeControls(
        `${formatCount(restoredCount, 'cassette')} went back to ${base} whole, without the other changes. Fix the app, then run --accept or --heal again.`,
      ),
    )
  }
  console.log('To undo this: npx vitest-cua restore <part of a path>\n')
}
