import { existsSync } from 'node:fs'
import type { Cassette } from '../../cassette/cassette.ts'
import { readReachableSource } from '../../cassette/spec-source/read-source.ts'
import { StringIndex } from '../../cassette/spec-source/string-index.ts'
import { formatCount } from '../../core/text.ts'
import type { CollectionResult, CollectedTest } from './collect.ts'
import { splitSuffix, type ClassifiedCassette } from './status.ts'

/** A test that has no cassette. */
interface Candidate {
  test: CollectedTest
  /** The strings of the test and its helpers, without those of the spec's other tests. */
  strings: StringIndex
}

/**
 * Assigns an orphan to the one test without a cassette that has its tasks, or else its name. A wrong match is
 * harmless, since replay still checks the task and every frame. An orphan stays `unknown` while any candidate
 * remains unmatched.
 */
export function detectRenames(
  cassettes: ClassifiedCassette[],
  specs: Map<string, CollectionResult>,
): ClassifiedCassette[] {
  if (!cassettes.some(({ status }) => status === 'orphan')) return cassettes
  const recordedTests = new Set(cassettes.flatMap((item) => (item.status === 'exists' ? item.test : [])))
  const candidates = [...specs.values()].flatMap((collected) =>
    'tests' in collected ? listCandidates(collected.tests, recordedTests) : [],
  )
  const destinations = new Set<string>()
  const matched = cassettes.map((item): ClassifiedCassette => {
    const test = item.status === 'orphan' && findRenamedTest(item, selectCandidates(item, candidates))
    if (!test) return item
    const to = test.directory + splitSuffix(item.directory)[1]
    if (destinations.has(to) || existsSync(to)) return item
    destinations.add(to)
    recordedTests.add(test)
    return {
      directory: item.directory,
      spec: item.spec,
      cassette: item.cassette,
      status: 'renamed',
      test,
      to,
    }
  })
  const unmatched = candidates.filter(({ test }) => !recordedTests.has(test))
  return matched.map((item) => {
    const candidateCount = item.status === 'orphan' ? selectCandidates(item, unmatched).length : 0
    const reason = `its test may have been renamed, since there is no cassette for ${formatCount(candidateCount, 'test')}`
    return candidateCount > 0 ? { ...item, status: 'unknown', reason } : item
  })
}

function listCandidates(tests: CollectedTest[], recordedTests: Set<CollectedTest>): Candidate[] {
  return tests
    .filter((test) => !recordedTests.has(test))
    .map((test) => {
      const otherLines = tests.map(({ line }) => line).filter((line) => line !== test.line)
      return { test, strings: new StringIndex(readReachableSource(test.spec, otherLines)) }
    })
}

/** The candidates in the orphan's spec, and those elsewhere that have its name or one of its tasks. */
function selectCandidates({ spec, cassette }: ClassifiedCassette, candidates: Candidate[]): Candidate[] {
  const tasks = cassette ? listTasks(cassette) : []
  return candidates.filter(
    ({ test, strings }) =>
      test.spec === spec ||
      test.names.at(-1) === cassette?.data.test.at(-1) ||
      tasks.some((task) => strings.canProduce(task)),
  )
}

function listTasks({ data }: Cassette): string[] {
  return data.entries.flatMap((entry) => (entry.type === 'run' ? entry.prompt.task : []))
}

function findRenamedTest(
  { cassette }: ClassifiedCassette,
  candidates: Candidate[],
): CollectedTest | undefined {
  if (!cassette) return undefined
  const tasks = listTasks(cassette)
  const hasTasks = ({ strings }: Candidate) =>
    tasks.length > 0 && tasks.every((task) => strings.countLiterals(task) > 0)
  const hasName = ({ test }: Candidate) => test.names.at(-1) === cassette.data.test.at(-1)
  const matchLists = [
    candidates.filter(hasTasks),
    candidates.filter(hasName),
    candidates.filter(hasTasks).filter(hasName),
  ]
  return matchLists.find(({ length }) => length === 1)?.[0]?.test
}
