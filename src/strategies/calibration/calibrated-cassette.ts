import { mkdirSync } from 'node:fs'
import path from 'node:path'
import { Cassette } from '../../cassette/cassette.ts'
import { getImageFileName } from '../../cassette/paths.ts'
import { createStorageError, replaceFile } from '../../cassette/store.ts'
import { isRow } from '../../cassette/timeline.ts'
import { writeCassetteData } from '../../cassette/writer.ts'
import type { Clock } from '../../core/clock.ts'
import { LIMITS } from '../../core/limits.ts'
import { encodeSolidMask } from '../../core/mask.ts'
import type { StoredFrame } from '../../core/timeline.ts'
import type { LearnedValue, Trial } from './trial.ts'

/** What calibration adds to a cassette. */
export interface Adjustments extends Pick<Trial, 'delays' | 'alternatives'> {
  clock: Clock | undefined
  values: readonly LearnedValue[]
}

/** A cassette with adjustments applied in memory. */
export class CalibratedCassette extends Cassette {
  readonly #images: ReadonlyMap<string, Buffer>

  /** `images` holds the WebP bytes of the alternatives, by name. */
  constructor({ folder, data }: Cassette, adjustments: Adjustments, images: ReadonlyMap<string, Buffer>) {
    const { clock = data.desktop.clock, delays, alternatives, values } = adjustments
    const entries = data.entries.map((entry, index) => {
      if (!isRow(entry) || !entry.frame) return entry
      const { frame } = entry
      const isOwn = (item: { index: number }) => item.index === index
      const alternates = appendItems(
        frame.alternates,
        alternatives.filter(isOwn).map(({ patch }) => patch),
      )
      const delay = Math.max(frame.delay ?? 0, delays.get(index) ?? 0) || undefined
      return {
        ...entry,
        frame: { ...frame, ...addLearnedValues(frame, values.filter(isOwn)), alternates, delay },
      }
    })
    super(folder, { ...data, desktop: { ...data.desktop, clock }, entries })
    this.#images = images
  }

  override image(name: string): Buffer {
    return this.#images.get(name) ?? super.image(name)
  }

  /** Writes the cassette to `directory`, which may be the one that it was read from. */
  save(directory: string): void {
    const names = this.imageNames().filter((name) => directory !== this.folder || this.#images.has(name))
    try {
      mkdirSync(directory, { recursive: true })
      for (const name of names) replaceFile(path.join(directory, getImageFileName(name)), this.image(name))
    } catch (error) {
      throw createStorageError(directory, error)
    }
    writeCassetteData(directory, this.data)
  }
}

/** Returns the patterns and masks of a frame, extended so that `values` may vary. */
export function addLearnedValues(
  { textPatterns, moving }: Pick<StoredFrame, 'textPatterns' | 'moving'>,
  values: readonly LearnedValue[],
): Pick<StoredFrame, 'textPatterns' | 'moving'> {
  const patterns = new Map(
    values.flatMap(({ pattern }) => (pattern ? [[JSON.stringify(pattern), pattern]] : [])),
  )
  const masks = values.flatMap(({ pattern, rect }) => (pattern ? [] : encodeSolidMask(rect)))
  return {
    textPatterns: appendItems(textPatterns, [...patterns.values()]),
    moving: appendItems(moving, masks),
  }
}

function appendItems<Item>(list: Item[] | undefined, items: Item[]): Item[] | undefined {
  return items.length > 0 ? [...(list ?? []), ...items].slice(0, LIMITS.areas) : list
}
