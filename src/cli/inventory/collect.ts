import { resolve } from 'node:path'
import { pathToFileURL } from 'node:url'
import type { RunnerTestFile } from 'vitest'
import type * as VitestNode from 'vitest/node'
import { CuaError, getErrorMessage } from '../../core/errors.ts'
import { getIdentities } from '../../runner/identity.ts'
import { resolveVitest } from '../project-vitest.ts'

export interface CollectedTest {
  spec: string
  names: string[]
  project: string
  directory: string
  line: number
}

/** A spec's `cuaTest`s in all projects, including skipped ones, or the reason that collection failed. */
export type CollectionResult = { tests: CollectedTest[] } | { problem: string }

/** Runs Vitest's collection on the specs that `isSelected` accepts. Static analysis would miss computed test names. */
export async function collectSpecs(
  isSelected: (spec: string) => boolean,
  config?: string,
): Promise<Map<string, CollectionResult>> {
  const vitest = await openVitest(config)
  try {
    const specifications = (await vitest.globTestSpecifications()).filter(({ moduleId }) =>
      isSelected(resolve(moduleId)),
    )
    if (specifications.length === 0) return new Map()
    await vitest.collectTests(specifications)
    const files = new Map(vitest.state.getFiles().map((file) => [file.id, file]))
    const specificationsByPath = Map.groupBy(specifications, ({ moduleId }) => resolve(moduleId))
    return new Map(
      [...specificationsByPath].map(([spec, projectSpecifications]) => [
        spec,
        getCollectedTests(spec, projectSpecifications, files),
      ]),
    )
  } finally {
    await vitest.close()
  }
}

export async function openVitest(config: string | undefined): Promise<VitestNode.Vitest> {
  const { createVitest }: typeof VitestNode = await import(pathToFileURL(resolveVitest('vitest/node')).href)
  Object.assign(process.env, { CUA_MODE: 'replay', VITEST: 'true', NODE_ENV: process.env.NODE_ENV ?? 'test' })
  const options = { watch: false, allowOnly: true, passWithNoTests: true, reporters: [{}] }
  try {
    return await createVitest('test', { ...options, config, coverage: { enabled: false } })
  } catch (error) {
    throw new CuaError(
      `Vitest can't load this project's config, so its tests and options are not known: ${getErrorMessage(error)}`,
    )
  }
}

function getCollectedTests(
  spec: string,
  projectSpecifications: VitestNode.TestSpecification[],
  files: Map<string, RunnerTestFile>,
): CollectionResult {
  const tests: CollectedTest[] = []
  for (const { testModule: module, project } of projectSpecifications) {
    const file = module && files.get(module.id)
    if (!file || module.state() === 'queued') return { problem: 'its spec did not finish loading' }
    const [error] = [module, ...module.children.allSuites()].flatMap((suite) => suite.errors())
    if (error) return { problem: `its spec fails to load: ${error.message?.split('\n')[0]}` }
    const context = project.getProvidedContext().cua
    if (!context) return { problem: "Vitest's config lacks the plugin" }
    for (const { names, directory, line = 0 } of getIdentities(file, context).values()) {
      tests.push({ spec, names, directory, line, project: context.project })
    }
  }
  return { tests }
}
