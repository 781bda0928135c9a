import { expect, test } from 'vitest'
import { copyFixtureProject } from '../support/project.ts'

test.for([true, false])(
  'each cuaTest has its line number, and other tests capture no stack trace (viteModuleRunner: %s)',
  async (usesViteRunner) => {
    const project = copyFixtureProject('test-location')
    const runnerFlag = `--experimental.viteModuleRunner=${usesViteRunner}`
    await project.cli(['run', runnerFlag, '--reporter=json', '--outputFile=results.json'])
    const [{ assertionResults }] = JSON.parse(project.read('results.json')).testResults
    expect(assertionResults.map(({ title, location }) => [title, location?.line])).toEqual([
      ['plain', undefined],
      ['direct', 8],
      ['row 1', 10],
      ['row 2', 10],
      ['by a helper', 12],
    ])
  },
)
