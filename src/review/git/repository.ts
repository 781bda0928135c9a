import { spawnSync } from 'node:child_process'
import { existsSync, readFileSync } from 'node:fs'
import path from 'node:path'
import { CuaError, getErrorCode, getErrorMessage } from '../../core/errors.ts'
import { quoteShellArg, quoteText } from '../../core/text.ts'

const MAX_OUTPUT_BYTES = 2 ** 30
const LFS_POINTER = /^version https:\/\/git-lfs\S+\r?\noid sha256:([\da-f]{64})/

/** A file in a commit. `path` is relative to the working directory, with forward slashes. */
export interface TreeFile {
  path: string
  objectId: string
}

/** Reads the files of one commit, below a working directory. */
export class GitCommit {
  readonly ref: string
  readonly #directory: string
  readonly #commitId: string
  readonly #gitDirectory: string

  /** Throws a `CuaError` if `directory` is outside a repository or `ref` names no commit. */
  constructor(directory: string, ref: string) {
    this.ref = ref
    this.#directory = directory
    this.#gitDirectory = path.resolve(
      directory,
      this.#runGit(['rev-parse', '--git-common-dir'], describeMissingRepository).toString().trim(),
    )
    this.#commitId = this.#runGit(
      ['rev-parse', '--verify', '--quiet', '--end-of-options', `${ref}^{commit}`],
      () => describeUnknownRef(ref),
    )
      .toString()
      .trim()
  }

  listFiles(): TreeFile[] {
    const records = this.#runGit(['ls-tree', '-r', '-z', this.#commitId]).toString().split('\0')
    return records.flatMap((record) => {
      const [, objectId, filePath] = /^100\d+ blob (\w+)\t(.+)$/s.exec(record) ?? []
      return objectId && filePath ? [{ path: filePath, objectId }] : []
    })
  }

  /** Reads `files` with one Git process. The result is keyed by path. */
  readFiles(files: TreeFile[]): Map<string, Buffer> {
    const output = this.#runGit(
      ['cat-file', '--batch'],
      undefined,
      files.map(({ objectId }) => `${objectId}\n`).join(''),
    )
    let offset = 0
    return new Map(
      files.map((file) => {
        const start = output.indexOf('\n', offset) + 1
        const size = Number(output.toString('latin1', offset, start).split(' ')[2])
        if (!Number.isInteger(size))
          throw new CuaError(
            `Git has no object for ${file.path} in ${this.ref}. Fetch it with: git fetch --refetch`,
          )
        offset = start + size + 1
        return [file.path, this.#resolveLfsPointer(file, output.subarray(start, start + size))]
      }),
    )
  }

  /** A commit stores only a pointer to an LFS file, whose content is in the repository once it has been fetched. */
  #resolveLfsPointer(file: TreeFile, content: Buffer): Buffer {
    const hash = LFS_POINTER.exec(content.toString('latin1', 0, 200))?.[1]
    if (!hash) return content
    const objectFile = path.join(this.#gitDirectory, 'lfs/objects', hash.slice(0, 2), hash.slice(2, 4), hash)
    if (existsSync(objectFile)) return readFileSync(objectFile)
    throw new CuaError(
      `${file.path} in ${this.ref} is a Git LFS pointer whose content has not been fetched.\nFetch it with: git lfs fetch origin ${quoteShellArg(this.ref)}`,
    )
  }

  #runGit(args: string[], describeFailure?: (stderr: string) => string, input?: string): Buffer {
    const { error, status, stdout, stderr } = spawnSync('git', args, {
      cwd: this.#directory,
      env: { ...process.env, LC_ALL: 'C' },
      input,
      maxBuffer: MAX_OUTPUT_BYTES,
    })
    if (getErrorCode(error) === 'ENOENT')
      throw new CuaError('review needs Git, which is not on the PATH. Install it, and run again.')
    if (error) throw new CuaError(`git ${args[0]} failed: ${getErrorMessage(error)}`)
    if (status === 0) return stdout
    const message = stderr.toString().trim()
    throw new CuaError(describeFailure?.(message) ?? `git ${args[0]} failed: ${message}`)
  }
}

function describeMissingRepository(stderr: string): string {
  return /not a git repository/i.test(stderr)
    ? 'This directory is not in a Git repository, and review compares the cassettes with a commit.\nRun it in a checkout, or commit the cassettes first.'
    : `Git cannot open this repository: ${stderr}`
}

function describeUnknownRef(ref: string): string {
  return ref === 'HEAD'
    ? 'This Git repository has no commit yet, so HEAD has no cassettes to compare with. Commit them first.'
    : `The Git ref ${quoteText(ref, 200)} is unknown, or names no commit. Check --base, or fetch the ref: a shallow clone lacks other branches.`
}
