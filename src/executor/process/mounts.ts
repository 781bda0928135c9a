import path from 'node:path'
import { isWithin } from './confinement.ts'
import type { HiddenFile } from './hidden-files.ts'

/** A bind mount of the host's real path `source` at `target` in the sandbox. */
export interface Mount {
  source: string
  target: string
  writable: boolean
}

/** An empty, read-only file or directory that covers `target`. */
interface Mask {
  target: string
  isDirectory: boolean
}

/** The path at which `mount` exposes the host path `file`. */
const mapPath = (mount: Mount, file: string) => path.join(mount.target, path.relative(mount.source, file))

/**
 * Builds bubblewrap's arguments for `mounts`, masking `hiddenFiles` at every path that exposes them.
 * `emptyFile` is the host path of an empty regular file.
 */
export function buildMountArgs(mounts: Mount[], hiddenFiles: HiddenFile[], emptyFile: string): string[] {
  const ordered = mounts.toSorted((a, b) => a.target.length - b.target.length)
  const applied: Mount[] = []
  const masks = new Map<string, Mask>()
  for (const mount of ordered) {
    const parent = applied.findLast(({ target }) => isWithin(target, mount.target))
    const isMasked = masks.keys().some((target) => isWithin(target, mount.target) && target !== mount.target)
    if (parent && (parent.target === mount.target || !(isMasked || changesAccess(parent, mount)))) continue
    applied.push(mount)
    for (const { path: file, isDirectory } of hiddenFiles) {
      const target = mapPath(mount, file)
      if (isWithin(mount.source, file)) masks.set(target, { target, isDirectory })
    }
  }
  const layers = [...applied, ...masks.values()].toSorted((a, b) => a.target.length - b.target.length)
  return [
    ...layers.flatMap((layer) => {
      if ('source' in layer) return [layer.writable ? '--bind' : '--ro-bind', layer.source, layer.target]
      return layer.isDirectory ? ['--tmpfs', layer.target] : ['--ro-bind', emptyFile, layer.target]
    }),
    // This comes last, because a shared path inside a masked directory needs a mount point there.
    ...masks.values().flatMap(({ target, isDirectory }) => (isDirectory ? ['--remount-ro', target] : [])),
  ]
}

/** A nested mount is redundant unless it changes the access. A path through a symbolic link is never a mount point. */
function changesAccess(parent: Mount, mount: Mount): boolean {
  return parent.writable !== mount.writable && mapPath(parent, mount.source) === mount.target
}
