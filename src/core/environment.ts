/**
 * The launch and input behavior that affects what apps draw. A cassette stores it, and replay restores it. The fields are
 * flags, never variables or arguments, because a cassette is untrusted input.
 */
export interface DesktopEnvironment {
  /** Whether confined apps see the project at `FIXED_PROJECT_PATH` instead of its checkout path. */
  fixedProjectPath: boolean
  /** Whether WebKitGTK, Chromium and Electron get the variables and flags for deterministic rendering. */
  pinnedRenderers: boolean
  /** Whether a modification time that the test set on a file in the home directory is preserved. */
  preservedModificationTimes: boolean
  /** Whether a held key repeats. */
  keyRepeat: boolean
  /** Whether Java apps receive a code point above U+FFFF as a surrogate pair, instead of truncated to 16 bits. */
  surrogatePairs: boolean
  /** Whether a new window that extends beyond the private desktop's screen is moved and resized to fit. */
  fittedWindows: boolean
  /** Whether GTK 4 popovers are styled without transparency. */
  opaquePopovers: boolean
}

/** The environment of new recordings. */
export const CURRENT_ENVIRONMENT: DesktopEnvironment = {
  fixedProjectPath: true,
  pinnedRenderers: true,
  preservedModificationTimes: true,
  keyRepeat: true,
  surrogatePairs: true,
  fittedWindows: true,
  opaquePopovers: true,
}
