import { existsSync } from 'node:fs'
import { homedir, tmpdir } from 'node:os'
import path from 'node:path'
import { CONFINED, isWithin, SYSTEM_DIRECTORIES } from './confinement.ts'

const REPOSITORY_MARKERS = ['.git', '.hg', '.jj', '.env', 'package.json', 'pnpm-workspace.yaml']

/** Whether mounting `directory` would expose the user's home or /tmp, or cover one of the sandbox's own mounts. */
export function isTooWide(directory: string): boolean {
  return [homedir(), tmpdir(), '/tmp', '/run/cua', CONFINED.home].some((reserved) =>
    isWithin(directory, reserved),
  )
}

/** The ancestors of `directory`, nearest first. */
export function listAncestors(directory: string): string[] {
  const parent = path.dirname(directory)
  return parent === directory ? [] : [parent, ...listAncestors(parent)]
}

/** The outermost checkout or monorepo that contains the real path `projectRoot`, or `projectRoot` itself. */
export function findRepositoryRoot(projectRoot: string): string {
  const isRepository = (directory: string) =>
    !isTooWide(directory) &&
    !SYSTEM_DIRECTORIES.includes(directory) &&
    REPOSITORY_MARKERS.some((name) => existsSync(path.join(directory, name)))
  return listAncestors(projectRoot).findLast(isRepository) ?? projectRoot
}

/** Whether one of two directories contains the other. */
export const pathsOverlap = (a: string, b: string): boolean => isWithin(a, b) || isWithin(b, a)
