import { chmodSync, existsSync, readdirSync, readFileSync, rmSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { pathToFileURL } from 'node:url'
import { startStandIn } from '../../src/stand-in/index.ts'
import {
  createEmptyProject,
  packRepository,
  QUIET_NPM_FLAGS,
  REGISTRY_ENV,
  waitForSuccess,
  type PackedRepository,
} from '../../test/package/install.ts'
import { clickSave } from '../../test/support/pad.ts'
import { SCREENSHOT } from '../../test/support/stand-in-scripts.ts'
import type { Project } from '../../test/support/project.ts'
import type { Bench, Row } from '../harness/bench.ts'
import { createProjectFiles, EXPECTED_RUN_COUNTS, type Layout } from '../installs/project.ts'

interface Install extends Layout {
  from: 'tarball' | 'git URL'
  manager: 'npm' | 'pnpm'
  vitest: '4.1' | '5'
  unprivileged?: boolean
  spaces?: boolean
}

/** Every install method and every pool is combined with both major versions of Vitest. */
const INSTALLS: Install[] = [
  {
    from: 'tarball',
    manager: 'npm',
    vitest: '4.1',
    pool: 'forks',
    unprivileged: true,
    spaces: true,
  },
  {
    from: 'tarball',
    manager: 'pnpm',
    vitest: '5',
    pool: 'threads',
    workspace: true,
    spaces: true,
  },
  { from: 'git URL', manager: 'npm', vitest: '5', pool: 'forks', isolate: false },
  {
    from: 'git URL',
    manager: 'pnpm',
    vitest: '4.1',
    pool: 'threads',
    isolate: false,
    workspace: true,
  },
]

const NOBODY = 65534

function getInstallName(install: Install): string {
  const { from, manager, vitest, pool, isolate, workspace, unprivileged, spaces } = install
  const extras = [
    isolate === false && '`isolate: false`',
    workspace && 'a workspace',
    unprivileged && 'not root',
    spaces && 'a path with spaces',
  ]
  return [from, manager, `Vitest ${vitest}`, pool, ...extras].filter(Boolean).join(', ')
}

export async function measureInstalls({ select }: Pick<Bench, 'select'>): Promise<Row[]> {
  const packed = await packRepository()
  const rows: Row[] = []
  for (const install of select(INSTALLS, getInstallName)) {
    const row = { measure: getInstallName(install), target: 'records, verifies, replays, catches a digit' }
    try {
      rows.push({ ...row, result: await verifyInstall(install, packed), met: true })
    } catch (error) {
      console.error(`  ${row.measure}:`, error)
      rows.push({ ...row, result: 'see the error above', met: false })
    }
  }
  return rows
}

/** Installs the row's package manager beside its project, and gives the directory of its executable. */
async function installTools(project: Project, { manager }: Install): Promise<string> {
  project.write('tools/package.json', '{}')
  const tools = manager === 'pnpm' ? ['pnpm@latest'] : []
  await waitForSuccess(
    project.exec('npm', ['install', ...QUIET_NPM_FLAGS, ...tools], { cwd: 'tools', env: REGISTRY_ENV }),
  )
  return project.path('tools/node_modules/.bin')
}

async function verifyInstall(
  install: Install,
  { tarball, clone, commit }: PackedRepository,
): Promise<string> {
  const { manager, vitest } = install
  const cwd = install.spaces ? 'my apps/pad (new) é' : 'pad'
  const project = createEmptyProject({ 'vitest-cua.tgz': readFileSync(tarball) })
  for (const [name, text] of Object.entries(createProjectFiles(install))) project.write(join(cwd, name), text)
  const PATH = `${await installTools(project, install)}:${process.env.PATH}`

  const dropsPrivileges = install.unprivileged && process.getuid?.() === 0
  const asUser = dropsPrivileges
    ? ['setpriv', `--reuid=${NOBODY}`, `--regid=${NOBODY}`, '--clear-groups']
    : []
  if (dropsPrivileges) {
    chmodSync(dirname(project.root), 0o755)
    await waitForSuccess(project.exec('chown', ['-R', `${NOBODY}:${NOBODY}`, '..']))
  }
  const run = (args: string[], env: Record<string, string | undefined> = {}) =>
    project.exec('env', [...asUser, 'timeout', '150', ...args], { cwd, env: { ...env, PATH } })

  const source =
    install.from === 'tarball' ? project.path('vitest-cua.tgz') : `git+${pathToFileURL(clone).href}`
  // pnpm builds a package from git only if it is named with its commit.
  const built = install.from === 'tarball' ? 'vitest-cua' : `vitest-cua@${source}#${commit}`
  const add = manager === 'npm' ? ['install', ...QUIET_NPM_FLAGS] : ['add', `--allow-build=${built}`]
  const registry = (
    await waitForSuccess(project.exec('npm', ['config', 'get', 'registry'], { env: REGISTRY_ENV }))
  ).stdout.trim()
  const { HOME: _home, npm_config_cache: _cache, npm_config_userconfig: _config, ...common } = REGISTRY_ENV
  const env = dropsPrivileges ? { ...common, npm_config_registry: registry } : REGISTRY_ENV
  await waitForSuccess(run([manager, ...add, '-D', source, `vitest@${vitest}`], env))
  const exec = manager === 'npm' ? ['npx'] : ['pnpm']
  await waitForSuccess(run([...exec, 'vitest-cua', 'setup']))

  /** Runs Vitest, and checks how often each test's body ran. */
  async function runAndCheckCounts(mode: 'record' | 'replay', args: string[], env?: Record<string, string>) {
    const log = project.path(join(cwd, 'runs.log'))
    rmSync(log, { force: true })
    const { output } = await waitForSuccess(
      run([...exec, 'vitest', 'run', ...args], { ...env, RUNS_LOG: log }),
    )
    const lines = readFileSync(log, 'utf8').trim().split('\n')
    for (const [name, runs] of Object.entries(EXPECTED_RUN_COUNTS)) {
      const [actualCount, expectedCount] = [
        lines.filter((line) => line === name).length,
        runs[mode] * countCopies(name),
      ]
      if (actualCount !== expectedCount)
        throw new Error(`In ${mode}, "${name}" ran ${actualCount} times, not ${expectedCount}:\n${output}`)
    }
  }
  const countCopies = (name: string) => (install.workspace && name === 'fake timers' ? 3 : 1)

  await using api = await startStandIn({ scripts: { '': [[clickSave, SCREENSHOT], 'It is saved.'] } })
  await runAndCheckCounts('record', ['--record'], api.env)
  const cassettes = countCassettes(project.path(cwd))
  const expectedCount = Object.entries(EXPECTED_RUN_COUNTS).reduce(
    (sum, [name, runs]) => sum + (runs.record && countCopies(name)),
    0,
  )
  if (cassettes !== expectedCount) throw new Error(`${cassettes} cassettes were kept, not ${expectedCount}.`)
  if (existsSync(project.path(join(cwd, 'node_modules/msw'))))
    throw new Error('An optional peer was installed.')
  const requests = api.requests.length
  await runAndCheckCounts('replay', [], { ANTHROPIC_BASE_URL: api.url })
  if (api.requests.length > requests) throw new Error('The replay sent a request.')
  const failedRun = await run([...exec, 'vitest', 'run', 'timers'], { FAULT: 'digit', RUNS_LOG: '/dev/null' })
    .finished
  if (failedRun.code !== 1 || !failedRun.output.includes('the screen differs from the recording'))
    throw new Error(`A wrong digit was not caught:\n${failedRun.output}`)
  await waitForSuccess(run([...exec, 'vitest-cua', 'prune', '--check']))
  const { stdout } = await waitForSuccess(run([...exec, 'vitest', '--version']))
  return `${cassettes} cassettes, on ${/vitest\/[\d.]+/.exec(stdout)?.[0]} and ${/node-v[\d.]+/.exec(stdout)?.[0]}`
}

function countCassettes(directory: string): number {
  const files = ['specs', 'packages'].flatMap((name) =>
    existsSync(join(directory, name))
      ? readdirSync(join(directory, name), { recursive: true, encoding: 'utf8' })
      : [],
  )
  return files.filter((file) => file.endsWith('cassette.json')).length
}
