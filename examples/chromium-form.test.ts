import { existsSync } from 'node:fs'
import { expect } from 'vitest'
import { cuaTest } from 'vitest-cua'
import { serveInvoicePage } from './apps/invoice-server.ts'

const CHROMIUM = '/usr/bin/chromium'

const FLAGS = [
  '--no-first-run',
  '--disable-background-networking',
  '--disable-component-update',
  '--disable-sync',
  '--disable-quic',
  '--disable-gpu',
  // Hides the bars in which Chromium warns about flags and keys.
  '--test-type',
  '--window-size=560,440',
  '--window-position=360,180',
  // Chromium's own sandbox refuses to run as root, and fails in a container.
  ...(process.getuid?.() === 0 || process.env.VITEST_CUA_CONTAINER ? ['--no-sandbox'] : []),
]

cuaTest.runIf(existsSync(CHROMIUM))('fill form', async ({ desktop, agent, onTestFinished }) => {
  const server = await serveInvoicePage()
  onTestFinished(server.close)
  // Arguments are no part of a cassette, so the port may differ from run to run.
  const url = `${server.url}?build=${process.env.INVOICE_BUILD ?? 'sound'}`
  await desktop.launch(CHROMIUM, [...FLAGS, `--app=${url}`], { waitFor: 'Invoice' })

  await agent.run('On the page, save an invoice for Ada Lovelace: 9 units, paid in advance')

  expect(server.saved).toEqual([{ customer: 'Ada Lovelace', units: 9, paid: true, total: 108 }])
})
