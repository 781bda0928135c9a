import { existsSync, readFileSync } from 'node:fs'
import { join, relative, sep } from 'node:path'
import { findDirectoryWith } from '../files.ts'
import { createFile, type Change } from './changes.ts'

/** A subdirectory, so that it never conflicts with the project's own Dockerfile or dev container. */
const CONTAINER_DIRECTORY = '.devcontainer/vitest-cua'
const RUN_COMMAND = `node ${CONTAINER_DIRECTORY}/run.mjs`

/** The image has only npm, so Corepack provides the other package managers. */
const PACKAGE_MANAGERS = {
  npm: { lockFile: 'package-lock.json', install: 'npm ci', exec: 'npx' },
  pnpm: {
    lockFile: 'pnpm-lock.yaml',
    install: 'npx --yes corepack pnpm install --frozen-lockfile --store-dir /home/node/.cache/pnpm',
    exec: 'npx --yes corepack pnpm',
  },
  yarn: {
    lockFile: 'yarn.lock',
    install: 'npx --yes corepack yarn install --frozen-lockfile',
    exec: 'npx --yes corepack yarn',
  },
}

export type PackageManager = keyof typeof PACKAGE_MANAGERS

export const CONTAINER_NEXT_STEPS = `
Next, with Docker running:
  Add your app's packages to:   ${CONTAINER_DIRECTORY}/Dockerfile
  Record by hand:               ${RUN_COMMAND} run --record --manual
  Or by Claude (billed):        ${RUN_COMMAND} run --record
  Replay:                       ${RUN_COMMAND} run
  Watch the live page:          ${RUN_COMMAND} run --live`

function readTemplate(name: string): string {
  return readFileSync(new URL(`../../../assets/container/${name}`, import.meta.url), 'utf8')
}

/** Returns the missing container files and CI workflow for the project in the working directory. */
export function planContainer(packageManager: PackageManager): Change[] {
  const { lockFile, install, exec } = PACKAGE_MANAGERS[packageManager]
  const planFile = (name: string, description: string) =>
    createFile(
      `${CONTAINER_DIRECTORY}/${name}`,
      readTemplate(name).replace('npm ci', install).replace('npx vitest-cua', `${exec} vitest-cua`),
      description,
    )
  const changes = [
    ...planFile('Dockerfile', 'the image, on Node 26'),
    ...planFile('run.mjs', 'builds the image, and runs vitest-cua in it'),
    ...planFile('devcontainer.json', 'opens the image in an editor'),
    ...planWorkflow(),
  ]
  if (changes.length > 0 && !existsSync(lockFile))
    changes.push({
      todo: `The container mounts only this directory, and installs from its ${lockFile}, which is missing. Run \`${packageManager} install\`, or in a workspace run this command at the root.`,
    })
  return changes
}

/** GitHub reads workflows only at the repository root, which may be above the project. */
function planWorkflow(): Change[] {
  const repositoryRoot = findDirectoryWith('.git') ?? process.cwd()
  const projectPath = relative(repositoryRoot, process.cwd()).replaceAll(sep, '/') || '.'
  return createFile(
    join(repositoryRoot, '.github/workflows/vitest-cua.yml'),
    readTemplate('workflow.yml').replace(/(?<=PROJECT_DIRECTORY: )\./, () => JSON.stringify(projectPath)),
    'replays in the same image on GitHub',
  )
}
