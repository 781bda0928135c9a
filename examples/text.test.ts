import { join } from 'node:path'
import { expect } from 'vitest'
import { cuaTest } from 'vitest-cua'

const app = join(import.meta.dirname, 'apps/invoice.py')

// This test has no cassette and needs no key. To see it fail: INVOICE_BUILD=broken npx vitest run text
cuaTest('saves an invoice', async ({ desktop }) => {
  await desktop.launch('/usr/bin/python3', [app], { env: { INVOICE_BUILD: process.env.INVOICE_BUILD } })

  await desktop.type('Ada Lovelace\t9')
  await desktop.getByText('Paid in advance').click()
  await expect(desktop).toHaveText('108.00 EUR')

  await desktop.getByText('Save').click()
  await expect(desktop).toHaveText('Saved the invoice for Ada Lovelace')
  await expect(desktop).not.toHaveText('Not saved yet')
})
