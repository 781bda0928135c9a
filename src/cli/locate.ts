import { basename, resolve } from 'node:path'
import { hasCassette, readCassette, type Cassette } from '../cassette/cassette.ts'
import { CASSETTE_FILE } from '../cassette/paths.ts'
import { CuaError } from '../core/errors.ts'
import { formatCount, quoteText } from '../core/text.ts'
import { findDirectoryWith, formatPath } from './files.ts'
import { findCassettes, type StoredCassette } from './inventory/stored.ts'

const MAX_CHOICES = 20

/**
 * Resolves `target` as a path from the working directory or an ancestor, or else as a substring of exactly one
 * cassette's test name or path.
 */
export function locateCassette(target: string): Cassette {
  const path = resolve(findDirectoryWith(target) ?? '.', target)
  if (hasCassette(path) || basename(path) === CASSETTE_FILE) return readCassette(path)

  const getTestName = ({ cassette }: StoredCassette) => cassette?.data.test.join(' > ') ?? ''
  const cassettes = findCassettes(process.cwd())
  const exactMatches = cassettes.filter((item) => getTestName(item) === target || item.spec === path)
  const query = target.toLowerCase()
  const [firstMatch, ...otherMatches] =
    exactMatches.length > 0
      ? exactMatches
      : cassettes.filter((item) =>
          `${formatPath(item.directory)} ${getTestName(item)}`.toLowerCase().includes(query),
        )
  if (!firstMatch)
    throw new CuaError(
      `No cassette matches ${quoteText(target, 200)}. List them with: npx vitest-cua cassettes`,
    )
  if (otherMatches.length === 0) return readCassette(firstMatch.directory)
  const choices = [firstMatch, ...otherMatches]
    .slice(0, MAX_CHOICES)
    .map(({ directory }) => `\n  ${formatPath(directory)}`)
  throw new CuaError(
    `${formatCount(otherMatches.length + 1, 'cassette')} match ${quoteText(target)}. Name one:${choices.join('')}`,
  )
}
