import { mkdirSync } from 'node:fs'
import { writeFile } from 'node:fs/promises'
import path from 'node:path'
import stringify from 'json-stringify-pretty-compact'
import { cropFrame, type Frame } from '../core/frame.ts'
import { toRect, getBounds, type Rect } from '../core/geometry.ts'
import { toWebp } from '../core/image.ts'
import type { Alternate, ReferenceFrame } from '../core/reference-frame.ts'
import { getRealDate } from '../core/time.ts'
import type { Patch, StoredFrame } from '../core/timeline.ts'
import { Cassette } from './cassette.ts'
import { getImageName, loadImage } from './images.ts'
import { findPatchAreas } from './patch-areas.ts'
import { CASSETTE_FILE, getImageFileName } from './paths.ts'
import { FORMAT, type CassetteData, type Entry } from './schema.ts'
import { replaceFile, createStorageError } from './store.ts'

export type CassetteHeader = Pick<CassetteData, 'test' | 'desktop' | 'hiddenTooltips' | 'exits'>

/** Builds a cassette in its own directory. Images are encoded and written in the background. */
export class CassetteWriter {
  readonly directory: string
  readonly entries: Entry[] = []
  recordedAt = getRealDate().toISOString()
  readonly #imageNames = new Set<string>()
  readonly #imageSources = new Map<string, Cassette>()
  readonly #storedFrames = new WeakMap<ReferenceFrame, StoredFrame[]>()
  #writeQueue: Promise<void> = Promise.resolve()
  #writeError: unknown
  #lastFrame: Frame | undefined

  constructor(directory: string) {
    this.directory = directory
    try {
      mkdirSync(directory, { recursive: true })
    } catch (error) {
      throw createStorageError(directory, error)
    }
  }

  /** Reuses the encoded bytes of `cassette`'s images, since another encoder version may produce different bytes. */
  reuseImages(cassette: Cassette): void {
    for (const name of cassette.imageNames())
      if (!this.#imageSources.has(name)) this.#imageSources.set(name, cassette)
  }

  /** Copies one of `cassette`'s images without re-encoding it. */
  copyImage(cassette: Cassette, name: string): void {
    this.#enqueueWrite(name, async () => cassette.image(name))
  }

  /** Stores a frame as patches over the previous one. Frames must be stored in the order of their entries. */
  storeFrame(reference: ReferenceFrame): StoredFrame {
    const { frame, alternates, moving, fields, textPatterns, transientText, values, skipped, took, wait } =
      reference
    const areas = findPatchAreas(frame, this.#lastFrame)
    this.#lastFrame = frame
    const stored: StoredFrame = {
      patches: areas.map((rect) => this.#storePatch(frame, rect)),
      alternates: omitIfEmpty(alternates.map((other) => this.#storePatch(other.frame, other.rect))),
      moving: omitIfEmpty(moving),
      fields: omitIfEmpty(fields),
      textPatterns: omitIfEmpty(textPatterns),
      transientText: omitIfEmpty(transientText),
      values,
      skipped,
      took: took || undefined,
      wait: wait || undefined,
      delay: reference.delay,
    }
    this.#storedFrames.set(reference, [...(this.#storedFrames.get(reference) ?? []), stored])
    return stored
  }

  /** Adds an alternate to a frame that is already stored. */
  addAlternate(reference: ReferenceFrame, { rect, frame }: Alternate): void {
    for (const stored of this.#storedFrames.get(reference) ?? [])
      (stored.alternates ??= []).push(this.#storePatch(frame, rect))
  }

  /** Stores an image, deduplicated by content, and returns its name. */
  storeImage(frame: Frame, rect: Rect = getBounds(frame)): string {
    const name = getImageName({ ...rect, data: cropFrame(frame, rect) })
    this.#enqueueWrite(name, async () => (await this.#readReusableImage(name)) ?? toWebp(frame, rect))
    return name
  }

  /** Waits for pending image writes, and returns the current state of the cassette. */
  async takeSnapshot(header: CassetteHeader): Promise<Cassette> {
    const { test, desktop, hiddenTooltips, exits } = header
    const data: CassetteData = {
      format: FORMAT,
      test,
      recordedAt: this.recordedAt,
      desktop,
      hiddenTooltips,
      exits: omitIfEmpty(exits),
      entries: [...this.entries],
    }
    await this.#writeQueue
    if (this.#writeError) throw createStorageError(this.directory, this.#writeError)
    return new Cassette(this.directory, data)
  }

  /** Writes the current state to `cassette.json`. It may be called repeatedly. */
  async save(header: CassetteHeader): Promise<Cassette> {
    const cassette = await this.takeSnapshot(header)
    writeCassetteData(this.directory, cassette.data)
    return cassette
  }

  #enqueueWrite(name: string, getBytes: () => Promise<Buffer>): void {
    if (this.#imageNames.has(name)) return
    this.#imageNames.add(name)
    this.#writeQueue = this.#writeQueue
      .then(async () => writeFile(path.join(this.directory, getImageFileName(name)), await getBytes()))
      .catch((error: unknown) => void (this.#writeError ??= error))
  }

  /** Returns undefined if no source has the image, or if its file is corrupt. */
  async #readReusableImage(name: string): Promise<Buffer | undefined> {
    const source = this.#imageSources.get(name)
    const validPixels = source && (await loadImage(source, name).catch(() => undefined))
    return validPixels && source.image(name)
  }

  #storePatch(frame: Frame, rect: Rect): Patch {
    return { ...toRect(rect), image: this.storeImage(frame, rect) }
  }
}

/** Replaces the `cassette.json` of `directory` atomically. */
export function writeCassetteData(directory: string, data: CassetteData): void {
  try {
    replaceFile(path.join(directory, CASSETTE_FILE), `${stringify(data, { maxLength: 120 })}\n`)
  } catch (error) {
    throw createStorageError(directory, error)
  }
}

/** Empty lists are left out of the file. */
function omitIfEmpty<Item>(list: Item[] | undefined): Item[] | undefined {
  return list?.length ? list : undefined
}
