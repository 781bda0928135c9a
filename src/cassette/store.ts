import { randomUUID } from 'node:crypto'
import * as fs from 'node:fs'
import path from 'node:path'
import { getErrorCode, CuaError, getErrorMessage } from '../core/errors.ts'
import { sleep, getRealDate } from '../core/time.ts'
import { BackupStore } from './backups.ts'
import { hasCassette, readCassette } from './cassette.ts'
import { ensureOutputDirectory } from './output-directory.ts'
import { CASSETTE_FILE, IMAGE_FILE, getImageFileName } from './paths.ts'

/** A promotion takes milliseconds, so a lock this old was left by a run that was killed. */
const STALE_LOCK_MS = 5000
const PARTIAL_SUFFIX = '.partial'

export function createStorageError(directory: string, error: unknown): CuaError {
  const remedy = getErrorCode(error) === 'ENOSPC' ? 'Free some disk space' : 'Make that directory writable'
  return new CuaError(
    `Can't write the recording to ${directory}: ${getErrorMessage(error)}\n${remedy}, and run again. The old cassette is as it was.`,
    { cause: error },
  )
}

/** Replaces `file` atomically. */
export function replaceFile(file: string, content: string | Uint8Array): void {
  const partialFile = `${file}.${randomUUID()}${PARTIAL_SUFFIX}`
  try {
    fs.writeFileSync(partialFile, content)
    fs.renameSync(partialFile, file)
  } finally {
    fs.rmSync(partialFile, { force: true })
  }
}

/** Throws if `directory` is not writable. Called before recording, so that no API cost is incurred in vain. */
export function checkWritable(directory: string): void {
  let existingAncestor = directory
  while (!fs.existsSync(existingAncestor)) existingAncestor = path.dirname(existingAncestor)
  try {
    fs.accessSync(existingAncestor, fs.constants.W_OK)
  } catch (error) {
    throw createStorageError(directory, error)
  }
}

/** The recordings of one test that have not replaced its cassette. Each attempt has its own directory. */
export class PendingStore {
  readonly #outputDirectory: string
  readonly #directory: string

  /** `outputDirectory` is the project's `.cua` directory. */
  constructor(outputDirectory: string, key: string) {
    this.#outputDirectory = outputDirectory
    this.#directory = path.join(outputDirectory, 'pending', key)
  }

  /** Returns the directory path for a new attempt. `ownerPid` is the process that will promote it. */
  allocateDirectory(ownerPid: number): string {
    try {
      ensureOutputDirectory(this.#outputDirectory)
    } catch (error) {
      throw createStorageError(this.#outputDirectory, error)
    }
    this.#removeStaleAttempts(this.findLatest())
    return path.join(this.#directory, `${getRealDate().getTime()}-${ownerPid}-${randomUUID().slice(0, 8)}`)
  }

  findLatest(): string | undefined {
    return this.#listAttempts().findLast(hasCassette)
  }

  /** Makes an attempt the test's cassette, after a backup of the old one. An attempt with no entries removes it. */
  async promote(pendingDirectory: string, directory: string): Promise<void> {
    const cassette = readCassette(pendingDirectory)
    const isEmpty = cassette.data.entries.length === 0
    const unlock = await this.#acquireLock()
    try {
      if (hasCassette(directory))
        new BackupStore(this.#outputDirectory).createBackup(directory, isEmpty ? 'removed' : 'replaced')
      installCassetteFiles(
        pendingDirectory,
        directory,
        isEmpty ? [] : cassette.imageNames().map(getImageFileName).concat(CASSETTE_FILE),
      )
    } catch (error) {
      throw createStorageError(directory, error)
    } finally {
      removeIfEmpty(directory)
      unlock()
    }
    fs.rmSync(pendingDirectory, { recursive: true, force: true })
    this.#removeStaleAttempts()
    removeIfEmpty(this.#directory)
  }

  /** Deletes an attempt without promoting it. */
  discard(pendingDirectory: string): void {
    fs.rmSync(pendingDirectory, { recursive: true, force: true })
    removeIfEmpty(this.#directory)
  }

  #listAttempts(): string[] {
    const names = fs.existsSync(this.#directory) ? fs.readdirSync(this.#directory) : []
    return names
      .filter((name) => /^\d+-\d+-/.test(name))
      .toSorted()
      .map((name) => path.join(this.#directory, name))
  }

  /** Deletes the attempts owned by this process or by one that has exited, except `keptAttempt`. */
  #removeStaleAttempts(keptAttempt?: string): void {
    for (const attempt of this.#listAttempts()) {
      const ownerPid = Number(path.basename(attempt).split('-')[1])
      if (attempt !== keptAttempt && (ownerPid === process.pid || !isRunning(ownerPid)))
        fs.rmSync(attempt, { recursive: true, force: true })
    }
  }

  /** Serializes promotions. Otherwise one run could delete the images that another has just installed. */
  async #acquireLock(): Promise<() => void> {
    const lock = path.join(this.#directory, 'lock')
    const unlock = () => fs.rmSync(lock, { recursive: true, force: true })
    // With `recursive`, mkdir returns the path only to the caller that made it.
    while (fs.mkdirSync(lock, { recursive: true }) === undefined) {
      const createdAt = fs.statSync(lock, { throwIfNoEntry: false })?.mtimeMs ?? Date.now()
      if (Math.abs(Date.now() - createdAt) > STALE_LOCK_MS) unlock()
      else await sleep(20)
    }
    return unlock
  }
}

/**
 * Replaces the cassette in `targetDirectory` with `fileNames` of `sourceDirectory`. The images are copied first,
 * under content-addressed names, and one rename then replaces `cassette.json`. The directory therefore holds one
 * complete cassette whenever the process is killed.
 */
export function installCassetteFiles(
  sourceDirectory: string,
  targetDirectory: string,
  fileNames = fs
    .readdirSync(sourceDirectory)
    .filter((name) => IMAGE_FILE.test(name))
    .concat(CASSETTE_FILE),
): void {
  fs.mkdirSync(targetDirectory, { recursive: true })
  for (const name of fileNames)
    copyIfChanged(path.join(sourceDirectory, name), path.join(targetDirectory, name))
  const installed = new Set(fileNames)
  if (!installed.has(CASSETTE_FILE)) fs.rmSync(path.join(targetDirectory, CASSETTE_FILE), { force: true })
  for (const name of fs.readdirSync(targetDirectory)) {
    if ((IMAGE_FILE.test(name) || name.endsWith(PARTIAL_SUFFIX)) && !installed.has(name))
      fs.rmSync(path.join(targetDirectory, name))
  }
}

function copyIfChanged(from: string, to: string): void {
  const content = fs.readFileSync(from)
  const stats = fs.lstatSync(to, { throwIfNoEntry: false })
  if (!stats?.isFile() || stats.size !== content.length || !fs.readFileSync(to).equals(content))
    replaceFile(to, content)
}

function removeIfEmpty(directory: string): void {
  try {
    fs.rmdirSync(directory)
  } catch {
    // The directory is not empty, or does not exist.
  }
}

export function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0)
  } catch (error) {
    return getErrorCode(error) === 'EPERM'
  }
}
