import { cpSync, mkdtempSync, readFileSync, rmSync, symlinkSync, truncateSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import * as fc from 'fast-check'
import sharp from 'sharp'
import { afterAll, describe, expect, test } from 'vitest'
import { readCassette } from '../../src/cassette/cassette.ts'
import { CassetteError, parseCassette } from '../../src/cassette/parse.ts'
import { readFrameAt } from '../../src/cassette/frame-reader.ts'
import { toRecording } from '../../src/cassette/timeline.ts'
import { makeProject, REPOSITORY } from '../support/project.ts'

const CASSETTE_DIRECTORY = '__cassettes__/pad.test.ts/saves-a-note'
const FORMAT_1 = join(import.meta.dirname, '../fixtures/format-1')
const text = readFileSync(join(FORMAT_1, 'cassette.json'), 'utf8')
const [keyframe] = readCassette(FORMAT_1).imageNames()
const tempDirectory = mkdtempSync(join(tmpdir(), 'cua-invalid-input-'))
afterAll(() => rmSync(tempDirectory, { recursive: true }))

function editCassette(change) {
  const data = JSON.parse(text)
  change(data, data.entries.find(({ frame }) => frame).frame)
  return JSON.stringify(data)
}

/** Applies `corrupt` to a copy of the cassette, and reads its last frame. */
async function readCorruptedCassette(corrupt) {
  const directory = mkdtempSync(join(tempDirectory, 'copy-'))
  cpSync(FORMAT_1, directory, { recursive: true })
  await corrupt(join(directory, 'cassette.json'), join(directory, `${keyframe}.webp`))
  const cassette = readCassette(directory)
  return readFrameAt(cassette, cassette.recording().frames.length - 1)
}

const LFS_POINTER = 'version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 1\n'

describe('the error for an invalid cassette names the cause', () => {
  test.for([
    [
      'conflict markers',
      text.replace('  "test"', '<<<<<<< HEAD\n=======\n>>>>>>> other\n  "test"'),
      'merge-conflict markers',
    ],
    ['an LFS pointer', LFS_POINTER, 'git lfs pull'],
    ['an empty file', '\n', 'is empty'],
    ['a file cut in a string', text.slice(0, text.indexOf('msg_') + 3), 'is cut off'],
    ['a file cut at a line', text.slice(0, text.indexOf('  "entries"')), 'is cut off'],
    ['a stray comma', text.replace('"format": 1,', '"format": 1,,'), 'is not valid JSON'],
    ['a newer format', '{"format": 3}', 'has format 3, which is newer'],
    ['some other JSON', '[]', 'is not a valid cassette'],
    ['deep nesting', '['.repeat(1_000_000), 'nests deeper than the limit of 64'],
    [
      'a path in an image name',
      editCassette((_, frame) => (frame.patches[0].image = '../../secret')),
      'image name of 16 hex digits',
    ],
    [
      'a huge screen',
      editCassette((data) => (data.desktop.width = 1e6)),
      'is past a limit, at desktop.width',
    ],
    ['a wait above the limit', editCassette((_, frame) => (frame.wait = 1e12)), 'is past a limit'],
    [
      'too many patches',
      editCassette((_, frame) => (frame.patches = Array(300).fill(frame.patches[0]))),
      'is past a limit',
    ],
    [
      'a patch off the screen',
      editCassette((_, frame) => (frame.patches[0].x = 5)),
      'a patch outside its screen',
    ],
  ])('for %s', async ([, content, expectedMessage]) => {
    await expect(readCorruptedCassette((file) => writeFileSync(file, content))).rejects.toThrow(
      expectedMessage,
    )
  })

  const createWebp = (side) =>
    sharp({ create: { width: side, height: side, channels: 3, background: 'red' } }).webp({
      lossless: true,
      effort: 0,
    })
  test.for([
    ['an oversized file', (file) => truncateSync(file, 2 ** 30), 'larger than the limit of 64 MiB'],
    ['a missing frame', (_, image) => rmSync(image), '.webp is missing'],
    ['a frame in LFS', (_, image) => writeFileSync(image, LFS_POINTER), 'git lfs pull'],
    ['a cut-off frame', (_, image) => truncateSync(image, 100), 'is damaged'],
    ['a different image', (_, image) => createWebp(10).toFile(image), 'is damaged'],
    ['an image larger than its patch', (_, image) => createWebp(3000).toFile(image), 'is damaged'],
    ['an oversized frame', (_, image) => truncateSync(image, 2 ** 30), 'larger than the limit'],
    ['a frame that is a link', (file, image) => [rmSync(image), symlinkSync(file, image)], 'is a link'],
  ])('for %s', async ([, corrupt, expectedMessage]) => {
    await expect(readCorruptedCassette(corrupt)).rejects.toThrow(expectedMessage)
  })
})

test('a cassette that exceeds a limit is rejected within a 128 MiB heap, 1 GiB of data and 10 s of CPU time', async () => {
  const project = makeProject()
  const corruptions = {
    'larger than the limit': (file) => truncateSync(file, 2 ** 33),
    'nests deeper': (file) => writeFileSync(file, '['.repeat(60e6)),
    'covers its screen over 16 times': (file) =>
      writeFileSync(
        file,
        editCassette((data, frame) => {
          Object.assign(data.desktop, { width: 8192, height: 8192 })
          frame.patches = Array(256).fill({ ...frame.patches[0], width: 8192, height: 8192 })
        }),
      ),
    // A few bytes whose header claims 16,383 pixels a side.
    'is damaged': (_, image) => {
      const bytes = readFileSync(image)
      bytes.writeUInt32LE(0x3ffe | (0x3ffe << 14), 21)
      writeFileSync(image, bytes)
    },
  }
  const resourceLimits = [`--data=${2 ** 30}`, '--cpu=10', process.execPath, '--max-old-space-size=128']
  const show = [
    join(REPOSITORY, 'dist/cli/main.js'),
    'show',
    CASSETTE_DIRECTORY,
    '--step',
    '1',
    '--png',
    'a.png',
  ]
  for (const [expectedMessage, corrupt] of Object.entries(corruptions)) {
    cpSync(FORMAT_1, project.path(CASSETTE_DIRECTORY), { recursive: true })
    corrupt(
      ...['cassette.json', `${keyframe}.webp`].map((name) => project.path(`${CASSETTE_DIRECTORY}/${name}`)),
    )
    const result = await project.exec('prlimit', [...resourceLimits, ...show]).finished
    expect(result).toMatchObject({ code: 1, output: expect.stringContaining(expectedMessage) })
  }
})

describe('parseCassette returns a valid recording or throws a CassetteError', () => {
  function parseOrReject(content) {
    try {
      expect(toRecording(parseCassette('cassette.json', Buffer.from(content))).steps).toBeInstanceOf(Array)
    } catch (error) {
      if (!(error instanceof CassetteError)) throw error
    }
  }
  const PROPERTY_OPTIONS = { seed: 8, numRuns: 1500 }

  test('for damaged text', async () => {
    const splice = fc.tuple(
      fc.nat(text.length),
      fc.nat(40),
      fc.string({ unit: fc.constantFrom(...'{}[]",:\\-0e \n'.split('')) }),
    )
    await fc.assert(
      fc.property(splice, ([offset, length, added]) =>
        parseOrReject(text.slice(0, offset) + added + text.slice(offset + length)),
      ),
      PROPERTY_OPTIONS,
    )
  })

  test('for any value at any key path', async () => {
    const listKeyPaths = (value, path = []) =>
      typeof value === 'object' && value
        ? Object.keys(value).flatMap((key) => [[...path, key], ...listKeyPaths(value[key], [...path, key])])
        : []
    const property = fc.property(
      fc.constantFrom(...listKeyPaths(JSON.parse(text))),
      fc.jsonValue({ maxDepth: 2 }),
      (path, value) =>
        parseOrReject(
          editCassette(
            (data) => (path.slice(0, -1).reduce((inner, key) => inner[key], data)[path.at(-1)] = value),
          ),
        ),
    )
    await fc.assert(property, PROPERTY_OPTIONS)
  })
})
