import { statSync } from 'node:fs'
import type { TestError } from 'vitest'
import type { Reporter, TestCase, TestModule, TestRunEndReason, TestSpecification, Vitest } from 'vitest/node'
import { toRelativePath } from '../cassette/paths.ts'
import { isCI } from '../core/env-flags.ts'
import { getErrorMessage } from '../core/errors.ts'
import type { Mode } from '../core/mode.ts'
import { mergeImages, spoolImages } from '../reporters/image-spool.ts'
import type { ReportData } from '../reporters/report-data.ts'
import { formatSummary, type RunOutcome } from '../reporters/summary.ts'
import { ARTIFACT, TAG } from './context.ts'
import { FailurePreface } from './failure-preface.ts'
import type { PendingRecording } from '../strategies/verify.ts'
import { createOutputDirectory, getOutputPaths, removeRunState, writeStderr } from '../session/output.ts'
import {
  collectResults,
  findLastArtifact,
  formatError,
  getSuiteFailures,
  toReportTest,
  type RunResults,
} from './report-tests.ts'
import { groupStoredChanges, type RunChanges } from './run-changes.ts'
import { markWatchRunStarted } from './run-mode.ts'
import { getRunMonitor, type RunMonitor } from './run-monitor.ts'

/** These modes relax or replace a stored baseline, which a person has to review. */
const MODES_REFUSED_IN_CI = new Set<Mode>(['accept', 'heal', 'calibrate'])

/** Runs alongside the user's reporters. It promotes recordings, since a test's result is final only here. */
export class CuaReporter implements Reporter {
  readonly #vitest: Vitest
  readonly #output: ReturnType<typeof getOutputPaths>
  readonly #monitor: RunMonitor
  readonly #preface: FailurePreface
  #mode: Mode
  #startedAt = new Date()
  #previousLogSize = 0
  #specificationCount = 0
  #runErrors: string[] = []
  #outcomes: RunOutcome = { promoted: new Set(), problems: [] }
  readonly #promoted: PendingRecording[] = []

  constructor(vitest: Vitest, mode: Mode) {
    this.#vitest = vitest
    this.#mode = mode
    this.#preface = new FailurePreface(vitest)
    this.#output = getOutputPaths(vitest.config.root)
    this.#monitor = getRunMonitor(vitest, mode)
  }

  get #isMerging(): boolean {
    return Boolean(this.#vitest.config.mergeReports)
  }

