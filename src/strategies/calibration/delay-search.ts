import type { Entry } from '../../cassette/schema.ts'
import { isRow } from '../../cassette/timeline.ts'
import { isPassiveAction } from '../../core/call.ts'
import { LIMITS } from '../../core/limits.ts'
import { SETTLE_MS } from '../../vision/stability/activity-tracker.ts'
import type { Trial, TrialResult } from './trial.ts'

/** Milliseconds by entry index, in ascending order of index. */
export type Delays = ReadonlyMap<number, number>

/** The delays that are tried before a recorded pause is kept whole. The first covers common debounces. */
const SHORT_DELAY_MS = 400
const LONG_DELAY_MS = SETTLE_MS
/** A delay that passed is doubled for a loaded machine, but grows by no more than this. */
const MAX_MARGIN_MS = 700
/** If the recorded pauses do not help, the last `pauseCount` of them are tried again, `ms` longer. */
const EXTENSION = { pauseCount: 3, ms: 1000 }
/** The most API latency that counts towards a recorded pause. */
const MAX_LATENCY_MS = 5000

/** Returns how long the recording paused before each input, tool call and screen check that has a compared frame. */
export function getRecordedPauses(entries: readonly Entry[]): Delays {
  const pauses = new Map<number, number>()
  let [latencyMs, passiveMs] = [0, 0]
  for (const [index, entry] of entries.entries()) {
    if (entry.type === 'completion') latencyMs += entry.ms
    else if (entry.type === 'step' && isPassiveAction(entry.call.input.action)) passiveMs += entry.ms
    else if (isRow(entry) && entry.frame && !entry.frame.skipped) {
      const pauseMs = Math.max(SETTLE_MS, Math.min(latencyMs, MAX_LATENCY_MS) + passiveMs)
      pauses.set(index, Math.min(pauseMs, LIMITS.waitMs - EXTENSION.ms - MAX_MARGIN_MS))
      ;[latencyMs, passiveMs] = [0, 0]
    }
  }
  return pauses
}

/** The recorded pauses are lower bounds, since a recording also waits for the app and for its own analysis. */
export function extendLastPauses(pauses: Delays): Delays {
  const extended = [...pauses]
    .slice(-EXTENSION.pauseCount)
    .map(([index, ms]) => [index, ms + EXTENSION.ms] as const)
  return new Map([...pauses, ...extended])
}

export function addDelayMargins(delays: Delays): Delays {
  return new Map([...delays].map(([index, ms]) => [index, ms + Math.min(ms, MAX_MARGIN_MS)]))
}

type Search<Result> = Generator<Trial, Result, TrialResult>

/** Reduces `pauses`, with which a replay passes, to few and short delays with which `passesWith` still does. */
export function* findDelays(pauses: Delays, passesWith: (delays: Delays) => Search<boolean>): Search<Delays> {
  const buildDelays = (indexes: number[], maxMs = Infinity): Delays =>
    new Map(indexes.map((index) => [index, Math.min(maxMs, pauses.get(index)!)]))
  function* reduceIndexes(indexes: number[], keptIndexes: number[], depth: number): Search<number[]> {
    if (indexes.length === 1) return indexes
    const [earlier, later] = [indexes.slice(0, indexes.length >> 1), indexes.slice(indexes.length >> 1)]
    for (const half of [later, earlier])
      if (yield* passesWith(buildDelays([...keptIndexes, ...half])))
        return yield* reduceIndexes(half, keptIndexes, depth)
    // Both halves hold a needed delay. The depth bounds the number of trials.
    if (depth === 0) return indexes
    const neededEarlier = yield* reduceIndexes(earlier, [...keptIndexes, ...later], depth - 1)
    return [...neededEarlier, ...(yield* reduceIndexes(later, [...keptIndexes, ...neededEarlier], depth - 1))]
  }

  // Usually the last input before the mismatch came too early.
  const lastDelay = buildDelays([...pauses.keys()].slice(-1), SHORT_DELAY_MS)
  if (yield* passesWith(lastDelay)) return lastDelay
  const indexes = yield* reduceIndexes([...pauses.keys()], [], 1)
  const isLastOnly = indexes.every((index) => lastDelay.has(index))
  for (const maxMs of isLastOnly ? [LONG_DELAY_MS] : [SHORT_DELAY_MS, LONG_DELAY_MS]) {
    const isShorter = indexes.some((index) => pauses.get(index)! > maxMs)
    if (isShorter && (yield* passesWith(buildDelays(indexes, maxMs)))) return buildDelays(indexes, maxMs)
  }
  return buildDelays(indexes)
}
