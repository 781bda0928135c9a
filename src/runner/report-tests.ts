import { stripVTControlCharacters } from 'node:util'
import type { TestError } from 'vitest'
import type { TestCase, TestModule, TestSuite } from 'vitest/node'
import { computeHash } from '../core/hash.ts'
import { RESTART_MESSAGE } from '../core/step-source.ts'
import type { Trace } from '../core/trace.ts'
import { mergeImages } from '../reporters/image-spool.ts'
import type { ReportData, ReportTest } from '../reporters/report-data.ts'
import { ARTIFACT, TAG, type TraceArtifact } from './context.ts'
import { getStableTaskId } from './test-id.ts'

export type RunResults = Pick<ReportData, 'tests' | 'images'>

/** Each attempt records one artifact. The last one holds the test's result. */
export function findLastArtifact(test: TestCase): TraceArtifact | undefined {
  return test.artifacts().findLast((artifact) => artifact.type === ARTIFACT)
}

function isFlaky(test: TestCase): boolean {
  const { state, errors } = test.result()
  const wasRestarted = errors?.some(({ message }) => message === RESTART_MESSAGE)
  return (
    state === 'passed' && !wasRestarted && !test.options.fails && (test.diagnostic()?.retryCount ?? 0) > 0
  )
}

/** The artifact of the last failed attempt of a test that passed on a retry. */
function findFlakyArtifact(test: TestCase): TraceArtifact | undefined {
  const artifacts = isFlaky(test) ? test.artifacts().filter((artifact) => artifact.type === ARTIFACT) : []
  return artifacts.findLast(({ passed }) => !passed)
}

function omitImages({ images: _images, ...trace }: Trace): Omit<Trace, 'images'> {
  return trace
}

export function formatError({ name, message, diff }: TestError): string {
  return stripVTControlCharacters([name ? `${name}: ${message}` : message, diff].filter(Boolean).join('\n\n'))
}

function getIdentityFields(entity: TestCase | TestSuite | TestModule) {
  const task = entity.project.vitest.state.idMap.get(entity.id)
  const module = entity.type === 'module' ? entity : entity.module
  return {
    id: computeHash(task ? getStableTaskId(task) : entity.id),
    name: entity.type === 'module' ? module.relativeModuleId : entity.fullName,
    file: module.relativeModuleId,
    line: entity.location?.line,
    project: entity.project.name || undefined,
  }
}

export function toReportTest(test: TestCase): ReportTest {
  const { state, errors = [] } = test.result()
  const trace = findLastArtifact(test)?.trace
  const flakyArtifact = findFlakyArtifact(test)
  const errorTexts = [...new Set(errors.map(formatError))].toSorted(
    (a, b) => Number(b.startsWith('ReplayDiv')) - Number(a.startsWith('ReplayDiv')),
  )
  return {
    ...getIdentityFields(test),
    state: state === 'pending' ? 'interrupted' : state,
    duration: test.diagnostic()?.duration ?? 0,
    errors: state === 'failed' ? errorTexts : [],
    trace: trace && omitImages(trace),
    failedAttempt: isFlaky(test)
      ? {
          errors: errorTexts,
          trace: flakyArtifact && omitImages(flakyArtifact.trace),
          evidence: flakyArtifact?.evidence,
        }
      : undefined,
  }
}

/** A failed entry for `module` and for each of its suites that has its own errors, from loading or from a hook. */
export function getSuiteFailures(module: TestModule): ReportTest[] {
  return [module, ...module.children.allSuites()]
    .filter((suite) => suite.errors().length > 0)
    .map((suite) => ({
      ...getIdentityFields(suite),
      state: 'failed',
      duration: 0,
      errors: suite.errors().map(formatError),
    }))
}

/** Every `cuaTest` of `modules`, and every other cause of a failed run. `runErrors` belong to no test or suite. */
export function collectResults(modules: readonly TestModule[], runErrors: string[]): RunResults {
  const cases = modules
    .flatMap((module) => [...module.children.allTests()])
    .filter((test) => test.tags.includes(TAG) || test.result().state === 'failed')
  const tests = [...modules.flatMap(getSuiteFailures), ...cases.map(toReportTest)]
  if (runErrors.length > 0)
    tests.push({
      id: 'run',
      name: 'Errors outside tests',
      file: '',
      state: 'failed',
      duration: 0,
      errors: runErrors,
    })
  const artifacts = cases.flatMap((test) =>
    [findLastArtifact(test) ?? [], findFlakyArtifact(test) ?? []].flat(),
  )
  return { tests, images: mergeImages(artifacts.map(({ trace }) => trace.images)) }
}
