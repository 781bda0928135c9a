import { formatCount } from '../core/text.ts'
import type { ReportTest } from './report-data.ts'

/** The terminal lines for the tests that passed only on a retry. */
export function summarizeFlakyTests(tests: ReportTest[]): string[] {
  const entries = tests.flatMap(({ name, file, failedAttempt }) => {
    if (!failedAttempt) return []
    const { errors, evidence } = failedAttempt
    const headline = errors[0]?.split('\n')[0] ?? 'an attempt failed'
    return [
      [
        `  flaky     ${file} > ${name}: ${headline}`,
        ...(evidence ? [`            Evidence: ${evidence}`] : []),
      ],
    ]
  })
  if (entries.length === 0) return []
  return [
    `vitest-cua: ${formatCount(entries.length, 'flaky test')} passed only on a retry`,
    ...entries.flat(),
  ]
}
