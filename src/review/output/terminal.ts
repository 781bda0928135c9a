import type { DistinctChange } from '../../core/distinct-change.ts'
import { escapeControls, formatCount, truncateText } from '../../core/text.ts'

const MAX_TEST_NAMES = 4

export const toSingleLine = (text: string): string =>
  escapeControls(text).replaceAll(/[\n\t\u2028\u2029]+/g, ' ')

/** Such as `3 distinct changes in 8 tests`. */
export function formatChangeCount(changes: DistinctChange[]): string {
  const testCount = new Set(changes.flatMap(({ cassettes }) => cassettes)).size
  return `${formatCount(changes.length, 'distinct change')} in ${formatCount(testCount, 'test')}`
}

export function formatTestNames({ tests }: DistinctChange): string {
  const names = tests.slice(0, MAX_TEST_NAMES).map((name) => truncateText(name, 80))
  return `${names.join(', ')}${tests.length > names.length ? ` and ${tests.length - names.length} more` : ''}`
}

/** Returns two or three lines for each of the first `maxCount` changes. */
export function formatChangeLines(changes: DistinctChange[], maxCount = Infinity): string[] {
  const lines = changes.slice(0, maxCount).flatMap((change) => {
    const { id, description, screenCount, tests, command } = change
    const indent = ' '.repeat(id.length + 4)
    const screens = screenCount > 0 ? `${formatCount(screenCount, 'screen')} in ` : ''
    return [
      `  ${id}  ${description}`,
      `${indent}${screens}${formatCount(tests.length, 'test')}: ${formatTestNames(change)}`,
      ...(command ? [`${indent}If it is intended: ${command}`] : []),
    ]
  })
  if (changes.length > maxCount) lines.push(`  and ${changes.length - maxCount} more, in the report`)
  return lines.map(toSingleLine)
}
