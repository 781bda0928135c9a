import { randomUUID } from 'node:crypto'
import * as fs from 'node:fs'
import path from 'node:path'
import { computeHash } from '../core/hash.ts'
import { getRealDate } from '../core/time.ts'
import { ensureOutputDirectory } from './output-directory.ts'
import { CASSETTES_DIRECTORY, toRelativePath } from './paths.ts'

const MAX_BACKUPS_PER_CASSETTE = 5
/** Holds the cassette's path, relative to the project root. */
const ORIGIN_FILE = 'origin.txt'
const BACKUP_NAME = /^(\d+)-([a-z]+)-[\da-f]{8}$/

export interface Backup {
  directory: string
  /** The directory from which the cassette was copied. */
  cassetteDirectory: string
  createdAt: Date
  /** What happened to the cassette, such as `replaced`. */
  reason: string
}

/** Copies of the cassettes that a command replaced or removed, in `.cua/backups`. */
export class BackupStore {
  readonly #outputDirectory: string
  readonly #directory: string
  readonly #root: string

  /** `outputDirectory` is the project's `.cua` directory. */
  constructor(outputDirectory: string) {
    this.#outputDirectory = outputDirectory
    this.#directory = path.join(outputDirectory, 'backups')
    this.#root = path.dirname(outputDirectory)
  }

  /** Copies `cassetteDirectory`, and deletes its backups beyond `MAX_BACKUPS_PER_CASSETTE`. */
  createBackup(cassetteDirectory: string, reason: 'replaced' | 'removed' | 'pruned'): void {
    const origin = toRelativePath(this.#root, cassetteDirectory)
    const historyDirectory = path.join(this.#directory, computeHash(origin))
    const copy = path.join(historyDirectory, randomUUID().slice(0, 8))
    // Timestamps increase strictly, even within one millisecond or after the clock was set back.
    const newestTimestamp = this.#readHistory(historyDirectory)[0]?.createdAt.getTime() ?? 0
    const timestamp = Math.max(getRealDate().getTime(), newestTimestamp + 1)
    ensureOutputDirectory(this.#outputDirectory)
    try {
      fs.cpSync(cassetteDirectory, copy, { recursive: true, verbatimSymlinks: true })
      fs.writeFileSync(path.join(historyDirectory, ORIGIN_FILE), origin)
      // Only a complete copy gets a name that matches BACKUP_NAME.
      const name = `${timestamp}-${reason}-${path.basename(copy)}`
      fs.renameSync(copy, path.join(historyDirectory, name))
    } finally {
      fs.rmSync(copy, { recursive: true, force: true })
    }
    for (const { directory } of this.#readHistory(historyDirectory).slice(MAX_BACKUPS_PER_CASSETTE))
      fs.rmSync(directory, { recursive: true, force: true })
  }

  /** The backups of each cassette, newest first. */
  listHistories(): Backup[][] {
    const names = fs.existsSync(this.#directory) ? fs.readdirSync(this.#directory) : []
    return names
      .map((name) => this.#readHistory(path.join(this.#directory, name)))
      .filter((history) => history.length > 0)
  }

  #readHistory(historyDirectory: string): Backup[] {
    const originFile = path.join(historyDirectory, ORIGIN_FILE)
    if (!fs.existsSync(originFile)) return []
    const cassetteDirectory = path.resolve(this.#root, fs.readFileSync(originFile, 'utf8'))
    // An edited origin file must not direct a restore at anything but a cassette directory.
    if (cassetteDirectory.split(path.sep).at(-3) !== CASSETTES_DIRECTORY) return []
    return fs
      .readdirSync(historyDirectory)
      .toSorted()
      .toReversed()
      .flatMap((name) => {
        const [, timestamp, reason] = BACKUP_NAME.exec(name) ?? []
        const directory = path.join(historyDirectory, name)
        return reason ? { directory, cassetteDirectory, createdAt: new Date(Number(timestamp)), reason } : []
      })
  }
}
