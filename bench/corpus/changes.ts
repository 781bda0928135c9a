import type { Case } from './flow.ts'
import { createInvoiceFlow, type Change, type Toolkit } from './invoice.ts'

export function createChangedCase(toolkit: Toolkit, label: string, change: Change): Case {
  return {
    flow: createInvoiceFlow(toolkit, change.scene),
    label,
    env: { INVOICE_CHANGE: JSON.stringify(change) },
  }
}
