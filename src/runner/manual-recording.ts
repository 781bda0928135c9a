import { join } from 'node:path'
import { ManualController } from '../agents/manual/controller.ts'
import { openInBrowser } from '../core/open-browser.ts'
import { listenPrivately } from '../core/private-server.ts'
import { STEP_SOCKET_VARIABLE } from '../core/step-source.ts'
import type { LiveServer } from '../monitor/live-server.ts'

/** Connects the tests of this run to the live page at `address`, and opens it. Resolves to the close function. */
export async function startManualRecording(liveServer: LiveServer, address: string): Promise<() => void> {
  const controller = new ManualController((state) => liveServer.showManualState(state))
  liveServer.onManualRequest = (request) => controller.submitRequest(request)
  const server = await listenPrivately(controller.broker.acceptConnection)
  process.env[STEP_SOCKET_VARIABLE] = server.path
  // The address contains the page's token, and other users can read a command line.
  await openInBrowser(address, join(server.directory, 'open.html'))
  return server.close
}
