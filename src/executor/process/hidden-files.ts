import { readdirSync, realpathSync, statSync, type Dirent } from 'node:fs'
import path from 'node:path'

/** Matches `.env`, `.env.local`, `.env-test`, `.envrc` and `production.env`. */
const DOTENV_NAME = /^\.env(rc)?([._-]|$)|\.env$/

/** Directories of third-party packages. They hold none of the project's secrets, and most of its files. */
const DEPENDENCY_DIRECTORIES = new Set(['node_modules', 'site-packages'])

/** A path that confined processes must not read. */
export interface HiddenFile {
  path: string
  isDirectory: boolean
}

/** Whether the existing path `file` is a dotenv file, a `.git` entry, or inside one. */
export function isHiddenPath(file: string): boolean {
  if (file.split(path.sep).includes('.git')) return true
  return DOTENV_NAME.test(path.basename(file)) && statSync(file).isFile()
}

/** Lists the `.git` entries and dotenv files under `directory`. A symbolic link is reported as its target. */
export function findHiddenFiles(directory: string): HiddenFile[] {
  const hiddenFiles: HiddenFile[] = []
  const queue = DEPENDENCY_DIRECTORIES.has(path.basename(directory)) ? [] : [directory]
  for (const parent of queue) {
    for (const entry of readEntries(parent)) {
      const { name } = entry
      // A directory with a dotenv name is usually a Python virtual environment.
      if (name === '.git' || (!entry.isDirectory() && DOTENV_NAME.test(name))) {
        const target = resolveTarget(path.join(parent, name))
        if (target && (name === '.git' || !target.isDirectory)) hiddenFiles.push(target)
      } else if (entry.isDirectory() && !DEPENDENCY_DIRECTORIES.has(name)) queue.push(path.join(parent, name))
    }
  }
  return hiddenFiles
}

function readEntries(directory: string): Dirent[] {
  try {
    return readdirSync(directory, { withFileTypes: true })
  } catch {
    // `directory` is a regular file, was removed, or is unreadable to this user.
    return []
  }
}

function resolveTarget(file: string): HiddenFile | undefined {
  try {
    const stats = statSync(file)
    return stats.isCharacterDevice()
      ? undefined
      : { path: realpathSync(file), isDirectory: stats.isDirectory() }
  } catch {
    // `file` is a dangling or cyclic link.
    return undefined
  }
}
