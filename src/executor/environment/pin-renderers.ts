import { randomUUID } from 'node:crypto'
import path from 'node:path'
import type { LaunchOptions } from '../../core/machine.ts'
import { isInContainer } from '../process/confinement-remedy.ts'
import { writeChromiumShims } from './chromium-shims.ts'
import { addChromiumFlags, detectChromiumRuntime, getRendererVariables } from './renderers.ts'
import type { Workspace } from './workspace.ts'

export interface RendererRequest {
  program: string
  args: string[]
  cwd: string
  options: LaunchOptions
  workspace: Workspace
  confined: boolean
}

/** The launch's arguments and `options.env`, extended so that WebKitGTK, Chromium and Electron render deterministically. */
export function pinRenderers({ program, args, cwd, options, workspace, confined }: RendererRequest): {
  args: string[]
  env: LaunchOptions['env']
} {
  // Chromium's sandbox refuses root and fails in most containers. Under bubblewrap it is redundant.
  const disableSandbox = confined || process.getuid?.() === 0 || isInContainer()
  const env = { ...getRendererVariables(disableSandbox), ...options.env }
  const runtime = options.chromium ?? detectChromiumRuntime(program)
  if (runtime === false) return { args, env }
  if (runtime) return { args: addChromiumFlags(args, runtime, disableSandbox), env }

  const { PATH: defaultPath = '', XDG_RUNTIME_DIR: runtimeDirectory = '' } = workspace.buildEnv('', confined)
  const searchPath = options.env?.PATH ?? defaultPath
  const name = `shims-${randomUUID()}`
  const request = { commandLine: [program, ...args], cwd, searchPath, disableSandbox }
  if (!writeChromiumShims(workspace.resolvePath(`run/user/${name}`), request)) return { args, env }
  return { args, env: { ...env, PATH: [path.join(runtimeDirectory, name), searchPath].join(path.delimiter) } }
}
