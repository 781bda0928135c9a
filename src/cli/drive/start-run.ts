import { fork } from 'node:child_process'
import { once } from 'node:events'
import { closeSync, mkdirSync, openSync, rmSync } from 'node:fs'
import { dirname } from 'node:path'
import { ensureOutputDirectory } from '../../cassette/output-directory.ts'
import { CuaError } from '../../core/errors.ts'
import { UsageError } from '../exit.ts'
import { parseFlags, RECORDING_MODES } from '../flags.ts'
import { connectToRun, sendRequest } from './client.ts'
import { findDriveDirectory, getDrivePaths } from './paths.ts'
import type { DriveState, SupervisorConfig } from './protocol.ts'

const IDLE_TIMEOUT_SECONDS = { default: 1800, max: 86_400 }

/**
 * Starts a run in the background and waits for its first task. `args` are filters and flags, as for
 * `vitest-cua run`.
 */
export async function startRun(
  args: string[],
  idleTimeoutSeconds = IDLE_TIMEOUT_SECONDS.default,
): Promise<DriveState> {
  if (!(idleTimeoutSeconds > 0 && idleTimeoutSeconds <= IDLE_TIMEOUT_SECONDS.max))
    throw new UsageError(
      `--idle-timeout needs a number of seconds above 0, up to ${IDLE_TIMEOUT_SECONDS.max}.`,
    )
  const runArgs = buildRunArgs(args)
  const directory = findDriveDirectory()
  const connection = await connectToRun(directory)
  connection?.close()
  if (connection)
    throw new CuaError('This project has a run in progress. See it with "status", or end it with "stop".')
  ensureOutputDirectory(dirname(directory))
  rmSync(directory, { recursive: true, force: true })
  mkdirSync(directory, { mode: 0o700 })
  await startSupervisor({ directory, args: runArgs, idleTimeoutMs: idleTimeoutSeconds * 1000 })
  return sendRequest({ type: 'status' })
}

function buildRunArgs(args: string[]): string[] {
  const { CUA_MODE: mode, CUA_PAUSE_AT, CUA_STEP_SOURCE } = parseFlags(args).env
  const isWatchMode = args.some((arg) => arg === '--watch' || arg === '-w')
  if ((mode && !RECORDING_MODES.includes(mode)) || CUA_PAUSE_AT || CUA_STEP_SOURCE || isWatchMode)
    throw new UsageError(
      'drive start does not support --accept, --calibrate, --drift, --manual, --pause-at or --watch.',
    )
  // One desktop at a time keeps the order of tasks deterministic.
  const setsParallelism = args.some((arg) => /^--(no-)?file-?parallelism/i.test(arg))
  return [
    'run',
    ...(mode ? [] : ['--record=missing']),
    ...args,
    ...(setsParallelism ? [] : ['--no-file-parallelism']),
  ]
}

async function startSupervisor(config: SupervisorConfig): Promise<void> {
  const { log } = getDrivePaths(config.directory)
  const logDescriptor = openSync(log, 'a')
  const supervisor = fork(new URL('supervisor-main.js', import.meta.url), [JSON.stringify(config)], {
    detached: true,
    execArgv: [],
    stdio: ['ignore', logDescriptor, logDescriptor, 'ipc'],
  })
  closeSync(logDescriptor)
  // The supervisor disconnects once it listens, or by exiting.
  await once(supervisor, 'disconnect')
  supervisor.unref()
}
