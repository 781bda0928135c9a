import { spawnSync } from 'node:child_process'
import { rmSync } from 'node:fs'
import { join } from 'node:path'

export const COMPILE_CACHE_DIRECTORY = join(import.meta.dirname, '../../node_modules/.cache/node-compile')

/** Builds the package, since the tests' projects and the examples load it as users do. */
export function buildPackage(): void {
  // Each temporary project adds entries under its own path, which no later run can use.
  rmSync(COMPILE_CACHE_DIRECTORY, { recursive: true, force: true, maxRetries: 3 })
  const { status, error, stdout, stderr } = spawnSync('npm', ['run', '--silent', 'build'], {
    cwd: join(import.meta.dirname, '../..'),
    encoding: 'utf8',
  })
  if (status !== 0) throw new Error(`npm run build failed, so dist is stale:\n${error ?? stdout + stderr}`)
}
