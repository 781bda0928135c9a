import { CuaError } from '../core/errors.ts'
import { createBlankFrame, applyPatch, PIXEL_BYTES, type Frame } from '../core/frame.ts'
import { getArea, toRect } from '../core/geometry.ts'
import type { ReferenceFrame } from '../core/reference-frame.ts'
import { inBackground } from '../core/time.ts'
import type { Patch, StoredFrame } from '../core/timeline.ts'
import type { Cassette } from './cassette.ts'
import { loadImage } from './images.ts'
import { getStoredFrames, getPatches } from './timeline.ts'

/** Most cassettes fit entirely, and are decoded while the app starts. For longer ones, this bounds memory use. */
const READ_AHEAD_BYTES = 32 * 2 ** 20
/** Images decoded at once. */
const DECODE_BATCH_SIZE = 4
/** An LRU cache for small images, such as a caret. They recur often, and their decode time is mostly latency. */
const IMAGE_CACHE = { bytes: 131_072, maxEntries: 64, framesAhead: 8 }

/** Reads a cassette's frames in order, and decodes ahead of the caller. */
export class FrameReader {
  readonly #cassette: Cassette
  readonly #storedFrames: StoredFrame[]
  readonly #queue: { index: number; bytes: number; reference: Promise<ReferenceFrame> }[] = []
  readonly #imageCache = new Map<string, Promise<Buffer>>()
  #lastFrame: Promise<Frame>
  #nextIndex = 0
  #queuedBytes = 0

  constructor(cassette: Cassette) {
    this.#cassette = cassette
    this.#storedFrames = getStoredFrames(cassette.data.entries)
    this.#lastFrame = Promise.resolve(createBlankFrame(cassette.data.desktop))
  }

  /** Reads the frame at `index`. Frames with a lower index are discarded and cannot be read afterwards. */
  async readFrame(index: number): Promise<ReferenceFrame> {
    this.readAhead()
    for (let first = this.#queue[0]; first; first = this.#queue[0]) {
      if (first.index === index) return first.reference
      if (first.index > index) break
      await first.reference
      this.#queue.shift()
      this.#queuedBytes -= first.bytes
      this.readAhead()
    }
    throw new CuaError(
      `The cassette has no frame ${index}. Its frames are numbered 0 to ${this.#storedFrames.length - 1}.`,
    )
  }

  /** Starts decoding the next frames, up to `READ_AHEAD_BYTES`. */
  readAhead(): void {
    while (
      this.#nextIndex < this.#storedFrames.length &&
      (this.#queuedBytes < READ_AHEAD_BYTES || this.#queue.length < 2)
    ) {
      const index = this.#nextIndex++
      const { width, height } = this.#cassette.data.desktop
      const rowCount = getPatches(this.#storedFrames[index]!).reduce((sum, patch) => sum + patch.height, 0)
      const bytes = rowCount * width * PIXEL_BYTES + height * 16
      const reference = inBackground(this.#lastFrame.then((base) => this.#decodeFrame(base, index)))
      this.#lastFrame = inBackground(reference.then(({ frame }) => frame))
      this.#queue.push({ index, bytes, reference })
      this.#queuedBytes += bytes
    }
  }

  async #decodeFrame(base: Frame, index: number): Promise<ReferenceFrame> {
    const { patches, alternates = [], ...rest } = this.#storedFrames[index]!
    const upcomingPatches = this.#storedFrames
      .slice(index + 1, index + 1 + IMAGE_CACHE.framesAhead)
      .flatMap(getPatches)
    for (const patch of upcomingPatches.filter(isCacheable).slice(0, IMAGE_CACHE.maxEntries / 4))
      void inBackground(this.#loadPixels(patch))
    let frame = base
    for (let start = 0; start < patches.length; start += DECODE_BATCH_SIZE) {
      const batch = patches.slice(start, start + DECODE_BATCH_SIZE)
      const pixels = await Promise.all(batch.map((patch) => this.#loadPixels(patch)))
      frame = batch.reduce((patched, patch, offset) => applyPatch(patched, patch, pixels[offset]!), frame)
      pixels.forEach(releaseBuffer)
    }
    const reference: ReferenceFrame = { ...rest, frame, alternates: [] }
    for (const patch of alternates) {
      reference.alternates.push({
        rect: toRect(patch),
        frame: applyPatch(frame, patch, await this.#loadPixels(patch)),
      })
    }
    return reference
  }

  #loadPixels(patch: Patch): Promise<Buffer> {
    const key = `${patch.image} ${patch.width} ${patch.height}`
    const pixels =
      this.#imageCache.get(key) ?? loadImage(this.#cassette, patch.image, patch).then(({ data }) => data)
    this.#imageCache.delete(key)
    if (isCacheable(patch)) this.#imageCache.set(key, pixels)
    if (this.#imageCache.size > IMAGE_CACHE.maxEntries)
      this.#imageCache.delete(this.#imageCache.keys().next().value!)
    return pixels
  }
}

const isCacheable = (patch: Patch) => getArea(patch) * PIXEL_BYTES <= IMAGE_CACHE.bytes

/** Frees a large decoded image immediately. Garbage collection would retain several full frames first. */
function releaseBuffer({ buffer, length }: Buffer): void {
  if (length > IMAGE_CACHE.bytes && buffer instanceof ArrayBuffer) buffer.transfer(0)
}

/** One frame of a cassette, by its index. */
export async function readFrameAt(cassette: Cassette, index: number): Promise<Frame> {
  return (await new FrameReader(cassette).readFrame(index)).frame
}
