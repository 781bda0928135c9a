import { existsSync } from 'node:fs'
import { readReachableSource } from '../../cassette/spec-source/read-source.ts'
import { formatPath } from '../files.ts'
import { collectSpecs } from './collect.ts'
import { detectRenames } from './renames.ts'
import { classifyCassettes, type ClassifiedCassette } from './status.ts'
import { findCassettes } from './stored.ts'

/** Classifies the cassettes below the working directory whose path contains one of `filters`. */
export async function buildInventory(filters: string[], config?: string): Promise<ClassifiedCassette[]> {
  const stored = findCassettes(process.cwd())
  const matchesFilters = ({ directory, spec }: { directory: string; spec: string }) =>
    filters.length === 0 ||
    filters.some((filter) => [directory, spec].some((file) => formatPath(file).includes(filter)))
  const specs = new Set(stored.filter(matchesFilters).map(({ spec }) => spec))
  if (specs.size === 0) return []
  // A missing spec may have been renamed, so every spec that uses `cuaTest` is then collected.
  const hasMissingSpec = [...specs].some((spec) => !existsSync(spec))
  const collected = await collectSpecs(
    (spec) => specs.has(spec) || (hasMissingSpec && readReachableSource(spec).includes('cuaTest')),
    config,
  )
  return detectRenames(classifyCassettes(stored, collected), collected).filter(matchesFilters)
}

/** The name of the test that a cassette belongs or belonged to. */
export function getTestName(item: ClassifiedCassette): string {
  return (item.status === 'exists' ? item.test.names : (item.cassette?.data.test ?? [])).join(' > ')
}

export function describeStatus(item: ClassifiedCassette): string {
  if (item.status === 'exists') return 'exists'
  if (item.status === 'renamed')
    return `renamed to "${item.test.names.join(' > ')}" in ${formatPath(item.test.spec)}`
  return `${item.status}: ${item.reason}`
}
