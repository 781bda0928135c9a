import type { ScriptedCall, Scripts, Turn } from 'vitest-cua/stand-in'

const SCREENSHOT: ScriptedCall = { action: 'screenshot' }
const click = (x: number, y: number): ScriptedCall => ({ action: 'left_click', coordinate: [x, y] })
const type = (text: string): ScriptedCall => ({ action: 'type', text })
const key = (text: string): ScriptedCall => ({ action: 'key', text })

function fillForm(coordinates: Record<'customer' | 'units' | 'paid' | 'save', [number, number]>): Turn[] {
  return [
    {
      text: 'The form is empty. I will enter the customer.',
      calls: [click(...coordinates.customer), type('Ada Lovelace'), SCREENSHOT],
    },
    { text: 'Now the number of units.', calls: [click(...coordinates.units), type('9'), SCREENSHOT] },
    {
      text: 'The total is 108.00 EUR. I will mark it as paid.',
      calls: [click(...coordinates.paid), SCREENSHOT],
    },
    {
      text: 'All is filled in, so I will save the invoice.',
      calls: [click(...coordinates.save), SCREENSHOT],
    },
    'The invoice for Ada Lovelace is saved: 9 units, 108.00 EUR, paid in advance.',
  ]
}

/** The stand-in's turns for each example, keyed by a substring of its task. */
export const scripts: Scripts = {
  'Save an invoice': fillForm({
    customer: [680, 299],
    units: [680, 347],
    paid: [519, 420],
    save: [540, 493],
  }),
  'On the page': fillForm({ customer: [672, 229], units: [672, 280], paid: [522, 358], save: [543, 438] }),
  'Write "Buy milk"': [
    { text: 'The note is empty and has the focus.', calls: [type('Buy milk'), SCREENSHOT] },
    { text: 'I will save it.', calls: [key('ctrl+s'), SCREENSHOT] },
    'The note says "Buy milk" and is saved.',
  ],
  'Enter the order': [
    {
      text: 'Grace Hopper orders 4 units. I will enter that in the form.',
      calls: [click(780, 299), type('Grace Hopper\t4'), SCREENSHOT],
    },
    { text: 'I will save the invoice.', calls: [click(540, 493), SCREENSHOT] },
    { text: 'Now to check the file.', calls: [{ tool: 'bash', input: { command: 'cat ~/invoice.json' } }] },
    {
      text: 'The file is right. I will mark the order and save it.',
      calls: [click(200, 200), type('Invoiced'), key('ctrl+s'), SCREENSHOT],
    },
    'The invoice is saved, and the order is marked as invoiced.',
  ],
}