  async onTestRunStart(specifications: readonly TestSpecification[]): Promise<void> {
    this.#specificationCount = specifications.length
    this.#preface.onRunStart()
    this.#runErrors = []
    this.#startedAt = new Date()
    this.#outcomes = { promoted: new Set(), problems: [] }
    if (this.#vitest.config.watch) markWatchRunStarted()
    this.#previousLogSize = getFileSize(this.#output.log)
    removeRunState(this.#vitest.config.root, process.pid)
    await this.#monitor.onRunStart()
  }

  async onTestCaseResult(test: TestCase): Promise<void> {
    // Vitest retains every artifact until the run ends.
    for (const artifact of test.artifacts())
      if (artifact.type === ARTIFACT) artifact.trace.images = spoolImages(artifact.trace.images)
    if (!test.tags.includes(TAG) || this.#isMerging) return
    const { pending, trace } = findLastArtifact(test) ?? {}
    this.#monitor.onTestEnd(toReportTest(test), trace?.images ?? {})
    if (!pending || !trace || test.result().state !== 'passed' || test.options.fails) return
    try {
      const { PendingStore } = await import('../cassette/store.ts')
      await new PendingStore(this.#output.directory, pending.key).promote(pending.from, pending.to)
      this.#outcomes.promoted.add(trace.cassette)
      this.#promoted.push(pending)
    } catch (error) {
      this.#failRun(getErrorMessage(error))
    }
  }

  onTestModuleEnd(module: TestModule): void {
    for (const failure of getSuiteFailures(module)) this.#monitor.onTestEnd(failure, {})
  }

  onTestRemoved(): void {
    this.#monitor.onSpecRemoved()
  }

  async onTestRunEnd(
    modules: readonly TestModule[],
    unhandledErrors: readonly TestError[],
    reason: TestRunEndReason,
  ): Promise<void> {
    const cases = modules
      .flatMap((module) => [...module.children.allTests()])
      .filter(({ tags }) => tags.includes(TAG))
    removeRunState(this.#vitest.config.root, process.pid)
    const testKeys = new Set(cases.flatMap((test) => findLastArtifact(test)?.testKey ?? []))
    if (testKeys.size > 0 && this.#previousLogSize > 0 && !this.#isMerging) {
      const { removeSupersededActions } = await import('../session/action-log-retention.ts')
      removeSupersededActions(this.#vitest.config.root, this.#previousLogSize, testKeys)
    }
    if (this.#promoted.length > 0)
      (await import('../session/action-log.ts')).redirectFrameReferences(
        this.#vitest.config.root,
        this.#promoted.splice(0),
      )
    this.#outcomes.problems.push(...new Set(cases.flatMap((test) => findLastArtifact(test)?.warning ?? [])))
    if (isCI() && this.#outcomes.promoted.size > 0 && MODES_REFUSED_IN_CI.has(this.#mode)) {
      this.#failRun(
        `Under CI, a run of --${this.#mode} that changes a cassette fails, so that a person reviews the change.`,
      )
    }
    const runErrors = this.#getRunErrors(modules, unhandledErrors, reason)
    const results = collectResults(modules, runErrors)
    if (results.tests.length > 0 && this.#mayHaveCuaTests(modules))
      await this.#writeReport(results, await this.#preface.printChanges(modules))
    this.#monitor.onRunEnd(runErrors)
    // In watch mode, only the run that was asked for may call Claude or write a cassette.
    this.#mode = 'replay'
    for (const project of this.#vitest.projects) {
      const context = project.getProvidedContext().cua
      if (context) project.provide('cua', { ...context, mode: 'replay' })
    }
  }

  /** The causes of a failed run that no test or suite reports. */
  #getRunErrors(
    modules: readonly TestModule[],
    unhandledErrors: readonly TestError[],
    reason: TestRunEndReason,
  ): string[] {
    const { dangerouslyIgnoreUnhandledErrors } = this.#vitest.config
    const errors = [
      ...(dangerouslyIgnoreUnhandledErrors ? [] : unhandledErrors.map(formatError)),
      ...this.#runErrors,
    ]
    if (reason !== 'passed' && errors.length === 0 && modules.every((module) => module.ok()))
      errors.push(
        reason === 'failed' ? 'The run failed. See the output of Vitest.' : 'The run was interrupted.',
      )
    return errors
  }

  /** False if the run is known to contain no `cuaTest`. A spec that did not load may contain one. */
  #mayHaveCuaTests(modules: readonly TestModule[]): boolean {
    return (
      modules.length < this.#specificationCount ||
      modules.some(
        ({ children }) => children.size === 0 || children.allTests().some(({ tags }) => tags.includes(TAG)),
      )
    )
  }

  async #writeReport(results: RunResults, failures: RunChanges): Promise<void> {
    const stored = await groupStoredChanges(results, this.#outcomes.promoted, this.#output.directory)
    const data: ReportData = {
      startedAt: this.#startedAt.toISOString(),
      duration: this.#isMerging
        ? results.tests.reduce((sum, { duration }) => sum + duration, 0)
        : Date.now() - this.#startedAt.getTime(),
      mode: this.#mode,
      tests: results.tests,
      changes: [...failures.changes, ...stored.changes],
      images: mergeImages([results.images, failures.images, stored.images]),
    }
    const outcomes = this.#outcomes
    try {
      createOutputDirectory(this.#vitest.config.root)
      await (await import('../reporters/html.ts')).writeReport(data, this.#output.report)
      outcomes.report = toRelativePath(process.cwd(), this.#output.report)
    } catch (error) {
      outcomes.problems.push(`Warning: the report can't be written: ${getErrorMessage(error)}`)
    }
    const lines = [...formatSummary(data, outcomes), ...stored.lines]
    if (lines.length > 0) writeStderr(`${lines.join('\n')}\n`)
  }

  #failRun(message: string): void {
    this.#outcomes.problems.push(message)
    this.#runErrors.push(message)
    process.exitCode = 1
  }
}

function getFileSize(file: string): number {
  try {
    return statSync(file).size
  } catch {
    return 0
  }
}
