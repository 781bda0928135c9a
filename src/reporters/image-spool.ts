import { randomUUID } from 'node:crypto'
import { openSync, readSync, unlinkSync, writeSync } from 'node:fs'
import { tmpdir } from 'node:os'
import path from 'node:path'

/** WebP images by name, in base64. The properties may be getters, so copy them with `mergeImages`. */
type Images = Record<string, string>

/** The spool is one unlinked file for each process, so no exit path can leave it behind. */
let spoolFile: number | undefined
let spoolSize = 0
const descriptors = new Map<string, PropertyDescriptor>()

/** Moves images to disk, each name once. The result reads an image back whenever its property is accessed. */
export function spoolImages(images: Images): Images {
  const spooled: Images = {}
  try {
    for (const name of Object.keys(images)) {
      const descriptor = descriptors.getOrInsertComputed(name, () => appendImage(images[name]!))
      Object.defineProperty(spooled, name, descriptor)
    }
    return spooled
  } catch {
    // The temporary directory is full or read-only. The report still needs the images.
    return images
  }
}

/** The union of `sources`, without reading any spooled image. */
export function mergeImages(sources: Images[]): Images {
  const merged: Images = {}
  for (const source of sources) Object.defineProperties(merged, Object.getOwnPropertyDescriptors(source))
  return merged
}

function appendImage(base64: string): PropertyDescriptor {
  const file = (spoolFile ??= openUnlinkedFile())
  const bytes = Buffer.from(base64, 'base64')
  const offset = spoolSize
  for (let written = 0; written < bytes.length;)
    written += writeSync(file, bytes, written, bytes.length - written, offset + written)
  spoolSize += bytes.length
  return createDescriptor(file, offset, bytes.length)
}

/** A separate function, so that the getter's closure can't retain the image. */
function createDescriptor(file: number, offset: number, length: number): PropertyDescriptor {
  return {
    enumerable: true,
    configurable: true,
    get() {
      const bytes = Buffer.alloc(length)
      readSync(file, bytes, 0, length, offset)
      return bytes.toString('base64')
    },
  }
}

function openUnlinkedFile(): number {
  const filePath = path.join(tmpdir(), `cua-images-${randomUUID()}`)
  const file = openSync(filePath, 'wx+', 0o600)
  unlinkSync(filePath)
  return file
}
