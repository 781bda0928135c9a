import { findChanges } from '../../core/changes.ts'
import type { Frame } from '../../core/frame.ts'
import { getBounds, isSameSize, type Rect } from '../../core/geometry.ts'
import type { Mask } from '../../core/mask.ts'
import { LruCache } from '../../vision/ocr/lru-cache.ts'
import { diffText } from '../../vision/text/index.ts'
import { createChange, RANK, type Change } from '../change.ts'
import { ChangedPixels } from './changed-pixels.ts'
import { getOffset, groupByOffset, repairPairs } from './pair-values.ts'
import { describePixels, hashAreas } from './pixel-changes.ts'
import { describeLinePair } from './text-changes.ts'

const AREA_GAP = 16
const CACHE_SIZE = 2000

/** A result, with the pixels that it was derived from. A changed line extends beyond its differing pixels. */
interface CachedDiff {
  changes: Change[]
  textAreas: Rect[]
  textHash: string
}

/** Describes the differences of screens. A difference that recurs on other screens is analysed once. */
export class ScreenDiffer {
  readonly #cache = new LruCache<CachedDiff>(CACHE_SIZE)

  /** Every pixel that differs outside `masks` is in the `areas` of a returned change. Their ids are unique. */
  async diffScreens(oldFrame: Frame, newFrame: Frame, masks: readonly Mask[] = []): Promise<Change[]> {
    if (!isSameSize(oldFrame, newFrame)) return [describeResize(oldFrame, newFrame)]
    const frames: [Frame, Frame] = [oldFrame, newFrame]
    const { areas, pixels } = findChanges(oldFrame, newFrame, AREA_GAP, masks)
    if (pixels === 0) return []
    const key = JSON.stringify([areas, pixels, hashAreas(frames, areas)])
    const cached = this.#cache.get(key)
    if (cached && cached.textHash === hashAreas(frames, cached.textAreas)) return cached.changes
    const changes = await describeFrames(frames, masks)
    const textAreas = changes.filter(({ kind }) => kind.startsWith('text-')).flatMap((change) => change.areas)
    return this.#cache.set(key, { changes, textAreas, textHash: hashAreas(frames, textAreas) }).changes
  }
}

async function describeFrames(frames: [Frame, Frame], masks: readonly Mask[]): Promise<Change[]> {
  const pairs = repairPairs((await diffText(...frames, { masks })).changes)
  const textChanges = pairs.flatMap((pair) => describeLinePair(pair, frames) ?? [])
  const offsets = groupByOffset(pairs)
    .map(([pair]) => getOffset(pair!))
    .filter(({ x, y }) => x !== 0 || y !== 0)
  const pixels = new ChangedPixels(...frames, [...masks, ...textChanges.flatMap(({ areas }) => areas)])
  const changes = [...textChanges, ...describePixels(pixels, frames, offsets)]
  return Map.groupBy(changes, ({ id }) => id)
    .values()
    .map((group) => ({ ...group[0]!, areas: group.flatMap(({ areas }) => areas) }))
    .filter(({ areas }) => areas.length > 0)
    .toArray()
}

function describeResize(oldFrame: Frame, newFrame: Frame): Change {
  const [oldSize, newSize] = [oldFrame, newFrame].map(({ width, height }) => `${width}x${height}`)
  return createChange('pixels-changed', [oldSize, newSize], {
    description: `the screen was ${oldSize} and is now ${newSize}, so its content is not compared`,
    rank: RANK.mask,
    areas: [getBounds(newFrame)],
  })
}
