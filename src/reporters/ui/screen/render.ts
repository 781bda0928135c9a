import { useEffect, useState } from 'preact/hooks'
import { getArea, type Size } from '../../../core/geometry.ts'
import type { ScreenImage } from '../model/screen-image.ts'

const base64Images = new Map<string, string>()

/** Registers `images`, which are base64 strings by name. */
export function addImages(images: Record<string, string>): void {
  for (const [name, base64] of Object.entries(images)) base64Images.set(name, base64)
}

export function removeImage(name: string): void {
  base64Images.delete(name)
}

/** Evicts the least recently used values when their total area exceeds `maxPixels`. */
function createLruCache<Value extends Size>(maxPixels: number) {
  const entries = new Map<string, { value: Promise<Value>; pixelCount: number }>()
  let pixelCount = 0
  return async (key: string, create: () => Promise<Value>): Promise<Value> => {
    const entry = entries.get(key) ?? { value: create(), pixelCount: 0 }
    entries.delete(key)
    entries.set(key, entry)
    const value = await entry.value
    if (entry.pixelCount === 0 && entries.get(key) === entry) pixelCount += entry.pixelCount = getArea(value)
    for (const [name, old] of entries) {
      if (pixelCount <= maxPixels) break
      pixelCount -= old.pixelCount
      entries.delete(name)
    }
    return value
  }
}

const getCachedBitmap = createLruCache<HTMLImageElement>(32e6)
const getCachedCanvas = createLruCache<OffscreenCanvas>(16e6)

/** Browsers detect PNG data by its signature, regardless of the MIME type. */
export function getImageUrl(name: string): string {
  const base64 = base64Images.get(name)
  if (base64 === undefined) throw new Error(`The image ${name} is not in this report.`)
  return `data:image/webp;base64,${base64}`
}

async function decodeImage(name: string): Promise<HTMLImageElement> {
  const image = new Image()
  await new Promise((resolve, reject) => {
    image.addEventListener('load', resolve)
    image.addEventListener('error', reject)
    image.src = getImageUrl(name)
  })
  return image
}

export function getContext2d(canvas: OffscreenCanvas): OffscreenCanvasRenderingContext2D {
  return canvas.getContext('2d', { willReadFrequently: true })!
}

async function composeLayers(screenImage: ScreenImage): Promise<OffscreenCanvas> {
  const layers = await Promise.all(
    screenImage.getLayers().map(async (layer) => ({
      ...layer,
      bitmap: await getCachedBitmap(layer.image, () => decodeImage(layer.image)),
    })),
  )
  const { width, height } = screenImage.size ?? layers[0]!.bitmap
  const canvas = new OffscreenCanvas(width, height)
  const context = getContext2d(canvas)
  context.fillRect(0, 0, width, height)
  for (const { bitmap, x, y } of layers) context.drawImage(bitmap, x, y)
  return canvas
}

export interface RenderResult {
  canvas?: OffscreenCanvas
  error?: string
}

/** Renders `screenImages`. Returns the previous results until all are ready, so that playback does not flicker. */
export function useRenderedImages(...screenImages: (ScreenImage | undefined)[]): RenderResult[] {
  const [rendered, setRendered] = useState<RenderResult[]>([])
  useEffect(
    () => {
      let isCurrent = true
      const renderImage = async (screenImage: ScreenImage | undefined): Promise<RenderResult> => {
        try {
          return screenImage
            ? { canvas: await getCachedCanvas(screenImage.getKey(), () => composeLayers(screenImage)) }
            : {}
        } catch {
          return { error: 'An image of this screen is missing or damaged.' }
        }
      }
      void Promise.all(screenImages.map(renderImage)).then((all) => isCurrent && setRendered(all))
      return () => void (isCurrent = false)
    },
    screenImages.map((screenImage) => screenImage?.getKey()),
  )
  return rendered
}
