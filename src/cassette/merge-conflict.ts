import { spawnSync } from 'node:child_process'
import path from 'node:path'
import { LIMITS } from '../core/limits.ts'
import { Cassette, readPlainFile } from './cassette.ts'
import { CassetteError, parseCassette, rejectLfsPointer } from './parse.ts'
import { CASSETTE_FILE, getImageFileName } from './paths.ts'

/** Git's index stages of an unmerged file, and the refs from which their images can be read. */
const SIDES = [
  { name: 'ours', stage: 2, refs: ['HEAD'] },
  { name: 'theirs', stage: 3, refs: ['MERGE_HEAD', 'REBASE_HEAD', 'CHERRY_PICK_HEAD', 'refs/stash'] },
] as const

type Side = (typeof SIDES)[number]

/** One side of a cassette with merge-conflict markers. A merge deletes the images that the other side replaced. */
export class ConflictSide extends Cassette {
  readonly sideName: Side['name']
  readonly #refs: readonly string[]

  constructor(directory: string, bytes: Buffer, { name, refs }: Side) {
    super(directory, parseCassette(path.join(directory, CASSETTE_FILE), bytes))
    this.sideName = name
    this.#refs = refs
  }

  override image(name: string): Buffer {
    try {
      return super.image(name)
    } catch (error) {
      const fileName = getImageFileName(name)
      for (const ref of this.#refs) {
        const bytes = readGitFile(this.folder, `${ref}:./${fileName}`)
        if (!bytes) continue
        rejectLfsPointer(path.join(this.folder, fileName), bytes)
        return bytes
      }
      throw error
    }
  }
}

/**
 * Returns the valid sides of the conflicted cassette in `directory`, ours first. Git's index is preferred to the
 * markers, since the text outside them mixes both sides.
 */
export function readConflictSides(directory: string): ConflictSide[] {
  const text = readPlainFile(path.join(directory, CASSETTE_FILE), LIMITS.cassetteBytes).toString()
  return SIDES.flatMap((side) => {
    const bytes =
      readGitFile(directory, `:${side.stage}:./${CASSETTE_FILE}`) ?? Buffer.from(selectSide(text, side.name))
    try {
      const cassette = new ConflictSide(directory, bytes, side)
      for (const name of cassette.imageNames()) cassette.image(name)
      return [cassette]
    } catch (error) {
      if (error instanceof CassetteError) return []
      throw error
    }
  })
}

/** Removes the conflict markers from `text`, with the lines of the other side and of the merge base. */
export function selectSide(text: string, sideName: Side['name']): string {
  const sectionsByMarker: Record<string, string> = { '<': 'ours', '|': 'base', '=': 'theirs', '>': 'common' }
  let section = 'common'
  return text
    .split('\n')
    .filter((line) => {
      const marker = /^([<|=>])\1{6}/.exec(line)?.[1]
      if (marker) section = sectionsByMarker[marker]!
      return !marker && (section === 'common' || section === sideName)
    })
    .join('\n')
}

/** Returns undefined if Git is missing, `directory` is in no repository, or `objectName` names no file. */
function readGitFile(directory: string, objectName: string): Buffer | undefined {
  const { status, stdout } = spawnSync('git', ['cat-file', 'blob', objectName], {
    cwd: directory,
    maxBuffer: Math.max(LIMITS.cassetteBytes, LIMITS.imageBytes),
  })
  return status === 0 ? stdout : undefined
}
