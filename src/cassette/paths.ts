import path from 'node:path'
import { computeHash } from '../core/hash.ts'

export const CASSETTES_DIRECTORY = '__cassettes__'
export const CASSETTE_FILE = 'cassette.json'
export const IMAGE_FILE = /^[0-9a-f]{16}\.webp$/

export const getImageFileName = (name: string): string => `${name}.webp`

const MAX_SLUG_LENGTH = 60
const RESERVED_ON_WINDOWS = /^(con|prn|aux|nul|com\d|lpt\d)$/

export interface TestIdentity {
  /** The spec's absolute path. */
  spec: string
  /** The names of the test's suites, then its own. */
  names: string[]
  /** How many earlier tests of the spec have the same names. */
  occurrence?: number
  /** The Vitest project's name, if the user gave it one. */
  project?: string
}

/**
 * `__cassettes__/<spec's file name>/<test>`, beside the spec.
 *
 * Names made of lower-case alphanumerics are recoverable from their directory, so they can't collide. Any other gets
 * a hash. Only ASCII in lower case is used, which every file system keeps as it is, and never a dot: a dot starts
 * the suffix of a recording made on a host's desktop.
 */
export function getCassetteDirectory({ spec, names, occurrence = 0, project = '' }: TestIdentity): string {
  const tokens = names.map(
    (name) =>
      name
        .normalize('NFKD')
        .replaceAll(/\p{M}/gu, '')
        .toLowerCase()
        .match(/[a-z\d]+/g) ?? [],
  )
  const slug = tokens.flatMap((list) => list.join('-') || []).join('--')
  const isReversible =
    names.every((name, index) => name !== '' && name === tokens[index]?.join(' ')) &&
    slug.length <= MAX_SLUG_LENGTH &&
    !RESERVED_ON_WINDOWS.test(slug) &&
    occurrence === 0 &&
    project === ''
  const readable = slug.slice(-MAX_SLUG_LENGTH).replace(/^-+/, '') || 'test'
  const name = isReversible
    ? slug
    : `${readable}_${computeHash(JSON.stringify([names, occurrence, project])).slice(0, 10)}`
  return path.join(path.dirname(spec), CASSETTES_DIRECTORY, path.basename(spec), name)
}

/** Each platform draws its own desktop, so each has its own recording. */
export function getHostCassetteDirectory(directory: string): string {
  return `${directory}.host-${process.platform}`
}

/** The path of `file` relative to `root`, with forward slashes. */
export function toRelativePath(root: string, file: string): string {
  return path.relative(root, file).replaceAll(path.sep, '/')
}
