import { once } from 'node:events'
import { existsSync, mkdirSync, rmSync, writeFileSync } from 'node:fs'
import { createServer } from 'node:net'
import { expect, test } from 'vitest'
import { reserveDisplayNumber } from '../../src/executor/backends/display-number.ts'
import { openPrivateDesktop } from '../../src/executor/backends/private.ts'
import { SOCKET_DIRECTORY, getSocketPath } from '../../src/executor/drivers/x11/sockets.ts'
import { createMachineOptions } from '../contract/support.ts'

/** A display number that was free a moment ago. */
function findFreeNumber() {
  using reservation = reserveDisplayNumber()
  return reservation.displayNumber
}

/** Reserves a number from `candidates`, which are offered in order. */
function reserveFrom(...candidates) {
  using reservation = reserveDisplayNumber(() => Number(candidates.shift()))
  return reservation.displayNumber
}

test.for([
  ['a socket file, as of a server in another network namespace', getSocketPath],
  ['an abstract socket', (number) => `\0${getSocketPath(number)}`],
])('a display number is skipped if it has %s', async ([, getAddress]) => {
  mkdirSync(SOCKET_DIRECTORY, { recursive: true })
  const [used, free] = [findFreeNumber(), findFreeNumber()]
  await using server = createServer().listen(getAddress(used))
  await once(server, 'listening')
  expect(reserveFrom(used, free)).toBe(free)
  expect(existsSync(`/tmp/.X${used}-lock`)).toBe(false)
})

test("a display number is skipped if it has another process's lock file, which is left in place", ({
  onTestFinished,
}) => {
  const [used, free] = [findFreeNumber(), findFreeNumber()]
  writeFileSync(`/tmp/.X${used}-lock`, '', { flag: 'wx' })
  onTestFinished(() => rmSync(`/tmp/.X${used}-lock`))
  expect(reserveFrom(used, free)).toBe(free)
  expect(existsSync(`/tmp/.X${used}-lock`)).toBe(true)
})

test('a private desktop takes a high display number, and leaves no lock file or socket', async () => {
  const machine = await openPrivateDesktop(createMachineOptions())
  const number = machine.env.DISPLAY.slice(1)
  await machine.close()
  expect(Number(number)).toBeGreaterThanOrEqual(1000)
  expect([getSocketPath(number), `/tmp/.X${number}-lock`].filter((file) => existsSync(file))).toEqual([])
})
