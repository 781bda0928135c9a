import { existsSync, mkdirSync, realpathSync, writeFileSync } from 'node:fs'
import { homedir } from 'node:os'
import path from 'node:path'
import { CuaError } from '../../core/errors.ts'
import { quoteText } from '../../core/text.ts'
import {
  CONFINED,
  buildConfinementArgs,
  findConfinementProblem,
  isWithin,
  SYSTEM_DIRECTORIES,
} from '../process/confinement.ts'
import { ETC_FILES } from '../environment/theme.ts'
import { findHiddenFiles } from '../process/hidden-files.ts'
import { buildMountArgs, type Mount } from '../process/mounts.ts'
import { ManagedProcess, findProgram } from '../process/managed-process.ts'
import { findRepositoryRoot, pathsOverlap } from '../process/repository.ts'

export interface SandboxOptions {
  /** The private home. Its parent directory is the desktop's own, and is removed with it. */
  home: string
  /** The project root, which `share` is relative to. The tools don't see it. */
  root: string
  /** The directories that the test names. The tools may read and write them, at their usual paths. */
  share?: readonly string[]
  /** Declares that the machine itself is the sandbox. It applies only where bubblewrap can't run. */
  unconfined?: boolean
}

/** Where bash and the editor do their work. */
export interface Sandbox {
  /** Starts a bash script, in the home directory and with a pipe for its input. */
  start(script: string, ...args: string[]): ManagedProcess
  /** Claude always knows the home as /home/user. These turn its text into the sandbox's, and back. */
  toSandboxPath(this: void, text: string): string
  toHostPath(this: void, text: string): string
}

const PATH = '/usr/local/bin:/usr/bin:/bin'
const ENV = { USER: CONFINED.user, LANG: 'C.UTF-8', TZ: 'UTC', TERM: 'dumb', PAGER: 'cat' }
/** What programs need of /etc. The rest holds keys and passwords, which a sandbox started by root could read. */
const ETC_ALLOWLIST = [
  'alternatives',
  'ld.so.cache',
  'os-release',
  'magic',
  'mime.types',
  'fonts',
  'perl',
  'python3',
]

/** On recorded screens there is no home, and the tools' results come from the cassette. */
const UNAVAILABLE_SANDBOX: Sandbox = {
  start() {
    throw new CuaError('bash and the editor need a live desktop, whose home directory they work in.')
  },
  toSandboxPath: (text) => text,
  toHostPath: (text) => text,
}

export async function openSandbox(tool: string, options: SandboxOptions): Promise<Sandbox> {
  const { home } = options
  if (!home) return UNAVAILABLE_SANDBOX
  const shares = (options.share ?? []).map((name) => resolveSharedPath(name, options.root))
  // Resolved once, since a command could replace a shared path with a link to any directory of the host.
  const mounts = shares.map((target) => ({ source: realpathSync(target), target, writable: true }))
  const problem = await findConfinementProblem()
  if (process.platform === 'win32')
    throw new CuaError(
      `The ${tool} tool does not run on Windows. Use a tool of your own, or a container: npx vitest-cua setup --container`,
    )
  if (problem && !options.unconfined)
    throw new CuaError(
      `The ${tool} tool runs only under bubblewrap, which can't run here (${problem}).\n` +
        '  Check:  npx vitest-cua doctor\n' +
        '  Or, if this machine is itself a sandbox, such as a container with no credentials: cua({ unconfined: true })',
    )
  // bash and the editor share one temporary directory. The apps' own is left out, since it holds their sockets.
  const directory = path.join(path.dirname(home), 'tools')
  mkdirSync(path.join(directory, 'tmp'), { recursive: true })
  for (const [name, text] of Object.entries({ ...ETC_FILES, empty: '' }))
    writeFileSync(path.join(directory, name), text)
  const env = problem
    ? {
        ...ENV,
        PATH: `${PATH}:${process.env.PATH}`,
        HOME: home,
        PWD: home,
        TMPDIR: path.join(directory, 'tmp'),
      }
    : { ...ENV, PATH, HOME: CONFINED.home, TMPDIR: '/tmp' }
  return {
    start(script, ...args) {
      // The masks are computed for each process, since an earlier command may have moved a hidden file.
      const prefix = problem ? [] : [findProgram('bwrap')!, ...buildSandboxArgs(options, mounts, directory)]
      const [program = '', ...programArgs] = [
        ...prefix,
        'bash',
        '--noprofile',
        '--norc',
        '-c',
        script,
        'bash',
        ...args,
      ]
      return new ManagedProcess(program, programArgs, { env, cwd: home, stdin: true })
    },
    toSandboxPath: (text) =>
      problem ? text.replaceAll(/(?<![\w.])\/home\/user(?![\w-])/g, () => home) : text,
    toHostPath: (text) => text.replaceAll(home, CONFINED.home),
  }
}

/** bubblewrap's arguments: no network, no X server, and nothing writable but the home, /tmp and the shares. */
function buildSandboxArgs({ home, root }: SandboxOptions, shares: Mount[], directory: string): string[] {
  const etcMounts = Object.keys(ETC_FILES).flatMap((name) => [
    '--ro-bind',
    path.join(directory, name),
    `/etc/${name}`,
  ])
  // In a container, the project is often /usr/src/app or /opt/app.
  const repositoryRoot = findRepositoryRoot(realpathSync(root))
  const hidden = [repositoryRoot, homedir()]
    .filter((hiddenPath) => existsSync(hiddenPath))
    .map((hiddenPath) => realpathSync(hiddenPath))
    .filter((hiddenPath) => SYSTEM_DIRECTORIES.some((system) => hiddenPath.startsWith(`${system}/`)))
  // The home directory is mounted already.
  const mounted = shares.filter(({ target }) => target === home || !isWithin(home, target))
  const hiddenFiles = mounted
    .flatMap(({ source }) => (pathsOverlap(source, repositoryRoot) ? findHiddenFiles(source) : []))
    .filter((file) => !shares.some(({ source }) => source === file.path))
  return [
    [...buildConfinementArgs(), '--unshare-net', '--unshare-ipc', '--tmpfs', '/etc', ...etcMounts],
    ...ETC_ALLOWLIST.map((name) => ['--ro-bind-try', `/etc/${name}`, `/etc/${name}`]),
    ...hidden.map((hiddenPath) => ['--tmpfs', hiddenPath]),
    ['--bind', home, CONFINED.home, '--bind', path.join(directory, 'tmp'), '/tmp'],
    buildMountArgs(mounted, hiddenFiles, path.join(directory, 'empty')),
    // Otherwise a write outside the writable mounts would succeed, and be lost.
    ['--remount-ro', '/etc', '--remount-ro', '/', '--chdir', CONFINED.home],
  ].flat()
}

function resolveSharedPath(name: string, root: string): string {
  const directory = path.resolve(root, name)
  if (existsSync(directory)) return directory
  throw new CuaError(
    `Can't share ${quoteText(directory, 300)} with the tools: it does not exist. Create it before the run.`,
  )
}
