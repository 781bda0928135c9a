import path from 'node:path'
import { getArea, isSameSize, type Size } from '../core/geometry.ts'
import { computeHash } from '../core/hash.ts'
import { decodeImage, type Pixels } from '../core/image.ts'
import type { Cassette } from './cassette.ts'
import { CassetteError } from './parse.ts'
import { getImageFileName } from './paths.ts'

/** Hashes the decoded pixels, so that the name does not depend on the encoder. */
export function getImageName({ width, height, data }: Pixels): string {
  return computeHash(`${width}x${height}`, data)
}

/** Decodes one of a cassette's images, and checks it against its name. */
export async function loadImage(cassette: Cassette, name: string, size?: Size): Promise<Pixels> {
  const bytes = cassette.image(name)
  const isWebp = bytes.toString('latin1', 0, 4) === 'RIFF' && bytes.toString('latin1', 8, 12) === 'WEBP'
  const pixels = isWebp
    ? await decodeImage(bytes, size && getArea(size)).catch(rethrowLoaderError)
    : undefined
  if (pixels && getImageName(pixels) === name && (!size || isSameSize(pixels, size))) return pixels
  throw new CassetteError(
    path.join(cassette.folder, getImageFileName(name)),
    'is damaged: it does not hold the recorded pixels',
  )
}

/** A failure to load the decoder must not be reported as a corrupt file. */
function rethrowLoaderError(error: unknown): undefined {
  if (error instanceof Error && /could not load|cannot find/i.test(error.message)) throw error
}
