import { existsSync, realpathSync, statSync } from 'node:fs'
import { tmpdir } from 'node:os'
import path from 'node:path'
import { isWithin, SYSTEM_DIRECTORIES } from './confinement.ts'
import { findHiddenFiles, isHiddenPath } from './hidden-files.ts'
import { buildMountArgs } from './mounts.ts'
import { isTooWide, listAncestors, pathsOverlap } from './repository.ts'
import type { ProjectPaths } from './project-paths.ts'

/** System directories that apps read, in addition to `SYSTEM_DIRECTORIES`. */
const STATE_DIRECTORIES = ['/sys', '/var/cache', '/var/lib', '/var/spool', '/snap']
/** These hold the resolver's configuration, and a socket that answers DNS queries from any network namespace. */
const RESOLVER_DIRECTORIES = ['/run/systemd/resolve', '/run/resolvconf']

export interface MountRequest {
  project: ProjectPaths
  program: string
  cwd: string
  /** Arguments and values of variables, any of which may name a path. */
  pathCandidates: string[]
  /** The paths that the test shares for reading and writing. */
  share: string[]
  network: boolean
  /** The host path of an empty file, which masks hidden files. */
  emptyFile: string
}

const isSystemPath = (file: string) =>
  [...SYSTEM_DIRECTORIES, '/proc', '/dev', '/sys'].some((systemDirectory) => isWithin(systemDirectory, file))

/** The paths in an argument such as `/a/b`, `--out=/a/b`, `file:///a/b?x` or `/a:/b`. */
function extractPaths(candidate: string, cwd: string): string[] {
  const value = candidate.replace(/^-[^=/]*=/, '')
  const url = value.startsWith('file:') ? URL.parse(value) : null
  const named = url
    ? [decodeURI(url.pathname.replaceAll(/%(?![\da-f]{2})/gi, '%25'))]
    : [value, ...value.split(':')]
  return named.filter((name) => name && !name.startsWith('//')).map((name) => path.resolve(cwd, name))
}

/**
 * The paths to mount for `file`. Under the temporary directory this is its parent, so that the app can create the
 * file, or replace it as editors do.
 */
function getMountSources(file: string): string[] {
  const directory = path.dirname(file)
  const temporary = isWithin(tmpdir(), directory) && !isTooWide(directory) && existsSync(directory)
  if (!existsSync(file)) return temporary ? [directory] : []
  return [temporary && !statSync(file).isDirectory() ? directory : file]
}

/** The directory of `program`, or the parent of its `bin` directory. */
function getInstallationDirectory(program: string): string {
  const directory = path.dirname(program)
  const prefix = path.dirname(directory)
  // ~/.local holds much more than programs.
  const isInBinDirectory =
    /^(s?bin|shims)$/.test(path.basename(directory)) && path.basename(prefix) !== '.local'
  return (
    [...(isInBinDirectory ? [prefix] : []), directory].find((candidate) => !isTooWide(candidate)) ?? program
  )
}

/** Each existing path of `files`, as spelled and with symbolic links resolved. */
function includeRealPaths(files: string[]): string[] {
  return files.filter((file) => existsSync(file)).flatMap((file) => [file, realpathSync(file)])
}

const containsPath = (directories: string[], file: string) =>
  directories.some((directory) => isWithin(directory, file))

/**
 * bubblewrap's arguments for what an app may access beyond the system and its private home. Only the paths in
 * `share`, and temporary paths outside the repository, are writable.
 */
export function buildShareMounts({
  project,
  program,
  cwd,
  pathCandidates,
  share,
  network,
  emptyFile,
}: MountRequest): string[] {
  const { root, repositoryRoot } = project
  const isInRepository = (file: string) => !isTooWide(repositoryRoot) && isWithin(repositoryRoot, file)
  const isMountable = (file: string) => !isTooWide(file) && (!isSystemPath(file) || isInRepository(file))
  const isExposable = (file: string) => !isHiddenPath(file) && !isHiddenPath(realpathSync(file))
  const shared = includeRealPaths(share)
  const referenced = pathCandidates
    .flatMap((candidate) => extractPaths(candidate, cwd))
    .filter((file) => !existsSync(file) || isExposable(file))
  const named = includeRealPaths([cwd, ...referenced.flatMap(getMountSources)])
    .filter(isMountable)
    .filter(isExposable)
  const temporary = named.filter((file) => isWithin(tmpdir(), file) && !isInRepository(file))
  const systemDirectories = [...STATE_DIRECTORIES, ...(network ? RESOLVER_DIRECTORIES : [])]
  // Where a wider mount exposes the repository, it needs its own mount to be read-only and to have its masks.
  const isRepositoryExposed = containsPath(
    [...SYSTEM_DIRECTORIES, ...systemDirectories, ...temporary],
    repositoryRoot,
  )
  const dependencies = [
    isRepositoryExposed ? repositoryRoot : root,
    ...includeRealPaths([program]).map(getInstallationDirectory),
    ...listAncestors(root).map((directory) => path.join(directory, 'node_modules')),
  ]
  const targets = new Set([
    ...shared,
    ...named,
    ...includeRealPaths([root, ...dependencies]).filter(isMountable),
  ])
  const hostMounts = Array.from(targets, (target) => ({ source: realpathSync(target), target }))
  const aliasMounts = hostMounts.flatMap(({ source }) => project.getAliases(source))
  const mounts = [...hostMounts, ...aliasMounts].map(({ source, target }) => {
    const writable =
      containsPath(shared, source) || (containsPath(temporary, source) && !isInRepository(source))
    return { source, target, writable }
  })
  // A writable directory apart from the repository is the test's own fixture, which may be a Git repository.
  const scanned = [
    ...new Set(
      mounts.flatMap(({ source, writable }) =>
        !writable || pathsOverlap(source, repositoryRoot) ? source : [],
      ),
    ),
  ]
  const hiddenFiles = scanned
    .filter((source) => !scanned.some((outer) => outer !== source && isWithin(outer, source)))
    .flatMap(findHiddenFiles)
    .filter((file) => !shared.includes(file.path))
  return [
    ...systemDirectories.flatMap((directory) => ['--ro-bind-try', directory, directory]),
    ...buildMountArgs(mounts, hiddenFiles, emptyFile),
    ...project.getLinkArgs(),
  ]
}
