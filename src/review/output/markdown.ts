import type { DistinctChange } from '../../core/distinct-change.ts'
import { formatChangeCount, formatTestNames, toSingleLine } from './terminal.ts'

/** GitHub limits a comment to 65,536 characters. */
const MAX_TABLE_LENGTH = 60_000

/** A code span is the only Markdown in which mentions, links and issue references stay inert. */
function formatCodeCell(text: string): string {
  const longestRun = Math.max(0, ...(text.match(/`+/g) ?? []).map(({ length }) => length))
  const fence = '`'.repeat(longestRun + 1)
  // A backslash before a pipe would cancel the pipe's escape in some renderers.
  return `${fence} ${toSingleLine(text)
    .replaceAll(/\\(?=\|)/g, '\\ ')
    .replaceAll('|', '\\|')} ${fence}`
}

export function formatMarkdown(changes: DistinctChange[]): string {
  if (changes.length === 0) return '### vitest-cua: no cassette changed'
  const lines = [
    `### vitest-cua: ${formatChangeCount(changes)}`,
    '',
    '| Id | Change, the most suspect first | Screens | Tests |',
    '|---|---|--:|---|',
  ]
  let length = 0
  for (const [index, change] of changes.entries()) {
    const row = `| \`${change.id}\` | ${formatCodeCell(change.description)} | ${change.screenCount} | ${formatCodeCell(formatTestNames(change))} |`
    length += row.length + 1
    if (length > MAX_TABLE_LENGTH) {
      lines.push('', `${changes.length - index} more changes are omitted.`)
      break
    }
    lines.push(row)
  }
  return [
    ...lines,
    '',
    'To see them, check out the branch and run `npx vitest-cua review --open --base <ref>`.',
  ].join('\n')
}
