import { findPatchAreas } from '../../../cassette/patch-areas.ts'
import type { SentImage } from '../../../cassette/schema.ts'
import { PIXEL_BYTES, type Frame } from '../../../core/frame.ts'
import { toRect, type Size } from '../../../core/geometry.ts'
import { computeHash } from '../../../core/hash.ts'
import { decodeFrame } from '../../../core/image.ts'
import type { RecordingContext } from '../../../strategies/strategy.ts'

/** The side length of the sample grid, and the maximum difference per colour channel. */
const SAMPLE_GRID = { side: 24, distance: 32 }

interface LiveImage {
  data: string
  /** The steps that returned it, and the size of a screenshot at the time. */
  steps: number[]
  view?: Size
  /** The number of `steps` already stored. Undefined until the image is stored. */
  storedStepCount?: number
}

/** The images that an agent has sent or been given in this run, by the hash of their base64 text. */
export class LiveImages {
  /** Every request repeats the earlier images, and a map lookup is much faster than hashing them again. */
  readonly #hashesByData = new Map<string, string>()
  readonly #images = new Map<string, LiveImage>()
  readonly #lastImageBySize = new Map<string, { name: string; frame: Frame }>()

  register(data: string): string {
    const cachedHash = this.#hashesByData.get(data)
    if (cachedHash) return cachedHash
    const name = computeHash(data)
    this.#hashesByData.set(data, name)
    this.#images.set(name, { data, steps: [] })
    return name
  }

  /** Records that `desktop.perform` returned the image for `step`. */
  addStepImage(data: string, step: number, view: Size): void {
    const image = this.#images.get(this.register(data))!
    image.steps.push(step)
    image.view = view
  }

  getSteps(name: string): number[] {
    return this.#images.get(name)?.steps ?? []
  }

  /** Resolves to `undefined` if the data cannot be decoded. */
  async decode(name: string): Promise<Frame | undefined> {
    return decodeFrame(Buffer.from(this.#images.get(name)?.data ?? '', 'base64')).catch(() => undefined)
  }

  /**
   * Stores the images and step numbers not yet in the cassette. `isScreen` tests whether an image shows the desktop.
   */
  async store(names: string[], { writer }: RecordingContext, isScreen: (frame: Frame) => boolean) {
    const sent: Record<string, SentImage> = {}
    for (const name of names) {
      const image = this.#images.get(name)
      if (!image || image.storedStepCount === image.steps.length) continue
      const steps = image.steps.slice(image.storedStepCount)
      image.storedStepCount = image.steps.length
      const frame = steps.length === 0 ? await this.decode(name) : undefined
      if (!frame) {
        sent[name] = { steps, size: image.view }
        continue
      }
      const { width, height } = frame
      const last = this.#lastImageBySize.get(`${width}x${height}`)
      this.#lastImageBySize.set(`${width}x${height}`, { name, frame })
      const areas = findPatchAreas(frame, last?.frame)
      const patches = areas.map((rect) => ({ ...toRect(rect), image: writer.storeImage(frame, rect) }))
      sent[name] = {
        size: { width, height },
        over: last?.name,
        patches,
        screen: isScreen(frame) || undefined,
      }
    }
    return Object.keys(sent).length > 0 ? sent : undefined
  }
}

/** Whether `image` may be a scaled or compressed copy of `screen`: more than half of the samples match. */
export function resemblesScreen(image: Frame, screen: Frame): boolean {
  const { side, distance } = SAMPLE_GRID
  const getSampleColour = ({ width, height, rows }: Frame, sample: number) => {
    const x = Math.floor((((sample % side) + 0.5) * width) / side)
    const y = Math.floor(((Math.floor(sample / side) + 0.5) * height) / side)
    return rows[y]!.subarray(x * PIXEL_BYTES, x * PIXEL_BYTES + 3)
  }
  const sampleMatches = Array.from({ length: side ** 2 }, (_, sample) => {
    const screenColour = getSampleColour(screen, sample)
    return getSampleColour(image, sample).every(
      (value, channel) => Math.abs(value - screenColour[channel]!) <= distance,
    )
  })
  return sampleMatches.filter(Boolean).length > side ** 2 / 2
}
