import { createRequire } from 'node:module'
import { CuaError } from '../../../core/errors.ts'

const CONTAINER_REMEDY = 'use the private desktop in a container: npx vitest-cua setup --container'

/** Each package is a dependency of the previous one, starting from nut-js. */
const PERMISSIONS_DEPENDENCY_CHAIN = ['libnut', 'libnut-darwin', 'node-mac-permissions']
const MACOS_PERMISSIONS = { accessibility: 'Accessibility', screen: 'Screen Recording' }

/** nut-js ships a universal binary for macOS, and x64 binaries for Linux and Windows. */
export function assertSupportedArchitecture(
  platform: string = process.platform,
  architecture: string = process.arch,
): void {
  if (architecture === 'x64' || (platform === 'darwin' && architecture === 'arm64')) return
  throw new CuaError(
    `desktop: 'host' needs nut-js, which has no binary for ${platform} on ${architecture}. Run an x64 build of Node, or ${CONTAINER_REMEDY}`,
  )
}

export function isWaylandSession({ WAYLAND_DISPLAY, XDG_SESSION_TYPE } = process.env): boolean {
  return Boolean(WAYLAND_DISPLAY) || XDG_SESSION_TYPE === 'wayland'
}

export function createWaylandError(cause?: unknown): CuaError {
  return new CuaError(
    "desktop: 'host' can't capture the screen of a Wayland session. Log in to an X11 session, or remove the option to use the private desktop, which works under Wayland.",
    { cause },
  )
}

/** Returns the names of the macOS permissions that are not granted, or none if they can't be queried. */
export function listMissingPermissions(nutPath: string): string[] {
  try {
    const modulePath = PERMISSIONS_DEPENDENCY_CHAIN.reduce(
      (parentPath, name) => createRequire(parentPath).resolve(`@nut-tree-fork/${name}`),
      nutPath,
    )
    const permissions: { getAuthStatus(type: string): string } = createRequire(nutPath)(modulePath)
    return Object.entries(MACOS_PERMISSIONS).flatMap(([type, name]) =>
      permissions.getAuthStatus(type) === 'authorized' ? [] : [name],
    )
  } catch {
    // node-mac-permissions is an optional dependency of nut-js.
    return []
  }
}

/** Without these permissions, macOS drops input and captures only the wallpaper, and nut-js only logs a warning. */
export function assertPermissionsGranted(missingPermissions: string[]): void {
  if (missingPermissions.length === 0) return
  throw new CuaError(
    `macOS has not granted ${missingPermissions.join(' and ')} to the app that runs the tests, such as your terminal. Add it in System Settings > Privacy & Security and restart it, or ${CONTAINER_REMEDY}`,
  )
}
