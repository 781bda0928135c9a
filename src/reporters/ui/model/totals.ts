import { sumSpend, countTokens } from '../../../core/usage.ts'
import type { ReportTest } from '../../report-data.ts'

export interface Totals {
  stepCount: number
  tokenCount: number
  /** Costs are in USD. */
  recordingCost: number
  spentCost: number
  savedCost: number
  /** In a drift run: the requests sent, and the replies whose calls equal the recorded ones. */
  driftRequestCount: number
  agreementCount: number
}

export function computeTotals(tests: ReportTest[]): Totals {
  const totals: Totals = {
    stepCount: 0,
    tokenCount: 0,
    recordingCost: 0,
    spentCost: 0,
    savedCost: 0,
    driftRequestCount: 0,
    agreementCount: 0,
  }
  for (const test of tests) {
    const { recording, spent, drift } = test.trace ?? {}
    totals.stepCount += recording?.steps.filter((step) => step.kind === 'call').length ?? 0
    totals.tokenCount += recording ? countTokens(recording.usage) : 0
    totals.recordingCost += recording?.cost ?? 0
    totals.spentCost += spent?.cost ?? 0
    totals.savedCost += getSavedCost(test)
    totals.driftRequestCount += drift?.rows.length ?? 0
    totals.agreementCount += drift?.rows.filter((row) => row.agrees).length ?? 0
  }
  return totals
}

/** The cost of the completions that were replayed. Completions after the failed step are excluded. */
function getSavedCost({ state, trace }: ReportTest): number {
  if (!trace?.recording || trace.drift || state === 'stored') return 0
  const { steps, completions } = trace.recording
  const reached = new Set(steps.slice(0, trace.durations.length + 1).map((step) => step.completion))
  const used = completions.filter(({ id }) => state === 'passed' || reached.has(id))
  return Math.max(0, sumSpend(used).cost - trace.spent.cost)
}
