import { join } from 'node:path'
import { expect, onTestFinished, test } from 'vitest'
import { createInvoiceFlow } from '../../bench/corpus/invoice.ts'
import { Connection } from '../../src/executor/drivers/x11/connection.ts'
import { pingActiveApp } from '../../src/executor/drivers/x11/windows.ts'
import { POLL_OPTIONS, root, startServer } from './support.ts'

async function openDesktop() {
  const server = await startServer()
  onTestFinished(() => server.close())
  return { server, connection: await Connection.open(server.env.DISPLAY) }
}

// A missed ping reply only causes a timeout, which no other test detects. Tk and xterm do not support pings.
test.for(['gtk', 'qt', 'chromium'])('pingActiveApp receives the reply of %s', async (toolkit) => {
  const { server, connection } = await openDesktop()
  const [command, ...args] = createInvoiceFlow(toolkit).command
  const apps = join(root, 'bench/corpus/apps')
  await server.launch(
    command,
    args.map((word) => word.replace('APPS', apps)),
    {},
  )
  await expect.poll(() => pingActiveApp(connection), POLL_OPTIONS).toBe(true)
})

test('pingActiveApp resolves to false as soon as the window closes', async () => {
  const { server, connection } = await openDesktop()
  const app = await server.launch(
    '/usr/bin/python3',
    [join(root, 'test/fixtures/contract/hangs-on-focus.py')],
    {},
  )
  await expect.poll(() => app.output, POLL_OPTIONS).toContain('hung')
  await expect
    .poll(() => connection.getPropertyIds(connection.root, '_NET_ACTIVE_WINDOW'), POLL_OPTIONS)
    .not.toEqual([0])
  const ping = pingActiveApp(connection, Infinity)
  await app.close()
  expect(await ping).toBe(false)
})
