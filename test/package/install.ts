import { symlinkSync } from 'node:fs'
import { join } from 'node:path'
import { makeProject, REPOSITORY, type Finished, type Project, type Running } from '../support/project.ts'

/** Creates a project that contains only `files`, with no `node_modules` and no link to this repository. */
export function createEmptyProject(files: Record<string, string | Uint8Array> = {}): Project {
  const project = makeProject({ 'package.json': null, 'vitest.config.ts': null, ...files })
  project.remove('node_modules')
  return project
}

/** The environment variables that configure the caller's registry access. */
export const REGISTRY_ENV = Object.fromEntries(
  Object.entries(process.env).filter(([name]) =>
    /^(HOME|NODE_EXTRA_CA_CERTS|(https?|no)_proxy|npm_config_(registry|userconfig|cache))$/i.test(name),
  ),
)

export const QUIET_NPM_FLAGS = ['--prefer-offline', '--no-audit', '--no-fund', '--loglevel=error']

export async function waitForSuccess({ child, finished }: Running): Promise<Finished> {
  const result = await finished
  if (result.code !== 0) throw new Error(`${child.spawnargs.join(' ')} failed:\n${result.output}`)
  return result
}

export interface PackedRepository {
  tarball: string
  /** The repository that it was packed from. */
  clone: string
  commit: string
}

/** Packs the last commit. A clone has no stale file in `dist/`, and its build does not affect running tests. */
export async function packRepository(): Promise<PackedRepository> {
  const project = createEmptyProject()
  await waitForSuccess(project.exec('git', ['clone', '--quiet', '--no-hardlinks', REPOSITORY, '.']))
  symlinkSync(join(REPOSITORY, 'node_modules'), project.path('node_modules'))
  const { stdout } = await waitForSuccess(project.exec('npm', ['pack', '--silent']))
  const commit = (await waitForSuccess(project.exec('git', ['rev-parse', 'HEAD']))).stdout.trim()
  return { tarball: project.path(stdout.trim().split('\n').at(-1) ?? ''), clone: project.root, commit }
}
