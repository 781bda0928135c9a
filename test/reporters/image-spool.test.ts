import { randomBytes } from 'node:crypto'
import { expect, test } from 'vitest'
import { renderReport } from '../../src/reporters/html.ts'
import { mergeImages, spoolImages } from '../../src/reporters/image-spool.ts'

const createImage = (byteCount: number) => randomBytes(byteCount).toString('base64')
const [small, large, shared] = [createImage(1), createImage(2 ** 20), createImage(100)]
const createMergedImages = () => mergeImages([spoolImages({ small, shared }), spoolImages({ large, shared })])

test('spooled and merged images hold no data, and read back unchanged', () => {
  const images = createMergedImages()
  for (const descriptor of Object.values(Object.getOwnPropertyDescriptors(images)))
    expect(descriptor).not.toHaveProperty('value')
  expect({ ...images }).toEqual({ small, large, shared })
})

test('the report embeds spooled images that span several chunks as one JSON object', () => {
  const images = mergeImages([createMergedImages(), { last: small }])
  const html = renderReport({ startedAt: '', duration: 0, mode: 'replay', tests: [], images })
  const [, json = ''] = /id="images">([^<]*)</.exec(html) ?? []
  expect(JSON.parse(json)).toEqual({ small, large, shared, last: small })
})
