import { readFile, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { expect } from 'vitest'
import { cuaTest } from 'vitest-cua'

cuaTest('invoices an order', async ({ desktop, agent }) => {
  const order = join(desktop.home, 'order.txt')
  await writeFile(order, 'Grace Hopper orders 4 units.\n')
  await desktop.launch('/usr/bin/python3', [join(import.meta.dirname, 'apps/invoice.py')])
  await desktop.launch('mousepad', [order])

  await agent.run(
    'Enter the order from the editor in the invoice form and save it. Check ~/invoice.json with bash. ' +
      'Then add the line "Invoiced" to the order, and save that.',
    { tools: ['bash'] },
  )

  const invoice = await readFile(join(desktop.home, 'invoice.json'), 'utf8')
  expect(JSON.parse(invoice)).toMatchObject({ customer: 'Grace Hopper', units: 4, total: 48 })
  expect(await readFile(order, 'utf8')).toContain('Invoiced')
})
