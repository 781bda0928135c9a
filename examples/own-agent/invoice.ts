import { readFile } from 'node:fs/promises'
import { join } from 'node:path'
import type { Desktop } from 'vitest-cua'

export const TASK = 'Save an invoice for Ada Lovelace: 9 units, paid in advance'
export const INVOICE = { customer: 'Ada Lovelace', units: 9, paid: true, total: 108 }

export async function openForm(desktop: Desktop): Promise<void> {
  const app = join(import.meta.dirname, '../apps/invoice.py')
  await desktop.launch('/usr/bin/python3', [app], { env: { INVOICE_BUILD: process.env.INVOICE_BUILD } })
}

export async function savedInvoice(desktop: Desktop): Promise<unknown> {
  return JSON.parse(await readFile(join(desktop.home, 'invoice.json'), 'utf8'))
}
