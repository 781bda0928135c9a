import type { Cassette } from '../../cassette/cassette.ts'
import { FrameReader } from '../../cassette/frame-reader.ts'
import type { Frame } from '../../core/frame.ts'

/** A drift check reads ahead by one batch of steps and then seeks back. */
const MAX_CACHED_FRAMES = 32

/** Returns a frame reader optimized for near-sequential access. A negative index yields `undefined`. */
export function createFrameSource(cassette: Cassette): (index: number) => Promise<Frame | undefined> {
  const cache = new Map<number, Frame>()
  let reader = new FrameReader(cassette)
  let nextIndex = 0
  return async (index) => {
    if (index < 0) return undefined
    if (index < nextIndex && !cache.has(index)) [reader, nextIndex] = [new FrameReader(cassette), 0]
    for (; nextIndex <= index; nextIndex++) {
      cache.set(nextIndex, (await reader.readFrame(nextIndex)).frame)
      cache.delete(nextIndex - MAX_CACHED_FRAMES)
    }
    return cache.get(index)
  }
}
