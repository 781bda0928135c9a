// Builds the image in this directory, and runs vitest-cua in it with this script's arguments.
import { spawnSync } from 'node:child_process'
import { createHash } from 'node:crypto'
import { mkdirSync } from 'node:fs'
import { join } from 'node:path'

/** One architecture on every host, because another may render different pixels. */
const PLATFORM = '--platform=linux/amd64'
const CONTAINER_COMMAND = 'npm ci && exec npx vitest-cua "$@"'
/** Passed by name, so that no value appears in a command line. Add the variables that your tests read. */
const VARIABLE_PATTERN = /^(?:CI$|ANTHROPIC_|CUA_)/

function runDocker(dockerArgs) {
  const { error, status } = spawnSync('docker', dockerArgs, { stdio: 'inherit' })
  if (error) console.error(`Can't run docker (${error.message}). Install Docker, and add it to PATH.`)
  if (status !== 0) process.exit(status ?? 1)
}

const args = process.argv.length > 2 ? process.argv.slice(2) : ['run']
const projectDirectory = join(import.meta.dirname, '..', '..')
const userId = process.getuid?.() ?? 1000
const groupId = process.getgid?.() ?? 1000
const imageName = `vitest-cua-${createHash('sha256').update(`${userId}:${projectDirectory}`).digest('hex').slice(0, 12)}`
const livePort = process.env.CUA_LIVE_PORT || '51300'
const hasLivePage = args.includes('--live') || args.includes('--manual') || Boolean(process.env.CUA_LIVE)

// Docker would create a missing mount point as root.
mkdirSync(join(projectDirectory, 'node_modules'), { recursive: true })
runDocker([
  'build',
  PLATFORM,
  `--tag=${imageName}`,
  `--build-arg=USER_ID=${userId}`,
  `--build-arg=GROUP_ID=${groupId}`,
  import.meta.dirname,
])
runDocker([
  'run',
  PLATFORM,
  '--rm',
  '--init',
  '--shm-size=1g',
  ...(process.stdin.isTTY && process.stdout.isTTY ? ['--interactive', '--tty'] : []),
  `--volume=${projectDirectory}:/project`,
  // The host's node_modules has native code for another platform.
  '--volume=/project/node_modules',
  `--volume=${imageName}-cache:/home/node/.cache`,
  ...Object.keys(process.env)
    .filter((name) => VARIABLE_PATTERN.test(name))
    .map((name) => `--env=${name}`),
  ...(hasLivePage ? [`--publish=127.0.0.1:${livePort}:${livePort}`, `--env=CUA_LIVE_PORT=${livePort}`] : []),
  imageName,
  'sh',
  '-c',
  CONTAINER_COMMAND,
  'sh',
  ...args,
])
