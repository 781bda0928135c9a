import { readdirSync } from 'node:fs'
import { basename, dirname, join } from 'node:path'
import { hasCassette, readCassette, type Cassette } from '../../cassette/cassette.ts'
import { CASSETTES_DIRECTORY } from '../../cassette/paths.ts'
import { CuaError } from '../../core/errors.ts'

/** A cassette directory found on disk. */
export interface StoredCassette {
  directory: string
  /** The path of its spec file, which may no longer exist. */
  spec: string
  /** Undefined if the cassette is unreadable. `readError` then holds the message. */
  cassette?: Cassette
  readError?: string
}

export function getSpecPath(directory: string): string {
  return join(directory, '../../..', basename(dirname(directory)))
}

export function findCassettes(root: string): StoredCassette[] {
  return findCassetteDirectories(root).map(readStoredCassette)
}

/** Searches recursively, skipping symbolic links, node_modules and hidden directories. */
export function findCassetteDirectories(root: string): string[] {
  return listSubdirectories(root).flatMap((directory) => {
    const name = basename(directory)
    if (name === CASSETTES_DIRECTORY)
      return listSubdirectories(directory).flatMap(listSubdirectories).filter(hasCassette)
    return name === 'node_modules' || name.startsWith('.') ? [] : findCassetteDirectories(directory)
  })
}

function listSubdirectories(directory: string): string[] {
  try {
    const entries = readdirSync(directory, { withFileTypes: true })
    return entries.flatMap((entry) => (entry.isDirectory() ? join(directory, entry.name) : [])).toSorted()
  } catch {
    // Skip unreadable directories, such as another user's.
    return []
  }
}

function readStoredCassette(directory: string): StoredCassette {
  try {
    return { directory, spec: getSpecPath(directory), cassette: readCassette(directory) }
  } catch (error) {
    if (!(error instanceof CuaError)) throw error
    return { directory, spec: getSpecPath(directory), readError: error.message }
  }
}
