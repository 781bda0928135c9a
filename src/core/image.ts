import type Sharp from 'sharp'
import { createBlankFrame, getColours, cropFrame, applyPatch, PIXEL_BYTES, type Frame } from './frame.ts'
import { getArea, getBounds, type Rect, type Size } from './geometry.ts'
import { LIMITS } from './limits.ts'

export interface Pixels extends Size {
  /** In a frame's format. */
  data: Buffer
}

let sharpPromise: Promise<typeof Sharp> | undefined

/** Imports sharp lazily, because loading it takes 50 ms. */
function loadSharp(): Promise<typeof Sharp> {
  return (sharpPromise ??= import('sharp').then(({ default: sharp }) => {
    // No image is processed twice, so the libvips cache would only consume memory.
    sharp.cache(false)
    return sharp
  }))
}

/** Turns a frame's pixels into opaque RGBA (`alpha` 255) or back (`alpha` 0), in place. */
function swapChannels(pixels: Buffer, alpha: number): Buffer {
  const colours = getColours(pixels)
  const alphaBits = alpha << 24
  for (let index = 0; index < colours.length; index++) {
    const colour = colours[index]!
    colours[index] = alphaBits | ((colour & 0xff) << 16) | (colour & 0xff00) | ((colour >>> 16) & 0xff)
  }
  return pixels
}

export function toRgba(frame: Frame, rect?: Rect): Buffer {
  return swapChannels(cropFrame(frame, rect), 0xff)
}

async function createPipeline(rgba: Buffer, { width, height }: Size) {
  return (await loadSharp())(rgba, { raw: { width, height, channels: PIXEL_BYTES } }).removeAlpha()
}

export async function rgbaToPng(rgba: Buffer, size: Size, resizeTo: Size = size): Promise<Buffer> {
  const image = await createPipeline(rgba, size)
  return image.resize(resizeTo.width, resizeTo.height, { fit: 'fill' }).png().toBuffer()
}

/** A lossy PNG of at most 256 colours, which takes at most about one byte per pixel. */
export async function quantizePng(png: Buffer): Promise<Buffer> {
  return (await loadSharp())(png).png({ palette: true, effort: 1, dither: 0 }).toBuffer()
}

export function toPng(frame: Frame, rect: Rect = getBounds(frame), resizeTo?: Size): Promise<Buffer> {
  return rgbaToPng(toRgba(frame, rect), rect, resizeTo)
}

/** Lossless, and a quarter of the size of a PNG of the same form. */
export async function toWebp(frame: Frame, rect: Rect = getBounds(frame)): Promise<Buffer> {
  return (await createPipeline(toRgba(frame, rect), rect)).webp({ lossless: true }).toBuffer()
}

export async function decodeImage(bytes: Uint8Array, maxPixels = LIMITS.screenSide ** 2): Promise<Pixels> {
  const { data, info } = await (
    await loadSharp()
  )(bytes, { limitInputPixels: maxPixels })
    .toColourspace('srgb')
    .ensureAlpha()
    .raw()
    .toBuffer({ resolveWithObject: true })
  return { width: info.width, height: info.height, data: swapChannels(data, 0) }
}

export async function decodeFrame(bytes: Uint8Array, size?: Size): Promise<Frame> {
  const pixels = await decodeImage(bytes, size && getArea(size))
  return applyPatch(createBlankFrame(pixels), getBounds(pixels), pixels.data)
}
