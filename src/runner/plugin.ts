import { existsSync, readFileSync } from 'node:fs'
import path from 'node:path'
import { fileURLToPath } from 'node:url'
import type { Plugin } from 'vitest/config'
import type { TestProject } from 'vitest/node'
import { getStepSource } from '../core/step-source.ts'
import { TAG } from './context.ts'
import { checkOptions, type CuaOptions } from '../session/options.ts'
import { CuaReporter } from './reporter.ts'
import { getRunMode } from './run-mode.ts'

export type { CuaOptions }

/** Every wait of the engine has its own timeout, so these only apply to a hang in the test's code. */
const TIMEOUT_MS = { replay: 5 * 60_000, live: 60 * 60_000 }

/**
 * The Vitest plugin.
 *
 * @example export default defineConfig({ plugins: [cua()] })
 */
export function cua(options: CuaOptions = {}): Plugin {
  checkOptions('cua()', options)
  const mode = getRunMode()
  const packageDirectory = path
    .dirname(path.dirname(fileURLToPath(import.meta.url)))
    .replaceAll(path.sep, '/')
  return {
    name: 'vitest-cua',
    // Where the package is linked and not installed, Vite would transform all of it for each test file.
    config: () => ({
      test: { server: { deps: { external: [new RegExp(`^${RegExp.escape(packageDirectory)}/.*\\.js$`)] } } },
    }),
    configureVitest({ vitest, project }) {
      const { config } = project
      const timeout = Math.max(mode === 'replay' ? TIMEOUT_MS.replay : TIMEOUT_MS.live, config.testTimeout)
      if (!config.tags.some(({ name }) => name === TAG))
        config.tags.push({ name: TAG, timeout: config.testTimeout && timeout })
      project.provide('cua', {
        options,
        mode,
        model: process.env.CUA_MODEL || undefined,
        root: vitest.config.root,
        projectRoot: config.root,
        project: getExplicitProjectName(project),
        ownerPid: process.pid,
        pausing: Boolean(process.env.CUA_PAUSE_AT || getStepSource()),
      })
      const { reporters } = vitest.config
      if (!reporters.some((reporter) => reporter instanceof CuaReporter))
        reporters.push(new CuaReporter(vitest, mode))
    },
  }
}

/**
 * A workspace names a project after its package or directory, and the same project has no name when run alone.
 * Cassette paths must be equal in both cases, so only an explicit name is returned.
 */
function getExplicitProjectName({ name, config }: TestProject): string {
  const manifest = path.join(config.root, 'package.json')
  const { name: packageName }: { name?: string } =
    name && existsSync(manifest) ? JSON.parse(new TextDecoder().decode(readFileSync(manifest))) : {}
  return name === (packageName || path.basename(config.root)) ? '' : name
}
