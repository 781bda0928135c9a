import { existsSync, lstatSync, readFileSync } from 'node:fs'
import path from 'node:path'
import { CuaError } from '../core/errors.ts'
import { LIMITS } from '../core/limits.ts'
import { escapeControls } from '../core/text.ts'
import type { Recording, TimelineStep } from '../core/timeline.ts'
import { CassetteError, parseCassette, rejectLfsPointer } from './parse.ts'
import { CASSETTE_FILE, getImageFileName } from './paths.ts'
import type { CassetteData } from './schema.ts'
import { getImageNames, toRecording } from './timeline.ts'

/** One test's recording and the directory that stores it. */
export class Cassette {
  readonly folder: string
  readonly data: CassetteData

  constructor(directory: string, data: CassetteData) {
    this.folder = directory
    this.data = data
  }

  /** The recorded steps and checks, in order. */
  timeline(): TimelineStep[] {
    return this.recording().steps
  }

  /** The timeline, with its frames, completions and totals. */
  recording(): Recording {
    return toRecording(this.data)
  }

  imageNames(): string[] {
    return getImageNames(this.data.entries)
  }

  /** The bytes of a lossless WebP image that a frame names. */
  image(name: string): Buffer {
    const file = path.join(this.folder, getImageFileName(name))
    const bytes = readPlainFile(file, LIMITS.imageBytes)
    rejectLfsPointer(file, bytes)
    return bytes
  }
}

export function hasCassette(directory: string): boolean {
  return existsSync(path.join(directory, CASSETTE_FILE))
}

/**
 * Reads a cassette from its directory, or from the `cassette.json` in it.
 *
 * @example for (const step of readCassette('__cassettes__/invoice.test.ts/fill-form').timeline()) console.log(step.title)
 */
export function readCassette(location: string): Cassette {
  const directory = path.basename(location) === CASSETTE_FILE ? path.dirname(location) : location
  if (!hasCassette(directory)) {
    throw new CuaError(
      `There is no cassette in ${escapeControls(directory)}. List them with: npx vitest-cua cassettes`,
    )
  }
  const file = path.join(directory, CASSETTE_FILE)
  return new Cassette(directory, parseCassette(file, readPlainFile(file, LIMITS.cassetteBytes)))
}

/** Rejects symbolic links, which could copy any file on the machine into a report. */
export function readPlainFile(file: string, maxBytes: number): Buffer {
  const stats = lstatSync(file, { throwIfNoEntry: false })
  if (!stats)
    throw new CassetteError(
      file,
      'is missing',
      "Commit a cassette's whole directory, or record the test again with --record (billed).",
    )
  if (!stats.isFile())
    throw new CassetteError(file, 'is a link or a special file, and a cassette holds only plain files')
  if (stats.size > maxBytes)
    throw new CassetteError(file, `is larger than the limit of ${maxBytes / 2 ** 20} MiB`)
  return readFileSync(file)
}
