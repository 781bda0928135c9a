import type { Size } from '../core/geometry.ts'
import { computeHash } from '../core/hash.ts'
import type { Model } from './models.ts'
import { rejectIf } from './http-error.ts'
import { getPrompt, flattenBlock, type MessagesRequest, type LocatedBlock } from './request.ts'

interface Image extends Size {
  data: string
  digest: string
  mediaType: string
  tokens: number
}

const MEDIA_TYPES = ['image/png', 'image/jpeg', 'image/gif', 'image/webp']

/** Caches image metadata by base64 data, since each request repeats the earlier images. */
export class ImageCache {
  readonly #imagesByData = new Map<string, Image>()

  get(data: unknown): Image | undefined {
    return typeof data === 'string' ? this.#imagesByData.get(data) : undefined
  }

  async check(request: MessagesRequest, model: Model): Promise<void> {
    const images = getPrompt(request).flatMap((outer) =>
      flattenBlock(outer)
        .filter(({ block }) => block.type === 'image')
        .map((image) => ({ ...image, inToolset: Boolean(outer.block.toolset_name) })),
    )
    const { count, edge, tokens } = model.image
    rejectIf(images.length > count, 'messages', `a request may hold at most ${count} images`)
    const maxSide = images.length > 20 ? 2000 : 8000
    for (const { block, path, inToolset } of images) {
      const image = await this.#readImage({ block, path }, model.image.maxBase64MiB)
      if (!image) continue
      const side = Math.max(image.width, image.height)
      rejectIf(side > maxSide, path, `with ${images.length} images, no side may be over ${maxSide} pixels`)
      const rejectsOversized = inToolset || block.transformations?.oversized_image === 'error'
      rejectIf(
        rejectsOversized && (side > edge || image.tokens > tokens),
        path,
        `${image.width}x${image.height} is over this model's ${edge} pixels a side or ${tokens} tokens`,
      )
    }
  }

  async #readImage(
    { block: { source }, path }: LocatedBlock,
    maxBase64MiB: number,
  ): Promise<Image | undefined> {
    rejectIf(typeof source !== 'object', `${path}.source`, 'is required')
    if (typeof source !== 'object' || source.type !== 'base64') return undefined
    const { data = '', media_type: declaredMediaType = '' } = source
    rejectIf(
      data.length > maxBase64MiB * 2 ** 20,
      `${path}.source.data`,
      `an image may take at most ${maxBase64MiB} MB`,
    )
    const image = this.get(data) ?? (await readImageMetadata(data))
    rejectIf(
      !image || !MEDIA_TYPES.includes(image.mediaType),
      `${path}.source.data`,
      'not PNG, JPEG, GIF or WebP',
    )
    if (!image) return undefined
    rejectIf(
      image.mediaType !== declaredMediaType,
      `${path}.source.media_type`,
      `the bytes are ${image.mediaType}`,
    )
    this.#imagesByData.set(image.data, image)
    source.data = image.data
    return image
  }
}

async function readImageMetadata(data: string): Promise<Image | undefined> {
  const { default: sharp } = await import('sharp')
  try {
    const { width, height, format } = await sharp(Buffer.from(data, 'base64')).metadata()
    const tokens = Math.ceil(width / 28) * Math.ceil(height / 28)
    return { data, digest: computeHash(data), mediaType: `image/${format}`, width, height, tokens }
  } catch {
    return undefined
  }
}
