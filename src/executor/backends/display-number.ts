import { randomInt } from 'node:crypto'
import { lstatSync, rmSync, writeFileSync } from 'node:fs'
import { getErrorCode, CuaError } from '../../core/errors.ts'
import { hasAbstractSocket, getSocketPath } from '../drivers/x11/sockets.ts'

const MAX_ATTEMPTS = 100

/**
 * Desktops and `xvfb-run` count up from low numbers. A random high number also avoids races with containers that
 * share the socket directory but not the lock files in /tmp.
 */
const pickRandomNumber = () => randomInt(1000, 59_000)

export interface DisplayReservation extends Disposable {
  displayNumber: string
}

/**
 * Reserves a display number that has no lock file and no socket. An X server unlinks the socket file of its
 * number, even if a server in another network namespace listens on it, so it must not choose the number itself.
 *
 * Dispose of the reservation once the server listens. From then on, its socket marks the number as used.
 */
export function reserveDisplayNumber(pickNumber = pickRandomNumber): DisplayReservation {
  for (let attempt = 0; attempt < MAX_ATTEMPTS; attempt++) {
    const displayNumber = String(pickNumber())
    const lockFile = `/tmp/.X${displayNumber}-lock`
    try {
      writeFileSync(lockFile, `${String(process.pid).padStart(10)}\n`, { flag: 'wx', mode: 0o444 })
    } catch (error) {
      if (getErrorCode(error) === 'EEXIST') continue
      throw error
    }
    const removeLock = () => rmSync(lockFile, { force: true })
    const isUsed =
      lstatSync(getSocketPath(displayNumber), { throwIfNoEntry: false }) || hasAbstractSocket(displayNumber)
    if (!isUsed) return { displayNumber, [Symbol.dispose]: removeLock }
    removeLock()
  }
  throw new CuaError(
    `Found no free X display number in ${MAX_ATTEMPTS} attempts. Remove stale /tmp/.X*-lock files and /tmp/.X11-unix sockets.`,
  )
}
