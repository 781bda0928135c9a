import { cpSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { readCassette } from '../../src/cassette/cassette.ts'
import { CASSETTE_FILE } from '../../src/cassette/paths.ts'
import type { Entry, EntryOf } from '../../src/cassette/schema.ts'
import { computeHash } from '../../src/core/hash.ts'
import { toCanonicalJson } from '../../src/core/json.ts'
import type { Turn } from '../../src/stand-in/index.ts'

const typeAndErase: Turn[] = [[{ action: 'type', text: 'a' }], [{ action: 'key', text: 'BackSpace' }]]

/** Six turns of one call each. The fourth and fifth together leave the screen unchanged, so they can be repeated. */
export const EDIT: Turn[] = [
  [{ action: 'left_click', coordinate: [100, 100] }],
  ...typeAndErase,
  ...typeAndErase,
  [{ action: 'screenshot' }],
]

/** Copies a recording of `EDIT` with more steps, since recording 500 would take a quarter of an hour. */
export function stretch(sourceDirectory: string, targetDirectory: string, steps: number): void {
  const { data } = readCassette(sourceDirectory)
  // The run's entry comes first, then a completion and a step for each turn.
  const [head, cycle, tail] = [data.entries.slice(0, 7), data.entries.slice(7, 11), data.entries.slice(11)]
  const extendedEntries = [...head, ...Array.from({ length: (steps - 4) / 2 }, () => cycle).flat(), ...tail]
  let last: EntryOf<'completion'> | undefined
  const entries = extendedEntries.map((entry, index): Entry => {
    if (entry.type !== 'completion') return entry
    const digest = last ? computeHash(last.digest, toCanonicalJson([''])) : entry.digest
    return (last = { ...entry, id: `msg_${index}`, previous: last?.id ?? null, digest })
  })
  cpSync(sourceDirectory, targetDirectory, { recursive: true })
  writeFileSync(join(targetDirectory, CASSETTE_FILE), JSON.stringify({ ...data, entries }))
}
