import { availableParallelism } from 'node:os'
import { defineConfig } from 'vitest/config'
import { findNodeProblem } from './src/cli/node-version.ts'
import { buildPackage } from './test/support/build.ts'

const problem = findNodeProblem()
if (problem) throw new Error(`${problem.cause} ${problem.remedy}`)

// A global setup would come too late for the examples' config, which imports the built plugin.
buildPackage()

export default defineConfig({
  test: {
    // Most tests wait for a screen to settle, so there is room for more workers than cores.
    maxWorkers: 2 * availableParallelism() + 1,
    projects: [
      'examples',
      {
        test: {
          name: 'package',
          setupFiles: 'test/support/clean-up.ts',
          include: ['test/**/*.test.ts'],
          exclude: ['test/fixtures/**'],
          testTimeout: 120_000,
          hookTimeout: 120_000,
        },
      },
    ],
  },
})
