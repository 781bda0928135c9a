import type { Cassette } from '../../../cassette/cassette.ts'
import type { EntryOf } from '../../../cassette/schema.ts'
import type { Difference, TextDivergence } from '../../../core/divergence.ts'
import type { Frame } from '../../../core/frame.ts'
import { isSameSize, getUnion, type Rect } from '../../../core/geometry.ts'
import { getMaskRects } from '../../../core/mask.ts'
import { formatCount } from '../../../core/text.ts'
import {
  findDifference,
  matchesExpectation,
  type Expectation,
  type Tolerance,
} from '../../../vision/compare.ts'
import type { LiveImages } from './live-images.ts'
import { getImageHash, type RequestParts } from './parts.ts'
import { scaleRect } from './scale-rect.ts'
import type { DrawnSecretMasker } from '../../../vision/masks/drawn-secret-masker.ts'
import { RecordedImages } from './recorded-images.ts'
import { getRecordedParts } from './requests.ts'
import { createPatternRule, createStoredRule } from '../../../core/text-rule.ts'
import { matchesWithVariableText } from '../../../vision/text/variable-text.ts'

export interface MatchOptions {
  normalize?: (text: string) => string
  masker?: DrawnSecretMasker
  tolerance?: Tolerance
  /** Areas of the screen that are not compared. */
  ignored: Rect[]
  /** Text that may vary. */
  patterns: readonly RegExp[]
  /**
   * Set if the agent captures a live desktop itself. Its screenshots may be premature, so the desktop is checked
   * instead.
   */
  capturesDesktop: boolean
}

interface ImagePair {
  field: string
  recorded: string
  live: string
}

/** Compares an agent's requests with those of one cassette. */
export class RequestMatcher {
  readonly cassette: Cassette
  readonly #parts: ReturnType<typeof getRecordedParts>
  readonly #recorded: RecordedImages
  readonly #live: LiveImages
  /** Caches the matching image pairs, since every later request repeats them. */
  readonly #matchedPairs = new Set<string>()

  constructor(cassette: Cassette, live: LiveImages) {
    this.cassette = cassette
    this.#parts = getRecordedParts(cassette)
    this.#recorded = new RecordedImages(cassette)
    this.#live = live
  }

  async findDifference(
    entry: EntryOf<'completion'>,
    parts: RequestParts,
    matchOptions: MatchOptions,
  ): Promise<Difference | undefined> {
    const recorded = this.#parts.get(entry)
    if (!recorded)
      return {
        kind: 'cassette-edited',
        detail: 'a recorded request does not follow from the one before: the cassette was edited or spliced',
      }
    const pairs: ImagePair[] = []
    const textDifference = findFirstDifference(recorded, parts, [], { ...matchOptions, pairs })
    if (textDifference) return textDifference
    for (const pair of pairs) {
      const key = `${pair.recorded} ${pair.live}`
      const imageDifference = this.#matchedPairs.has(key)
        ? undefined
        : await this.#compareImages(pair, matchOptions)
      if (imageDifference)
        return { kind: 'prompt-changed', field: `the image at ${pair.field}`, ...imageDifference }
      this.#matchedPairs.add(key)
    }
    return undefined
  }

  async #compareImages(
    { recorded, live }: ImagePair,
    { capturesDesktop, ignored, patterns, tolerance, masker }: MatchOptions,
  ) {
    const { steps = [], size, screen } = this.#recorded.getMetadata(recorded)
    // The cassette strategy already checked the screen at that step.
    if (this.#live.getSteps(live).some((step) => steps.includes(step))) return undefined
    const actual = await this.#live.decode(live)
    if (capturesDesktop && screen && actual && size && isSameSize(actual, size)) return undefined
    const frame = await this.#recorded.decode(recorded)
    if (!actual || !frame || !isSameSize(actual, frame))
      return { expected: describeImage(frame), actual: describeImage(actual) }
    const reference = await this.#recorded.readReferenceFrame(recorded)
    const { alternates = [], moving = [], fields = [], textPatterns = [] } = reference ?? {}
    const masks = [...ignored, ...moving, ...fields.filter(({ secret }) => secret)]
    const expected: Expectation = {
      frame,
      alternates,
      masks,
      tolerance,
      textRules: [...patterns.map(createPatternRule), ...textPatterns.map(createStoredRule)],
      drawnSecrets: masker?.describeCovers(fields),
    }
    if (reference && !isSameSize(reference.frame, frame)) {
      const maskedRects = [...masks.flatMap(getMaskRects), ...alternates.map(({ rect }) => rect)]
      Object.assign(expected, {
        alternates: [],
        drawnSecrets: undefined,
        masks: maskedRects.map((rect) => scaleRect(rect, reference.frame, frame)),
      })
    } else if (reference && matchesExpectation(actual, { ...expected, frame: reference.frame }))
      return undefined
    if (await matchesWithVariableText(actual, expected)) return undefined
    const { pixels, areas } = findDifference(actual, expected)
    const { x, y, width, height } = areas.reduce(getUnion)
    const location = `a ${width}x${height} area at (${x}, ${y})`
    return {
      expected: `the recorded ${frame.width}x${frame.height} image`,
      actual: `one with ${formatCount(pixels, 'other pixel')}, in ${location}`,
    }
  }
}

const describeImage = (frame: Frame | undefined) =>
  frame ? `a ${frame.width}x${frame.height} image` : 'bytes that are no image'

/**
 * Returns the first differing field. Images with different hashes are appended to `pairs` for the slower pixel
 * comparison.
 */
function findFirstDifference(
  recorded: unknown,
  live: unknown,
  path: string[],
  options: Pick<MatchOptions, 'normalize'> & { pairs: ImagePair[] },
): TextDivergence | undefined {
  if (recorded === live) return undefined
  const { normalize, pairs } = options
  if (typeof recorded === 'string' && typeof live === 'string') {
    const [expected = '', actual = ''] = [recorded, live].map((text) => {
      const normalizedText = text.replaceAll('\r\n', '\n')
      return normalize?.(normalizedText) ?? normalizedText
    })
    return expected === actual
      ? undefined
      : { kind: 'prompt-changed', field: path.join('.'), expected, actual }
  }
  if (!isNested(recorded) || !isNested(live) || Array.isArray(recorded) !== Array.isArray(live))
    return {
      kind: 'prompt-changed',
      field: path.join('.'),
      expected: formatValue(recorded),
      actual: formatValue(live),
    }
  const [recordedHash, liveHash] = [getImageHash(recorded), getImageHash(live)]
  if (recordedHash && liveHash) {
    if (recordedHash !== liveHash)
      pairs.push({ field: path.slice(0, -1).join('.'), recorded: recordedHash, live: liveHash })
    return undefined
  }
  const keys = Object.keys(recorded)
  for (const key of Object.keys(live)) if (!Object.hasOwn(recorded, key)) keys.push(key)
  for (const key of keys) {
    // Every request contains the whole history, so `path` is mutated instead of copied.
    path.push(key)
    const difference = findFirstDifference(Reflect.get(recorded, key), Reflect.get(live, key), path, options)
    path.pop()
    if (difference) return difference
  }
  return undefined
}

const isNested = (value: unknown): value is object => typeof value === 'object' && value !== null
const formatValue = (value: unknown) => JSON.stringify(value) ?? '(not set)'
