import { createHash } from 'node:crypto'
import { lstatSync, readFileSync } from 'node:fs'
import path from 'node:path'
import { Cassette, hasCassette, readCassette } from '../../cassette/cassette.ts'
import { CassetteError, parseCassette } from '../../cassette/parse.ts'
import {
  CASSETTE_FILE,
  CASSETTES_DIRECTORY,
  getImageFileName,
  IMAGE_FILE,
  toRelativePath,
} from '../../cassette/paths.ts'
import { LIMITS } from '../../core/limits.ts'
import type { CassettePair } from '../cassettes/diff-cassettes.ts'
import type { GitCommit, TreeFile } from './repository.ts'

/** The number of cassettes that one Git process reads, which bounds memory use. */
const BATCH_SIZE = 50

/** A cassette whose files are in memory. `folder` has the form `<ref>:<path>`, for error messages. */
export class CommittedCassette extends Cassette {
  /** By file name. */
  readonly files: Map<string, Buffer>

  constructor(label: string, files: Map<string, Buffer>) {
    super(label, parseCassette(`${label}/${CASSETTE_FILE}`, files.get(CASSETTE_FILE)!))
    this.files = files
  }

  override image(name: string): Buffer {
    const image = this.files.get(getImageFileName(name))
    if (image) return image
    const remedy = 'Choose a --base that has the whole cassette.'
    throw new CassetteError(`${this.folder}/${getImageFileName(name)}`, 'is missing', remedy)
  }
}

export interface CommittedPair extends CassettePair {
  oldCassette?: CommittedCassette
}

/**
 * Yields the cassettes below `root` that differ from those in `commit`. `directories` are the cassettes on disk.
 * Images are named by their content, so a cassette with an unchanged `cassette.json` is skipped without parsing.
 */
export function* readChangedCassettes(
  commit: GitCommit,
  root: string,
  directories: string[],
): Generator<CommittedPair> {
  const committedFiles = Map.groupBy(commit.listFiles().filter(isCassetteFile), (file) =>
    path.posix.dirname(file.path),
  )
  for (const [directory, files] of committedFiles)
    if (!files.some(isManifest)) committedFiles.delete(directory)
  const changedPaths = [
    ...new Set([
      ...committedFiles.keys(),
      ...directories.map((directory) => toRelativePath(root, directory)),
    ]),
  ]
    .filter(
      (directory) =>
        !isUnchanged(path.join(root, directory), committedFiles.get(directory)?.find(isManifest)),
    )
    .sort()
  for (let start = 0; start < changedPaths.length; start += BATCH_SIZE) {
    const batch = changedPaths.slice(start, start + BATCH_SIZE)
    const contents = commit.readFiles(batch.flatMap((directory) => committedFiles.get(directory) ?? []))
    for (const relativePath of batch) {
      const directory = path.join(root, relativePath)
      const files = committedFiles
        .get(relativePath)
        ?.map((file) => [path.posix.basename(file.path), contents.get(file.path)!] as const)
      yield {
        directory,
        oldCassette: files && new CommittedCassette(`${commit.ref}:${relativePath}`, new Map(files)),
        newCassette: hasCassette(directory) ? readCassette(directory) : undefined,
      }
    }
  }
}

const isManifest = (file: TreeFile) => path.posix.basename(file.path) === CASSETTE_FILE

/** A tree can contain `..` as a name, which must not direct a restore outside the working directory. */
function isCassetteFile(file: TreeFile): boolean {
  const segments = file.path.split('/')
  return (
    segments.at(-4) === CASSETTES_DIRECTORY &&
    !segments.includes('..') &&
    (isManifest(file) || IMAGE_FILE.test(segments.at(-1)!))
  )
}

/** Computes the Git object id of the file on disk, in the repository's hash algorithm. */
function isUnchanged(directory: string, manifest: TreeFile | undefined): boolean {
  const file = path.join(directory, CASSETTE_FILE)
  const stats = lstatSync(file, { throwIfNoEntry: false })
  if (!manifest || !stats?.isFile() || stats.size > LIMITS.cassetteBytes) return false
  const hash = createHash(manifest.objectId.length === 40 ? 'sha1' : 'sha256')
  return hash.update(`blob ${stats.size}\0`).update(readFileSync(file)).digest('hex') === manifest.objectId
}
