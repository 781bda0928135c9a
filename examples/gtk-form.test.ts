import { readFile } from 'node:fs/promises'
import { join } from 'node:path'
import { expect } from 'vitest'
import { cuaTest } from 'vitest-cua'

const app = join(import.meta.dirname, 'apps/invoice.py')

// To see this fail on one wrong digit: INVOICE_BUILD=broken npx vitest run gtk-form
cuaTest('fill form', async ({ desktop, agent }) => {
  await desktop.launch('/usr/bin/python3', [app], { env: { INVOICE_BUILD: process.env.INVOICE_BUILD } })

  await agent.run('Save an invoice for Ada Lovelace: 9 units, paid in advance')

  await expect(desktop).toMatchScreen('saved')
  const saved = await readFile(join(desktop.home, 'invoice.json'), 'utf8')
  expect(JSON.parse(saved)).toEqual({ customer: 'Ada Lovelace', units: 9, paid: true, total: 108 })
})
