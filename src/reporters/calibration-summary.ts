import { escapeControls, formatCount } from '../core/text.ts'
import type { Trace } from '../core/trace.ts'

/** The terminal's lines for what calibration learned, and for the cassettes whose date it could not vary. */
export function summarizeCalibrations(traces: readonly Pick<Trace, 'cassette' | 'calibration'>[]): string[] {
  const learnedLines = traces.flatMap(({ cassette, calibration }) =>
    calibration?.learned.length
      ? [
          `  ${cassette}, in ${formatCount(calibration.replayCount, 'replay')}`,
          ...calibration.learned.map((clause) => `    ${clause}`),
        ]
      : [],
  )
  const lines = learnedLines.length > 0 ? ['vitest-cua: calibration learned:', ...learnedLines] : []
  const conflicts = traces.filter(({ calibration }) => calibration?.dateProblem === 'conflict')
  if (conflicts.length > 0) {
    lines.push(
      'vitest-cua: these tests failed with a changed clock, so they keep the real one. { cua: { clock: false } } skips that replay:',
      ...conflicts.map(({ cassette }) => `  ${cassette}`),
    )
  }
  if (traces.some(({ calibration }) => calibration?.dateProblem === 'unavailable')) {
    lines.push(
      'Warning: libfaketime is not installed, so a screen that shows the date will differ on a later day. Install it (sudo apt-get install libfaketime), then: npx vitest-cua run --calibrate',
    )
  }
  return lines.map((line) => escapeControls(line).replaceAll('\n', ' '))
}
