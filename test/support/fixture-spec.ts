import { cpSync } from 'node:fs'
import { expect } from 'vitest'
import { readCassette } from '../../src/cassette/cassette.ts'
import { getCassetteDirectory as resolveCassetteDirectory, toRelativePath } from '../../src/cassette/paths.ts'
import { startStandIn, type Scripts } from '../../src/stand-in/index.ts'
import { hashDirectory } from './pad.ts'
import { copyFixtureProject, type RunOptions } from './project.ts'
import { createNameFilter } from './scenarios.ts'

type Environment = RunOptions['env']

export type FixtureSpec = ReturnType<typeof copyFixtureSpec>

/** Copies the fixture project `projectName`, and addresses the tests and cassettes of its `specFile` by test name. */
export function copyFixtureSpec(projectName: string, specFile: string) {
  const project = copyFixtureProject(projectName)
  const getCassetteDirectory = (name: string) =>
    resolveCassetteDirectory({ spec: project.path(specFile), names: name.split(' > ') })
  const getCassettePath = (name: string) => toRelativePath(project.root, getCassetteDirectory(name))

  function runTests(names: string[], args: string[] = [], env: Environment = {}) {
    return project.run([specFile, ...args, ...createNameFilter(...names)], { env })
  }

  /** Runs the tests against a stand-in that serves `scripts`, and adds what it received to the result. */
  async function runWithStandIn(names: string[], args: string[], scripts: Scripts, env: Environment = {}) {
    await using standIn = await startStandIn({ scripts })
    const result = await runTests(names, args, { ...standIn.env, ...env })
    return { ...result, requests: standIn.requests, refusals: standIn.refusals, standInEnv: standIn.env }
  }

  return {
    ...project,
    getCassettePath,
    getCassetteDirectory,
    runTests,
    runWithStandIn,
    readCassette: (name: string) => readCassette(getCassetteDirectory(name)),
    readCassetteText: (name: string) => project.read(`${getCassettePath(name)}/cassette.json`),
    hashCassette: (name: string) => hashDirectory(getCassetteDirectory(name)),

    /** Records the tests, which must pass. Starts nothing if `names` is empty. */
    async recordTests(names: string[], scripts: Scripts = {}): Promise<void> {
      if (names.length === 0) return
      const { code, output } = await runWithStandIn(names, ['--record'], scripts)
      expect(code, output).toBe(0)
    },

    /** Gives each of the tests a copy of the cassette in `sourceDirectory`, which saves recording it again. */
    installCassette(sourceDirectory: string, names: string[]): void {
      for (const directory of names.map(getCassetteDirectory))
        if (directory !== sourceDirectory) cpSync(sourceDirectory, directory, { recursive: true })
    },
  }
}
