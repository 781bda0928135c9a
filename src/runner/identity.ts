import path from 'node:path'
import type { RunnerTask, RunnerTestFile } from 'vitest'
import { getCassetteDirectory, toRelativePath } from '../cassette/paths.ts'
import { computeHash } from '../core/hash.ts'
import { TAG } from './context.ts'
import type { RunContext } from '../session/host.ts'
import type { Identity } from '../session/host.ts'

type ProjectContext = Pick<RunContext, 'root' | 'projectRoot' | 'project'>

const cache = new WeakMap<RunnerTestFile, Map<RunnerTask, Identity>>()

/** Every `cuaTest` of a collected file, skipped ones too. */
export function getIdentities(file: RunnerTestFile, context: ProjectContext): Map<RunnerTask, Identity> {
  return cache.getOrInsertComputed(file, () => computeIdentities(file, context))
}

function computeIdentities(
  file: RunnerTestFile,
  { root, projectRoot, project }: ProjectContext,
): Map<RunnerTask, Identity> {
  const identities = new Map<RunnerTask, Identity>()
  const occurrenceCounts = new Map<string, number>()
  const visit = (task: RunnerTask, names: string[]): void => {
    if (task.type === 'suite') return task.tasks.forEach((inner) => visit(inner, [...names, inner.name]))
    if (!task.tags?.includes(TAG)) return
    const occurrence = occurrenceCounts.get(JSON.stringify(names)) ?? 0
    occurrenceCounts.set(JSON.stringify(names), occurrence + 1)
    const directory = getCassetteDirectory({ spec: file.filepath, names, occurrence, project })
    identities.set(task, {
      names,
      name: names.join(' > '),
      file: toRelativePath(root, file.filepath),
      line: task.location?.line,
      directory,
      key: `${path.basename(directory).slice(0, 24)}-${computeHash(path.basename(projectRoot === root ? '' : projectRoot), toRelativePath(projectRoot, directory)).slice(0, 10)}`,
    })
  }
  visit(file, [])
  return identities
}
