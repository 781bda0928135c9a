import * as fs from 'node:fs'
import path from 'node:path'
import { getErrorCode } from '../core/errors.ts'
import { Cassette } from './cassette.ts'
import { ensureOutputDirectory, getSharedTaskDirectory } from './output-directory.ts'
import { getImageFileName } from './paths.ts'
import type { CassetteData } from './schema.ts'
import { createStorageError, isRunning, replaceFile } from './store.ts'

const DIRECTORY_NAME = /^shared-tasks-(\d+)$/

/** The recording of one task: the entries of `cassette` from `startIndex` on. */
export interface SharedTask {
  cassette: Cassette
  startIndex: number
}

/** What a test publishes about the task that it records. The worker that created the claim is its only writer. */
export interface TaskClaim {
  testKey: string
  pid: number
  /** A hash of each row of the screen on which the task starts. */
  rowHashes?: string[]
  /** Set once the task has ended. Only a completed task has a `result`. */
  isFinished?: boolean
  result?: { data: CassetteData; startIndex: number }
}

/** The tasks that the workers of one run have recorded or are recording. */
export class SharedTaskStore {
  readonly #outputDirectory: string
  readonly #directory: string
  readonly #testKey: string

  constructor(outputDirectory: string, ownerPid: number, testKey: string) {
    this.#outputDirectory = outputDirectory
    this.#directory = getSharedTaskDirectory(outputDirectory, ownerPid)
    this.#testKey = testKey
  }

  /** Creates the claim `claimId` atomically. Returns false if it exists. */
  tryClaim(claimId: string): boolean {
    const file = this.#getClaimFile(claimId)
    try {
      ensureOutputDirectory(this.#outputDirectory)
      if (fs.mkdirSync(this.#directory, { recursive: true })) this.#removeStaleDirectories()
      fs.writeFileSync(file, this.#serializeClaim({}), { flag: 'wx' })
      return true
    } catch (error) {
      if (getErrorCode(error) === 'EEXIST') return false
      // Other workers would wait forever for an empty claim to be written.
      fs.rmSync(file, { force: true })
      throw createStorageError(this.#directory, error)
    }
  }

  updateClaim(claimId: string, fields: Omit<TaskClaim, 'testKey' | 'pid'>): void {
    this.#writeFile(this.#getClaimFile(claimId), this.#serializeClaim(fields))
  }

  /**
   * Returns another test's claim, or undefined while its file is being created. This test's own claim, and one whose
   * worker has exited, read as finished with no result.
   */
  readClaim(claimId: string): TaskClaim | undefined {
    const text = fs.readFileSync(this.#getClaimFile(claimId), 'utf8')
    if (text === '') return undefined
    const claim: TaskClaim = JSON.parse(text)
    const isUnusable = claim.testKey === this.#testKey || (!claim.isFinished && !isRunning(claim.pid))
    return isUnusable ? { ...claim, isFinished: true, result: undefined } : claim
  }

  /** Finishes a claim with its recording. The images are copied, since their pending directory is short-lived. */
  publishTask(claimId: string, { cassette, startIndex }: SharedTask): void {
    for (const name of cassette.imageNames()) {
      const file = path.join(this.#directory, getImageFileName(name))
      if (!fs.existsSync(file)) this.#writeFile(file, cassette.image(name))
    }
    this.updateClaim(claimId, { isFinished: true, result: { data: cassette.data, startIndex } })
  }

  openTask({ result }: TaskClaim): SharedTask | undefined {
    return result && { cassette: new Cassette(this.#directory, result.data), startIndex: result.startIndex }
  }

  #writeFile(file: string, content: string | Uint8Array): void {
    try {
      replaceFile(file, content)
    } catch (error) {
      throw createStorageError(this.#directory, error)
    }
  }

  #getClaimFile(claimId: string): string {
    return path.join(this.#directory, `${claimId}.json`)
  }

  #serializeClaim(fields: Partial<TaskClaim>): string {
    return JSON.stringify({ testKey: this.#testKey, pid: process.pid, ...fields })
  }

  /** Deletes the directories of runs that were killed. */
  #removeStaleDirectories(): void {
    for (const name of fs.readdirSync(this.#outputDirectory)) {
      const ownerPid = DIRECTORY_NAME.exec(name)?.[1]
      if (ownerPid && !isRunning(Number(ownerPid)))
        fs.rmSync(path.join(this.#outputDirectory, name), { recursive: true, force: true })
    }
  }
}
