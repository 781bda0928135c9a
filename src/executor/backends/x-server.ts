import { accessSync, constants, lstatSync, mkdirSync, rmSync } from 'node:fs'
import path from 'node:path'
import { getErrorCode } from '../../core/errors.ts'
import type { Size } from '../../core/geometry.ts'
import { findConfinementProblem } from '../process/confinement.ts'
import { SOCKET_DIRECTORY, getSocketPath } from '../drivers/x11/sockets.ts'
import type { ManagedProcess } from '../process/managed-process.ts'
import { reserveDisplayNumber } from './display-number.ts'
import { waitForReadyLine, type DisplayContext } from './x-machine.ts'

/**
 * Starts Xvfb on an unused display. `socketPath` is the host path of its socket file.
 *
 * Where /tmp/.X11-unix is read-only, as on WSL2, clients use the abstract socket. An app without network can't reach
 * that, so the server also gets a private socket directory if bubblewrap can run.
 */
export async function startXServer(
  context: DisplayContext,
  { width, height }: Size,
  authorityFile: string,
): Promise<{ name: string; socketPath: string }> {
  using reservation = reserveDisplayNumber()
  const name = `:${reservation.displayNumber}`
  const args = [
    [name, '-displayfd', '1', '-screen', '0', `${width}x${height}x24`, '-dpi', '96'],
    ['-auth', authorityFile, '-nolisten', 'tcp', '-noreset', '-nocursor', '-s', '0'],
  ].flat()
  let socketPath = getSocketPath(reservation.displayNumber)
  let server: ManagedProcess
  if (isSocketDirectoryWritable()) server = context.start('Xvfb', args)
  else if (await findConfinementProblem()) server = context.start('Xvfb', [...args, '-nolisten', 'unix'])
  else {
    const directory = context.workspace.resolvePath('sockets')
    mkdirSync(directory)
    socketPath = path.join(directory, path.basename(socketPath))
    server = context.start('bwrap', [
      '--dev-bind',
      '/',
      '/',
      '--bind',
      directory,
      SOCKET_DIRECTORY,
      'Xvfb',
      ...args,
    ])
  }
  await waitForReadyLine(server, 'Xvfb')
  removeSocketAfterExit(server, socketPath)
  return { name, socketPath }
}

function isSocketDirectoryWritable(): boolean {
  try {
    accessSync(SOCKET_DIRECTORY, constants.W_OK)
    return true
  } catch (error) {
    // The server creates a missing directory.
    return getErrorCode(error) === 'ENOENT'
  }
}

/** A killed server leaves its socket file, which would keep its display number in use. */
function removeSocketAfterExit(server: ManagedProcess, socketPath: string): void {
  const getChangeTime = () => lstatSync(socketPath, { bigint: true, throwIfNoEntry: false })?.ctimeNs
  const createdAt = getChangeTime()
  void server.exited.then(() => {
    if (createdAt !== undefined && getChangeTime() === createdAt) rmSync(socketPath, { force: true })
  })
}
