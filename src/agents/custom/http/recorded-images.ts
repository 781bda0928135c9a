import type { Cassette } from '../../../cassette/cassette.ts'
import { loadImage } from '../../../cassette/images.ts'
import { CassetteError } from '../../../cassette/parse.ts'
import { FrameReader } from '../../../cassette/frame-reader.ts'
import type { Entry, EntryOf, SentImage } from '../../../cassette/schema.ts'
import { isCustomAgentCompletion, isRow } from '../../../cassette/timeline.ts'
import { parseAction } from '../../../core/action.ts'
import { createBlankFrame, applyPatch, type Frame } from '../../../core/frame.ts'
import { encloses, isSameSize, getBounds, type Size } from '../../../core/geometry.ts'
import { decodeFrame } from '../../../core/image.ts'
import type { ReferenceFrame } from '../../../core/reference-frame.ts'
import { encodeScreenshot } from '../../calls/run-call.ts'

/** Cached frames share their unchanged rows. */
const MAX_CACHED_FRAMES = 8

/** The images in a custom agent's recorded requests, decoded on demand. */
export class RecordedImages {
  readonly #cassette: Cassette
  readonly #sent = new Map<string, SentImage>()
  /** The completion that first sent each image. */
  readonly #senders = new Map<string, Entry>()
  readonly #decoded = new Map<string, Frame>()
  #lastRead: Promise<{ reader: FrameReader; index: number; reference: ReferenceFrame }> | undefined

  constructor(cassette: Cassette) {
    this.#cassette = cassette
    for (const entry of cassette.data.entries.filter(isCustomAgentCompletion)) {
      for (const [name, image] of Object.entries(entry.sent ?? {})) {
        const existing = this.#sent.get(name)
        if (image.over && !this.#sent.has(image.over)) throw this.#createCorruptionError()
        this.#sent.set(
          name,
          existing ? { ...existing, steps: [...(existing.steps ?? []), ...(image.steps ?? [])] } : image,
        )
        if (!existing) this.#senders.set(name, entry)
      }
    }
  }

  getMetadata(name: string): SentImage {
    return this.#sent.get(name) ?? {}
  }

  /** Reconstructs the image that the agent sent. */
  async decode(name: string): Promise<Frame | undefined> {
    const { size, patches } = this.getMetadata(name)
    if (!size || patches) return size && this.#applyPatches(name, size)
    const [step, reference] = [this.#findStep(name), await this.readReferenceFrame(name)]
    if (!step || !reference) throw this.#createCorruptionError()
    const { input } = step.call
    return decodeFrame(await encodeScreenshot(reference.frame, size, parseAction(input.action, input)))
  }

  /** Returns the recorded frame that the image was captured from, or the first one after it. */
  async readReferenceFrame(name: string): Promise<ReferenceFrame | undefined> {
    const { entries } = this.#cassette.data
    const sourceEntry =
      this.#findStep(name) ?? (this.getMetadata(name).screen ? this.#senders.get(name) : undefined)
    const entriesWithFrames = entries.filter((entry) => isRow(entry) && entry.frame)
    const laterEntries = new Set(sourceEntry && entries.slice(entries.indexOf(sourceEntry)))
    const index = entriesWithFrames.findIndex((entry) => laterEntries.has(entry))
    if (index < 0) return undefined
    this.#lastRead = Promise.resolve(this.#lastRead).then(async (last) => {
      const reader = last && last.index <= index ? last.reader : new FrameReader(this.#cassette)
      return { reader, index, reference: await reader.readFrame(index) }
    })
    return (await this.#lastRead).reference
  }

  #findStep(name: string): EntryOf<'step'> | undefined {
    const [step = 0] = this.getMetadata(name).steps ?? []
    return this.#cassette.data.entries.filter((entry) => entry.type === 'step')[step - 1]
  }

  async #applyPatches(name: string, size: Size): Promise<Frame> {
    const layers: SentImage[] = []
    let baseName: string | undefined = name
    for (; baseName && !this.#decoded.has(baseName); baseName = layers[0]?.over)
      layers.unshift(this.getMetadata(baseName))
    let frame = this.#decoded.get(baseName ?? '') ?? createBlankFrame(size)
    for (const patch of layers.flatMap(({ patches = [] }) => patches)) {
      if (!isSameSize(frame, size) || !encloses(getBounds(size), patch)) throw this.#createCorruptionError()
      frame = applyPatch(frame, patch, (await loadImage(this.#cassette, patch.image, patch)).data)
    }
    this.#decoded.set(name, frame)
    for (const evictedName of [...this.#decoded.keys()].slice(0, -MAX_CACHED_FRAMES))
      this.#decoded.delete(evictedName)
    return frame
  }

  #createCorruptionError(): CassetteError {
    return new CassetteError(
      this.#cassette.folder,
      'has a request image that cannot be reconstructed from its frames',
    )
  }
}
