import { appendFileSync, writeFileSync } from 'node:fs'
import type { Reporter, TestCase, TestModule } from 'vitest/node'

const FILE = process.env.RESULTS_FILE ?? ''
const logEvent = (event: string) =>
  appendFileSync(`${FILE}.events`, `${process.uptime().toFixed(1)} s: ${event}\n`)

/** Writes the events and results of a child Vitest run to `RESULTS_FILE`, for the test that started it. */
export default class ResultsReporter implements Reporter {
  onTestRunStart(): void {
    logEvent('the run starts')
  }

  onTestCaseReady(test: TestCase): void {
    logEvent(`${test.fullName} starts`)
  }

  onTestCaseResult(test: TestCase): void {
    logEvent(`${test.fullName} ends`)
  }

  onTestRunEnd(modules: readonly TestModule[]): void {
    logEvent('the run ends')
    const results = modules
      .flatMap((module) => [...module.children.allTests()])
      .map((test) => {
        const { state, errors = [] } = test.result()
        const names = errors.map(({ name }) => name ?? '')
        return [test.fullName, { state, errors: errors.map(({ message }) => message ?? ''), names }]
      })
    writeFileSync(FILE, JSON.stringify(Object.fromEntries(results)))
  }
}
