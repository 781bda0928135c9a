import * as fs from 'node:fs'
import { join } from 'node:path'
import * as v from 'valibot'
import { makeProject, REPOSITORY, type Project } from '../../test/support/project.ts'
import type { Case } from '../corpus/flow.ts'

export interface RunOptions {
  /** Flags for `vitest-cua run`. */
  flags?: string[]
  /** How many tests run at once. */
  workers: number
  /** The most cases in one spec file, and so in one worker process. */
  perFile?: number
  /** Returns the `__cassettes__` directory with a case's recording. */
  cassettes?: (run: Case) => string | undefined
  /** The module of bench/corpus whose `defineCases` declares a file's tests. */
  spec?: (first: Case) => string
}

export interface Result extends Case {
  passed: boolean
  error: string
  /** The whole test in ms, with its fixtures. */
  duration: number
  /** The lines that the app logged. */
  log: string[]
  measures: Record<string, number>
  /** The directory of the spec file and its `__cassettes__`. */
  directory: string
  /** The project's root directory. */
  root: string
}

const Report = v.object({
  testResults: v.array(
    v.object({
      name: v.string(),
      message: v.string(),
      assertionResults: v.array(
        v.object({
          title: v.string(),
          status: v.string(),
          duration: v.nullish(v.number(), 0),
          failureMessages: v.array(v.string()),
        }),
      ),
    }),
  ),
})

/** Runs the cases in one real Vitest run of a new project. The results are in the order of the cases. */
export async function runCases(cases: Case[], options: RunOptions): Promise<Result[]> {
  if (cases.length === 0) return []
  const project = createInstalledProject()
  const names = new Map<Case, string>()
  for (const [index, group] of groupIntoFiles(cases, options.perFile ?? 1).entries()) {
    const name = `run-${String(index).padStart(4, '0')}`
    const module = options.spec?.(group[0]!) ?? 'spec.ts'
    const call = `defineCases(${JSON.stringify(group)}, import.meta.dirname)`
    project.write(`${name}/flow.test.ts`, `import { defineCases } from '../corpus/${module}'\n${call}\n`)
    for (const run of group) {
      names.set(run, name)
      const recorded = options.cassettes?.(run)
      if (recorded) fs.cpSync(recorded, project.path(`${name}/__cassettes__`), { recursive: true })
    }
  }
  const { flags = [], workers } = options
  const reporting = ['--reporter=dot', '--reporter=json', '--outputFile.json=results.json']
  const { output } = await project.cli(['run', `--maxWorkers=${workers}`, ...reporting, ...flags])
  if (!project.exists('results.json')) throw new Error(`Vitest gave no results:\n${output}`)
  project.write('output.txt', output)
  const { testResults } = v.parse(Report, JSON.parse(project.read('results.json')))

  return cases.map((run) => {
    const name = names.get(run) ?? ''
    const file = testResults.find((result) => result.name === project.path(`${name}/flow.test.ts`))
    const test = file?.assertionResults.find(({ title }) => title === run.flow.name)
    const readOutputFile = (extension: string) => {
      const path = `${name}/${run.flow.name}.${extension}`
      return project.exists(path) ? project.read(path) : ''
    }
    return {
      ...run,
      passed: test?.status === 'passed',
      error: test?.failureMessages.join('\n') ?? `The test did not run. ${file?.message ?? output}`,
      duration: test?.duration ?? 0,
      log: readOutputFile('log').split('\n').filter(Boolean),
      measures: v.parse(v.record(v.string(), v.number()), JSON.parse(readOutputFile('json') || '{}')),
      directory: project.path(name),
      root: project.root,
    }
  })
}

/** A cassette belongs to a test's name, so no file can hold a flow twice. */
function groupIntoFiles(cases: Case[], perFile: number): Case[][] {
  const files: Case[][] = []
  for (const run of cases) {
    const canAddCase = (file: Case[]) =>
      file.length < perFile && file.every(({ flow }) => flow.name !== run.flow.name)
    const file = files.find(canAddCase)
    if (file) file.push(run)
    else files.push([run])
  }
  return files
}

const CONFIG = `import { defineConfig } from 'vitest/config'
import { BaseSequencer } from 'vitest/node'
import { cua } from 'vitest-cua/plugin'

class InOrder extends BaseSequencer {
  async sort(files) {
    return files.toSorted((a, b) => a.moduleId.localeCompare(b.moduleId))
  }
}

export default defineConfig({ plugins: [cua({ reuseTasks: false })], test: { sequence: { sequencer: InOrder } } })
`

/** A project with a copy of the package, which Vitest loads as it does an installed one, and not as source. */
function createInstalledProject(): Project {
  const project = makeProject({ 'vitest.config.ts': CONFIG })
  fs.rmSync(project.path('node_modules/vitest-cua'))
  for (const part of ['package.json', 'dist', 'assets'])
    fs.cpSync(join(REPOSITORY, part), project.path(`node_modules/vitest-cua/${part}`), { recursive: true })
  project.link('vitest-cua/node_modules', join(REPOSITORY, 'node_modules'))
  for (const name of ['nock', 'pixelmatch', 'sharp', '@nut-tree-fork/nut-js']) project.link(name)
  fs.cpSync(join(import.meta.dirname, '../corpus'), project.path('corpus'), { recursive: true })
  return project
}
