import { existsSync, readdirSync, realpathSync } from 'node:fs'
import path from 'node:path'
import { pathToFileURL } from 'node:url'
import { isWithin } from './confinement.ts'
import { findRepositoryRoot, isTooWide, listAncestors } from './repository.ts'

/**
 * Where confined apps see the project. Its three ancestors stand for the project's ancestors on the host, so that
 * relative paths, relative links and module resolution still reach the rest of a monorepo.
 */
export const FIXED_PROJECT_PATH = '/mnt/cua/workspace/project'

/** The spellings of a path in an argument: plain, in a `file:` URL, and in a query string. */
const ENCODERS = [
  (file: string) => file,
  (file: string) => pathToFileURL(file).pathname,
  encodeURI,
  encodeURIComponent,
]
const PATH_START = String.raw`(?<=^|[\s=:;,"'(\[]|file://|file://localhost|file%3A%2F%2F)`
const PATH_END = String.raw`(?=$|[/:;,"')\]?#&\n]|%2F| [&|;-])`

/** Maps the host paths of a project and its ancestors to the fixed paths that confined apps see. */
export class ProjectPaths {
  /** The project's real path. */
  readonly root: string
  readonly repositoryRoot: string
  /** Fixed paths by host directory: the project first, then its ancestors. */
  readonly #aliases = new Map<string, string>()
  readonly #replacements = new Map<string, string>()

  constructor(root: string, useFixedPath: boolean) {
    this.root = realpathSync(root)
    this.repositoryRoot = findRepositoryRoot(this.root)
    if (!useFixedPath || isTooWide(this.root)) return
    const directories = [this.root, ...listAncestors(this.root)]
    const aliases = [FIXED_PROJECT_PATH, ...listAncestors(FIXED_PROJECT_PATH).slice(0, -1)]
    for (const [index, directory] of directories.slice(0, aliases.length).entries()) {
      const reservedPath = index > 0 && path.join(directory, path.basename(aliases[index - 1]!))
      // An ancestor has no alias if one of its other entries has the name that the fixed path uses.
      if (reservedPath && reservedPath !== directories[index - 1] && existsSync(reservedPath)) break
      this.#aliases.set(directory, aliases[index]!)
    }
    for (const [directory, alias] of [[root, FIXED_PROJECT_PATH] as const, ...this.#aliases]) {
      if (directory !== root && !isWithin(this.repositoryRoot, directory)) continue
      for (const encode of ENCODERS) this.#replacements.set(encode(directory), encode(alias))
    }
  }

  /** Replaces each path of the repository in `text`, such as an argument or a URL, with its fixed path. */
  translateText(text: string): string {
    if (this.#replacements.size === 0) return text
    const prefixes = [...this.#replacements.keys()].toSorted((a, b) => b.length - a.length)
    const pattern = `${PATH_START}(?:${prefixes.map((prefix) => RegExp.escape(prefix)).join('|')})${PATH_END}`
    return text.replaceAll(new RegExp(pattern, 'g'), (prefix) => this.#replacements.get(prefix)!)
  }

  /** The mounts that expose the host path `source` at its position relative to the fixed project path. */
  getAliases(source: string): { source: string; target: string }[] {
    // An ancestor is mounted entry by entry, since it has no mount point for the next part of the fixed path.
    if (source !== this.root && this.#aliases.has(source)) {
      return readdirSync(source, { withFileTypes: true })
        .filter((entry) => entry.isFile() || entry.isDirectory())
        .map(({ name }) => path.join(source, name))
        .flatMap((child) => (child === this.root ? [] : this.getAliases(child)))
    }
    const nearest = this.#aliases.entries().find(([directory]) => isWithin(directory, source))
    if (nearest) return [{ source, target: path.join(nearest[1], path.relative(nearest[0], source)) }]
    const outermost = [...this.#aliases.keys()].at(-1)
    if (outermost && isWithin(source, outermost)) return this.getAliases(outermost)
    // Module resolution ends at /node_modules, which therefore stands for a more distant ancestor's.
    const isAncestorPackages =
      path.basename(source) === 'node_modules' && isWithin(path.dirname(source), this.root)
    return outermost && isAncestorPackages ? [{ source, target: '/node_modules' }] : []
  }

  /** bubblewrap's arguments for links from the directories' host names, as in `../../packages/ui`, to their aliases. */
  getLinkArgs(): string[] {
    return [...this.#aliases].slice(0, -1).flatMap(([directory, alias]) => {
      const link = path.join(path.dirname(alias), path.basename(directory))
      return link === alias ? [] : ['--symlink', path.basename(alias), link]
    })
  }
}
