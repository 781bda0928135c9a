import type { Entry } from '../../cassette/schema.ts'
import { computeHash } from '../../core/hash.ts'
import { toCanonicalJson } from '../../core/json.ts'
import type { DesktopInfo } from '../../core/machine.ts'
import { getScopeValues } from '../../core/secret.ts'

/** The key is a file name, so it holds too few bits of the secrets' hash to verify a guessed secret. */
const SECRET_HASH_LENGTH = 2

/**
 * Identifies the conversation that starts after `entries`. Returns undefined unless they end with the run entry or a
 * handover of a task. Earlier clicks are not part of the key: their effect is on the screen, which is compared.
 */
export function computeTaskKey(entries: Entry[], { kind, width, height }: DesktopInfo): string | undefined {
  const lastEntry = entries.at(-1)
  if (lastEntry?.type !== 'run' && lastEntry?.type !== 'handover') return undefined
  const runIndex = entries.findLastIndex(({ type }) => type === 'run')
  const run = entries[runIndex]
  if (run?.type !== 'run' || run.kind !== 'task') return undefined
  const completedCalls = entries
    .slice(runIndex)
    .filter((entry) => entry.type === 'step')
    .map(({ call }) => call)
    .filter(({ tool, input }) => tool !== 'computer' || input.action === 'type')
  // Frames are masked for the secrets of the test that recorded them.
  const secretHash = computeHash(JSON.stringify([...getScopeValues()].toSorted())).slice(
    0,
    SECRET_HASH_LENGTH,
  )
  const { type, dialect, view } = lastEntry
  return computeHash(
    toCanonicalJson([
      run.prompt,
      run.values ?? {},
      type,
      dialect,
      view,
      completedCalls,
      kind,
      width,
      height,
      secretHash,
    ]),
  )
}
