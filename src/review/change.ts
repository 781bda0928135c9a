import type { ChangeKind } from '../core/distinct-change.ts'
import type { Rect } from '../core/geometry.ts'
import { computeHash } from '../core/hash.ts'

const ID_LENGTH = 8

/** One occurrence of a change. Occurrences with equal ids form one `DistinctChange`. */
export interface Change {
  id: string
  kind: ChangeKind
  description: string
  /** From `RANK`. A higher rank is more likely a bug. */
  rank: number
  oldText?: string
  newText?: string
  /** The screen areas that contain its pixels. Empty if it has none. */
  areas: Rect[]
}

export const RANK = {
  errorText: 100,
  amount: 95,
  number: 90,
  result: 80,
  mask: 70,
  turnedRed: 65,
  text: 60,
  removal: 55,
  addition: 50,
  actions: 45,
  pixels: 40,
  alternate: 35,
  versionOrDate: 30,
  settings: 25,
  style: 20,
  position: 15,
  incidental: 5,
  uncompared: 0,
}

/** `identity` must be equal for equal changes, so it must not contain a screen position. */
export function createChange(
  kind: ChangeKind,
  identity: unknown,
  fields: Omit<Change, 'id' | 'kind' | 'areas'> & { areas?: Rect[] },
): Change {
  const id = computeHash(JSON.stringify([kind, identity])).slice(0, ID_LENGTH)
  return { id, kind, ...fields, areas: fields.areas ?? [] }
}

export function createUncomparedChange(areas: Rect[] = []): Change {
  const description = 'only what replay does not compare changed: masked pixels, skipped screens or timings'
  return createChange('uncompared', '', { description, rank: RANK.uncompared, areas })
}
