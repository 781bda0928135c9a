import { getErrorMessage } from '../core/errors.ts'
import type { ChangeList } from '../review/change-collector.ts'
import { formatChangeCount, formatChangeLines } from '../review/output/terminal.ts'
import type { RunResults } from './report-tests.ts'

const MAX_PRINTED_CHANGES = 20

export interface RunChanges extends ChangeList {
  /** The text for the terminal. */
  lines: string[]
}

const NO_CHANGES: RunChanges = { changes: [], images: {}, lines: [] }

/** Groups the divergences of a failed replay. A green run loads none of the analysis. */
export function groupFailures(results: RunResults): Promise<RunChanges> {
  if (!results.tests.some(({ state, trace }) => state === 'failed' && trace?.divergence))
    return Promise.resolve(NO_CHANGES)
  return describeChanges(
    async () => (await import('../review/list-failures.ts')).listFailureChanges(results),
    (count) => `vitest-cua: the replay stopped at ${count}, the most suspect first:`,
  )
}

/** Groups the changes that `--accept` or `--heal` stored in the `promoted` cassettes. */
export async function groupStoredChanges(
  { tests }: RunResults,
  promoted: ReadonlySet<string>,
  outputDirectory: string,
): Promise<RunChanges> {
  const cassettes = tests.flatMap(({ trace }) =>
    trace?.previous && promoted.has(trace.cassette) && ['accept', 'heal'].includes(trace.mode)
      ? trace.cassette
      : [],
  )
  if (cassettes.length === 0) return NO_CHANGES
  return describeChanges(
    async () =>
      (await import('../review/list-replacements.ts')).listReplacementChanges(outputDirectory, cassettes),
    (count) => `vitest-cua: stored ${count}, the most suspect first:`,
    'If one is a bug: npx vitest-cua review --reject <id>',
  )
}

/** The list only explains a run, so an error in building it must not change the run's result. */
async function describeChanges(
  listChanges: () => Promise<ChangeList>,
  formatHeading: (count: string) => string,
  ...footer: string[]
): Promise<RunChanges> {
  try {
    const { changes, images } = await listChanges()
    if (changes.length === 0) return NO_CHANGES
    const heading = formatHeading(formatChangeCount(changes))
    return {
      changes,
      images,
      lines: [heading, ...formatChangeLines(changes, MAX_PRINTED_CHANGES), ...footer],
    }
  } catch (error) {
    return { ...NO_CHANGES, lines: [`Warning: the changes can't be listed: ${getErrorMessage(error)}`] }
  }
}
