import { toRect, isSameRect, type Rect } from './geometry.ts'
import { countMaskPixels, isBoundingBoxMask, type Mask } from './mask.ts'
import { formatCount, quoteText } from './text.ts'
import type { Field, StoredFrame } from './timeline.ts'

/** A mask that a recording added by itself, unlike one from `desktop.ignore`. */
export interface AutomaticMask extends Mask {
  reason: string
  /** A plain placeholder's field is compared as long as its value is the recorded one. */
  isConditional: boolean
}

/** The distinct automatic masks of a cassette, each with the indexes of the frames that have it. */
export interface MaskListing {
  /** Absent for text that applies anywhere on the screen. */
  bounds?: Rect
  reason: string
  frameIndexes: number[]
}

function describeMotionMask(mask: Mask, fields: Field[]): string {
  // `--accept` and `--heal` store a field as a motion mask if it shows another value than its run recorded.
  const field = fields.find((candidate) => isSameRect(candidate, mask))
  if (field) return `{{${field.name}}}, recorded with another value`
  if (isBoundingBoxMask(mask)) return 'in motion (a format 1 bounding box)'
  return `only the ${formatCount(countMaskPixels(mask), 'pixel')} in motion`
}

function describeField({ name, secret, characterWidth }: Field): string {
  if (characterWidth) return 'a secret that the app draws'
  return secret ? `the secret {{${name}}}` : `{{${name}}}, if its value has changed`
}

export function getAutomaticMasks({ moving = [], fields = [] }: StoredFrame): AutomaticMask[] {
  return [
    ...moving.map((mask) => ({ ...mask, reason: describeMotionMask(mask, fields), isConditional: false })),
    ...fields.map((field) => ({
      ...toRect(field),
      reason: describeField(field),
      isConditional: !field.secret,
    })),
  ]
}

/** Skipped frames are left out, since replay does not compare them at all. */
export function listAutomaticMasks(frames: readonly StoredFrame[]): MaskListing[] {
  const listings = new Map<string, MaskListing>()
  const addListing = (index: number, reason: string, bounds?: Rect) =>
    listings
      .getOrInsert(JSON.stringify([bounds, reason]), { bounds, reason, frameIndexes: [] })
      .frameIndexes.push(index)
  for (const [index, frame] of frames.entries()) {
    if (frame.skipped) continue
    for (const { reason, ...mask } of getAutomaticMasks(frame)) addListing(index, reason, toRect(mask))
    for (const { source, flags = '', area } of frame.textPatterns ?? [])
      addListing(index, `text that matches /${source}/${flags}`, area)
    for (const text of frame.transientText ?? [])
      addListing(index, `the transient message ${quoteText(text, 120)}`)
  }
  return [...listings.values()]
}

/** Such as `18x18 at (99, 9), only the 212 pixels in motion (frames 0-2, 5)`. The caller must escape it for a terminal. */
export function formatMaskListing({ bounds, reason, frameIndexes }: MaskListing): string {
  const ranges: [first: number, last: number][] = []
  for (const index of frameIndexes) {
    const lastRange = ranges.at(-1)
    if (lastRange && index <= lastRange[1] + 1) lastRange[1] = index
    else ranges.push([index, index])
  }
  const frames = ranges.map(([first, last]) => (first === last ? first : `${first}-${last}`)).join(', ')
  const location = bounds ? `${bounds.width}x${bounds.height} at (${bounds.x}, ${bounds.y}), ` : ''
  return `${location}${reason} (${frameIndexes.length > 1 ? 'frames' : 'frame'} ${frames})`
}

export function hasBoundingBoxMask({ moving = [] }: Pick<StoredFrame, 'moving'>): boolean {
  return moving.some(isBoundingBoxMask)
}
