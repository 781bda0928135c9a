import { spawnSync } from 'node:child_process'
import { existsSync } from 'node:fs'
import { join } from 'node:path'
import type { JsonObject } from '../../core/json.ts'
import { findDirectoryWith, readText, formatPath } from '../files.ts'
import { addLines, createFile, type Change } from './changes.ts'
import type { PackageManager } from './container.ts'
import { addScripts, readManifest } from './manifest.ts'
import { CONFIG, FIRST_TEST, GITATTRIBUTES, GITIGNORE, buildNpmrcLines } from './templates.ts'

/** In the order that Vitest looks for them. */
const CONFIG_FILES = ['vitest', 'vite'].flatMap((tool) =>
  ['ts', 'mts', 'cts', 'js', 'mjs', 'cjs'].map((extension) => `${tool}.config.${extension}`),
)

/**
 * Returns the changes that the project in the working directory needs, and the command that then runs Vitest with
 * this package's flags.
 */
export function planSetup(): { changes: Change[]; vitest: string; manager: PackageManager } {
  const manifest = readManifest()
  const manager = detectPackageManager(manifest)
  const config = CONFIG_FILES.find((file) => existsSync(file))
  const hasPlugin = config !== undefined && readText(config).includes('vitest-cua/plugin')
  const scripts = { test: 'vitest-cua run', 'test:record': 'vitest-cua run --record=missing' }
  const changes = [
    ...(hasPlugin ? [] : addPlugin(config, manifest)),
    ...(hasPlugin ? [] : createFile('desktop.test.ts', FIRST_TEST, 'a first test')),
    // pnpm and Yarn run a script in preference to a program of the same name.
    ...addScripts(manifest, manager === 'npm' ? scripts : { ...scripts, vitest: 'vitest-cua' }),
    ...addLines('.gitignore', GITIGNORE, "leaves a run's output out of Git"),
    ...addLines('.gitattributes', GITATTRIBUTES, "keeps cassettes' bytes the same in every checkout"),
    ...(manager === 'npm' ? addPreload() : []),
  ]
  return { changes, manager, vitest: manager === 'npm' ? 'npx vitest-cua' : `${manager} vitest` }
}

function detectPackageManager({ packageManager: declared }: JsonObject): PackageManager {
  if (typeof declared === 'string')
    return (['pnpm', 'yarn'] as const).find((name) => declared.startsWith(`${name}@`)) ?? 'npm'
  if (existsSync('package-lock.json')) return 'npm'
  if (findDirectoryWith('pnpm-lock.yaml')) return 'pnpm'
  return findDirectoryWith('yarn.lock') ? 'yarn' : 'npm'
}

/** An existing config is arbitrary code, so it is left for the user to edit. */
function addPlugin(config: string | undefined, manifest: JsonObject): Change[] {
  const name = `vitest.config.${manifest.type === 'module' ? 'ts' : 'mts'}`
  if (!config) return createFile(name, CONFIG, 'Vitest with the plugin')
  return [
    { todo: `Add the plugin to ${config}:\n  import { cua } from 'vitest-cua/plugin'\n  plugins: [cua()]` },
  ]
}

function addPreload(): Change[] {
  // In a workspace, npm reads only the root .npmrc.
  const file = join(runNpm('prefix') || '.', '.npmrc')
  const lines = buildNpmrcLines(runNpm('--version'))
  const existingText = readText(file)
  if (existingText.includes('vitest-cua/preload')) return []
  if (!/^\s*node-options\s*=/m.test(existingText))
    return addLines(file, lines, 'lets `npx vitest` take --record and our other flags')
  const todo = `${formatPath(file)} sets node-options already. For \`npx vitest --record\`, put your options at the end of this line, and use it instead:`
  return [{ todo: `${todo}\n  ${lines.at(-1)}` }]
}

function runNpm(argument: 'prefix' | '--version'): string {
  // On Windows npm is a batch file, which only a shell runs.
  const { status, stdout } = spawnSync(`npm ${argument}`, { shell: true, encoding: 'utf8' })
  return status === 0 ? stdout.trim() : ''
}
