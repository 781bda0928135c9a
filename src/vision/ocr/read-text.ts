import { getColours, cropFrame, type Frame } from '../../core/frame.ts'
import { getBottom, growRect, getIntersection, getUnion, getBounds } from '../../core/geometry.ts'
import { computeHash } from '../../core/hash.ts'
import { LruCache } from './lru-cache.ts'
import type { ReadTextOptions, ScreenText } from './types.ts'

/** Rows around the selected area that are segmented too, so that its lines are the same as in the whole frame. */
const CONTEXT_MARGIN = 160

const screenCache = new LruCache<ScreenText>(32)
const rowHashes = new WeakMap<Buffer, string>()

/**
 * Reads the text of `frame`. The result depends only on the pixels and `options`, and is shared between calls.
 * Importing this module is cheap: the reader loads on the first call, in a worker thread.
 */
export async function readText(frame: Frame, options: ReadTextOptions = {}): Promise<ScreenText> {
  const { region, overlapping, includeGuesses } = options
  const languages = options.languages?.length ? options.languages : ['eng']
  const selection = overlapping?.length ? overlapping.reduce(getUnion) : (region ?? getBounds(frame))
  const band = getIntersection(
    { ...growRect(selection, CONTEXT_MARGIN), x: 0, width: frame.width },
    getBounds(frame),
  )
  if (!band || overlapping?.length === 0) return { lines: [], unreadable: [], graphics: [] }

  const parameters = { top: band.y, region, overlapping, languages, includeGuesses }
  const rows = frame.rows
    .slice(band.y, getBottom(band))
    .map((row) => rowHashes.getOrInsertComputed(row, computeHash))
  const key = computeHash(JSON.stringify(parameters), rows.join(''))
  const cached = screenCache.get(key)
  if (cached) return cached
  const { readInWorker } = await import('./worker-client.ts')
  const image = { width: band.width, height: band.height, pixels: getColours(cropFrame(frame, band)) }
  return screenCache.set(key, await readInWorker({ ...parameters, image }))
}
