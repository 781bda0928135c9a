import type { Clock } from './clock.ts'
import type { Driver } from './driver.ts'
import type { DesktopEnvironment } from './environment.ts'
import type { Size } from './geometry.ts'

/** The properties of a desktop. A cassette stores them, so that a failure on another machine can name the cause. */
export interface DesktopInfo extends Size {
  kind: 'private' | 'display' | 'host' | 'none'
  /** Such as `Debian GNU/Linux 12 (bookworm) x64`. */
  system: string
  /** The font files in use, pinned ones first. */
  fonts: string[]
  /** Whether apps could run under bubblewrap. */
  confined: boolean
  /** Absent for the kinds `host` and `none`, which pin nothing. */
  environment?: DesktopEnvironment
  /** Absent if apps have the real clock. */
  clock?: Clock
}

export interface LaunchOptions {
  env?: Record<string, string | undefined>
  cwd?: string
  /** The title, or a part of it, of the window to wait for. */
  waitFor?: string | RegExp
  /** Files and directories that the app may write. A `.git` or dotenv file is visible only if it is listed itself. */
  share?: string[]
  /** `false` runs the app without bubblewrap. */
  sandbox?: boolean
  /** `false` runs the app in its own network namespace, where it can't reach the host's loopback either. */
  network?: boolean
  /** Overrides the detection of a Chromium-based program, which gets flags that pin its renderer. */
  chromium?: 'browser' | 'electron' | false
}

export interface Exit {
  code: number | null
  signal: string | null
}

export interface App {
  /** Ends the app and all that it started. */
  close(): Promise<void>
  /** Resolves when the app ends, for any reason. */
  readonly exited: Promise<Exit>
  /** What the app has printed so far, on both streams. */
  readonly output: string
}

export interface AppProcess extends App {
  /** Like `exited`, but does not wait for a background helper that the app leaves running. It polls the windows. */
  waitForQuit?(): Promise<Exit>
}

/** A desktop that apps can be started on. Nothing of it outlives `close`, or this process. */
export interface Machine {
  readonly info: DesktopInfo
  readonly driver: Driver
  /** The environment for processes that the test starts itself. */
  readonly env: Record<string, string>
  /** The private home directory, as the test sees it. */
  readonly home: string
  /** Resolves once the app shows a window. `onStart` is called while the app starts. */
  launch(command: string, args: string[], options: LaunchOptions, onStart?: () => void): Promise<AppProcess>
  close(): Promise<void>
}

export interface MachineOptions {
  /** The project's root directory. */
  root: string
  /** Names the test: the same on every run and machine, and safe in a path. */
  key: string
  screen: Size
  signal: AbortSignal
  /** The environment of the cassette that is replayed. The default is `CURRENT_ENVIRONMENT`. */
  environment?: DesktopEnvironment
  /** The wall clock of launched apps and of `Machine.env`. The default is the real one. */
  clock?: Clock
  /**
   * Set if calibration is trying `clock` on apps that may hang with it. A probe is not applied to `Machine.env`,
   * because no timeout bounds the processes that the test starts.
   */
  clockTrial?: { isProbe: boolean; windowTimeoutMs: number }
  /** Whether apps may be launched where bubblewrap can't run. */
  allowUnconfined?: boolean
}
