import { encloses, getBounds, type Point, type Size } from '../../../core/geometry.ts'
import type { Patch, Recording } from '../../../core/timeline.ts'

/** A screen as a list of image layers, which are decoded only when it is rendered. */
export interface ScreenImage {
  /** Equal keys mean equal pixels. */
  getKey(): string
  /** Defaults to the size of the first layer. */
  size?: Size
  /** Images to draw in order, over black. */
  getLayers(): (Point & { image: string })[]
}

export function getFrameImage({ frames, size }: Recording, index: number): ScreenImage {
  let key: string | undefined
  const getLayers = (): Patch[] => {
    const patches = frames.slice(0, index + 1).flatMap((frame) => frame.patches)
    const keyframe = patches.findLastIndex((patch) => encloses(patch, getBounds(size)))
    return patches.slice(Math.max(0, keyframe))
  }
  return {
    size,
    getLayers,
    getKey: () =>
      (key ??= [
        size.width,
        size.height,
        ...getLayers().map(({ image, x, y }) => `${image}@${x},${y}`),
      ].join()),
  }
}

export function getNamedImage(image: string): ScreenImage {
  return { getKey: () => image, getLayers: () => [{ image, x: 0, y: 0 }] }
}
