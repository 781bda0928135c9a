import { existsSync } from 'node:fs'
import path from 'node:path'
import type { DesktopEnvironment } from '../../core/environment.ts'
import { CuaError } from '../../core/errors.ts'
import type { LaunchOptions } from '../../core/machine.ts'
import { quoteText } from '../../core/text.ts'
import { CONFINED, buildConfinementArgs } from './confinement.ts'
import { SOCKET_DIRECTORY } from '../drivers/x11/sockets.ts'
import { findProgram, type ProcessOptions } from './managed-process.ts'
import { assertLaunchAllowed, type ConfinementStatus } from './launch-policy.ts'
import { mergeClockEnv } from '../environment/clock.ts'
import { pinRenderers } from '../environment/pin-renderers.ts'
import { ProjectPaths } from './project-paths.ts'
import { buildShareMounts } from './shares.ts'
import type { Workspace } from '../environment/workspace.ts'

/**
 * Runs the app, then waits for whatever it left running, since many launchers hand over to another process and
 * exit. bubblewrap ignores SIGTERM and the app does not, which gives the app time to end in its own way.
 * File descriptor 5 reports that the launched process itself has exited with code 0.
 */
const WAIT_FOR_DESCENDANTS_SCRIPT = `exec 4>&2 2>/dev/null
(exec env --default-signal=TERM "$@" 2>&4 4>&- 5>&-) || exit
echo >&5
while kill -0 -1; do sleep 0.05; done`

export interface LaunchContext extends ConfinementStatus {
  root: string
  display: string
  /** The host path of the display's socket file. */
  socketPath: string
  workspace: Workspace
  environment: DesktopEnvironment
  /** The variables that set the app's clock. Empty for the real clock. */
  clockEnv: Record<string, string>
  /** Replaces the default timeout for an app's first window. */
  windowTimeoutMs?: number
}

/** How to start an app: the command line, under bubblewrap where it can be, and the child's options. */
export function buildAppCommand(
  command: string,
  callerArgs: string[],
  options: LaunchOptions,
  context: LaunchContext,
): [command: string, args: string[], options: ProcessOptions] {
  const { root, display, socketPath, workspace, environment } = context
  const cwd =
    options.cwd === undefined
      ? getDefaultCwd([command, ...callerArgs], root, workspace)
      : resolveExistingPath(options.cwd, root)
  const program = findProgram(command, options.env?.PATH, cwd)
  if (!program) {
    throw new CuaError(
      `Can't launch ${quoteText(command, 200)}: there is no such program ${command.includes('/') ? `in ${cwd}` : 'on PATH'}.\n` +
        "Install it, or give its path. Arguments go in an array: desktop.launch('app', ['--flag']).",
    )
  }
  const share = (options.share ?? []).map((file) => resolveExistingPath(file, root))
  assertLaunchAllowed(command, options, context)
  const confined = context.confinementProblem === undefined && options.sandbox !== false
  const desktopEnv = workspace.buildEnv(display, confined)
  const { args, env: launchEnv = {} } = environment.pinnedRenderers
    ? pinRenderers({ program, args: callerArgs, cwd, options, workspace, confined })
    : { args: callerArgs, env: options.env }
  const clockEnv = mergeClockEnv(context.clockEnv, launchEnv)
  if (!confined) return [program, args, { cwd, env: { ...desktopEnv, ...launchEnv, ...clockEnv } }]

  const project = new ProjectPaths(root, environment.fixedProjectPath)
  const translate = (text: string) => project.translateText(text.replaceAll(workspace.home, CONFINED.home))
  // The confined /home/user is the private home, so such a path names nothing on the host.
  const pathCandidates = [
    ...args,
    ...Object.values(options.env ?? {}).flatMap((value) => value ?? []),
  ].filter(
    (candidate) =>
      ![CONFINED.home, workspace.home].some((home) => candidate.includes(home)) || candidate.includes(root),
  )
  const network = options.network ?? true
  const bubblewrap = [
    [
      findProgram('bwrap')!,
      ...buildConfinementArgs(),
      ...(network ? [] : ['--unshare-net']),
      ...workspace.buildMounts(),
    ],
    ['--ro-bind-try', socketPath, path.join(SOCKET_DIRECTORY, path.basename(socketPath))],
    buildShareMounts({
      project,
      program,
      cwd,
      pathCandidates,
      share,
      network,
      emptyFile: workspace.emptyFile,
    }),
    // The home is also at its real path, for files that mention it.
    ['--bind', workspace.home, workspace.home],
    [
      '--chdir',
      translate(cwd),
      '/bin/sh',
      '-c',
      WAIT_FOR_DESCENDANTS_SCRIPT,
      'sh',
      // Arguments of the script's `env`, so that libfaketime creates its shared memory inside the sandbox.
      ...Object.entries(clockEnv).map(([name, value]) => `${name}=${translate(value)}`),
      ...[program, ...args].map(translate),
    ],
  ].flat()
  const env = {
    ...desktopEnv,
    ...Object.fromEntries(
      Object.entries(launchEnv).map(([name, value]) => [name, value && translate(value)]),
    ),
  }
  return ['/usr/bin/env', ['--ignore-signal=TERM', ...bubblewrap], { cwd, env, notifyPipe: true }]
}

/** Apps show their working directory, so it is the home, unless the command names a file of the project. */
function getDefaultCwd(pathCandidates: string[], root: string, workspace: Workspace): string {
  const isProjectFile = (candidate: string) =>
    /[./]/.test(candidate) && !path.isAbsolute(candidate) && existsSync(path.join(root, candidate))
  return pathCandidates.some((candidate) => isProjectFile(candidate.replace(/^-[^=]*=/, '')))
    ? root
    : workspace.home
}

function resolveExistingPath(file: string, root: string): string {
  const resolved = path.resolve(root, file)
  if (existsSync(resolved)) return resolved
  throw new CuaError(
    `Can't launch the app: ${quoteText(resolved, 300)} does not exist. Create it before the launch.`,
  )
}
