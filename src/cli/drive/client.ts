import { once } from 'node:events'
import { existsSync, readFileSync, statSync } from 'node:fs'
import { connect } from 'node:net'
import { CuaError, getErrorCode } from '../../core/errors.ts'
import { JsonSocket } from '../../core/json-socket.ts'
import { findDriveDirectory, getDrivePaths } from './paths.ts'
import type { DriveRequest, DriveResponse, DriveState, FinishedState } from './protocol.ts'

type Connection = JsonSocket<DriveResponse, DriveRequest>

/** Resolves to `undefined` if the project has no run in progress. */
export async function connectToRun(directory: string): Promise<Connection | undefined> {
  try {
    const path = readFileSync(getDrivePaths(directory).address, 'utf8')
    if (process.getuid && statSync(path).uid !== process.getuid())
      throw new CuaError(`The run in ${directory} belongs to another user.`)
    const socket = connect({ path })
    await once(socket, 'connect')
    return new JsonSocket(socket)
  } catch (error) {
    if (getErrorCode(error) === 'ENOENT' || getErrorCode(error) === 'ECONNREFUSED') return undefined
    throw error
  }
}

/** Sends `request` to the project's run, and waits until a task is pending or the run has finished. */
export async function sendRequest(request: DriveRequest): Promise<DriveState> {
  const directory = findDriveDirectory()
  const { result, log } = getDrivePaths(directory)
  const connection = await connectToRun(directory)
  connection?.writeMessage(request)
  const state = await connection?.readMessage()
  connection?.close()
  if (state?.status === 'busy')
    throw new CuaError(
      `The previous command is still running, so "${request.type}" was ignored. Wait for it with "status".`,
    )
  if (state) return state
  if (request.type === 'stop') return { status: 'stopped', output: 'No run is in progress.', log }
  const lastResult: FinishedState | undefined = existsSync(result)
    ? JSON.parse(readFileSync(result, 'utf8'))
    : undefined
  if (lastResult && request.type === 'status') return lastResult
  if (connection && !lastResult)
    throw new CuaError(`The run exited without a result. Its output is in ${log}.`)
  const lastRunNote = lastResult ? ` The last one has ended ("${lastResult.status}"): see "status".` : ''
  throw new CuaError(`No run is in progress.${lastRunNote} Start one with: npx vitest-cua drive start`)
}
