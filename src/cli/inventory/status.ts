import { existsSync } from 'node:fs'
import { basename, dirname, join } from 'node:path'
import { getCassetteDirectory } from '../../cassette/paths.ts'
import type { CollectionResult, CollectedTest } from './collect.ts'
import { createConditionalTestPredicate } from './conditional-tests.ts'
import type { StoredCassette } from './stored.ts'

/**
 * Whether a cassette's test still exists. `unknown` means that it cannot be determined, and `prune` keeps the
 * cassette.
 */
export type CassetteStatus =
  | { status: 'exists'; test: CollectedTest }
  | { status: 'renamed'; test: CollectedTest; to: string }
  | { status: 'orphan' | 'unknown'; reason: string }

export type ClassifiedCassette = StoredCassette & CassetteStatus

/** Splits off the platform suffix, from the first dot, that a host desktop recording has in its directory name. */
export function splitSuffix(directory: string): [base: string, suffix: string] {
  const [name = '', suffix = ''] = basename(directory).split(/(\..*)/)
  return [join(dirname(directory), name), suffix]
}

export function classifyCassettes(
  stored: StoredCassette[],
  specs: Map<string, CollectionResult>,
): ClassifiedCassette[] {
  const tests = [...specs.values()].flatMap((spec) => ('tests' in spec ? spec.tests : []))
  const testsByDirectory = new Map(tests.map((test) => [test.directory, test]))
  return stored.map((item) => {
    const test = testsByDirectory.get(splitSuffix(item.directory)[0])
    return {
      ...item,
      ...(test ? { status: 'exists', test } : classifyUnmatchedCassette(item, specs.get(item.spec))),
    }
  })
}

/** A spec is read once, and only if one of its cassettes has no test. */
const conditionalTestPredicates = new WeakMap<CollectionResult, (names: string[]) => boolean>()

function classifyUnmatchedCassette(
  { directory, spec, cassette }: StoredCassette,
  collected: CollectionResult | undefined,
): CassetteStatus {
  const createUnknownStatus = (reason: string): CassetteStatus => ({ status: 'unknown', reason })
  if (!existsSync(spec)) return { status: 'orphan', reason: 'its spec is gone' }
  if (!collected) return createUnknownStatus("Vitest's config leaves its spec out")
  if ('problem' in collected) return createUnknownStatus(collected.problem)

  if (!cassette) return createUnknownStatus("the cassette can't be read, so its test's name is not known")
  const names = cassette.data.test
  const mayBeConditional = conditionalTestPredicates.getOrInsertComputed(collected, () =>
    createConditionalTestPredicate(spec, collected.tests),
  )
  if (mayBeConditional(names))
    return createUnknownStatus('its test was not defined, but the spec can still produce its name')
  const [base] = splitSuffix(directory)
  const sameNameTests = collected.tests.filter((test) => test.names.join('\0') === names.join('\0'))
  if (
    sameNameTests.length > 0 &&
    /_[\da-f]+$/.test(base) &&
    !sameNameTests.some((sameNameTest) => isDuplicateDirectory(sameNameTest, base))
  ) {
    return createUnknownStatus('it belongs to a Vitest project that this config lacks')
  }
  return { status: 'orphan', reason: 'its spec has no such test' }
}

function isDuplicateDirectory(sameNameTest: CollectedTest, directory: string): boolean {
  return Array.from({ length: 100 }, (_, occurrence) =>
    getCassetteDirectory({ ...sameNameTest, occurrence }),
  ).includes(directory)
}
