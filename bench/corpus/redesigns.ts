import layout from './apps/layout.json' with { type: 'json' }
import type { Change } from './invoice.ts'
import { TOOLKITS } from './invoice.ts'

type WidgetStyles = NonNullable<Change['set']>

/** A change to each widget of the form. */
function mapWidgets(change: (widget: { x: number; y: number }) => WidgetStyles['save']): WidgetStyles {
  const widgets = Object.entries(layout).filter(([name]) => name !== 'window' && name !== 'dialog')
  return Object.fromEntries(widgets.map(([name, widget]) => [name, change(widget)]))
}

const STYLE_CHANGES: Record<string, WidgetStyles> = {
  'another heading': { heading: { text: 'Create an invoice' } },
  'another window title': { window: { text: 'Invoice 2.0' } },
  'a new notice': { extra: { hidden: false, text: 'New: export to PDF', bg: '#fef9c3' } },
  'a reworded label': { 'customer-label': { text: 'Client' } },
  'a reworded banner': { banner: { text: 'Invoice 1042 was saved' } },
  'a blue banner': { banner: { bg: '#dbeafe' } },
  'a larger total': { total: { size: 16, fg: '#1d4ed8' } },
  'another button colour': { save: { bg: '#bbf7d0' } },
  'another background': { window: { bg: '#fffbeb' } },
  'another text colour': mapWidgets(() => ({ fg: '#1e3a8a' })),
  'tinted entries': { customer: { bg: '#f0f9ff' }, note: { bg: '#f0f9ff' }, code: { bg: '#f0f9ff' } },
  'wider entries': { customer: { w: 304 }, units: { w: 304 }, note: { w: 304 }, code: { w: 304 } },
  'a wider button': { calculate: { x: 16, w: 120 } },
  'a button moved right': { save: { x: 480 } },
  'a button moved down': { save: { y: 425 } },
  'buttons in the other order': { save: { x: 280 }, discard: { x: 144 } },
  'a button moved across the form': { calculate: { x: 480, y: 221 } },
  'a moved check box': { express: { x: 24 } },
  'a moved total': { total: { x: 280 } },
  'the form moved down': mapWidgets(({ y }) => ({ y: y + 34 })),
  'the form moved right': mapWidgets(({ x }) => ({ x: x + 160 })),
  'a row inserted': {
    ...mapWidgets(({ y }) => ({ y: y < 170 ? y : y + 34 })),
    extra: { hidden: false, x: 24, y: 161, text: 'Terms of payment' },
  },
  'two rows in the other order': {
    note: { y: 323 },
    'note-label': { y: 323 },
    code: { y: 170 },
    'code-label': { y: 170 },
  },
  'the window elsewhere': { window: { x: 320, y: 160 } },
  'a renamed button': { save: { text: 'Submit' } },
}

/** Appearance and layout changes that keep the form functional, distributed over the toolkits. */
export const REDESIGNS = Object.entries(STYLE_CHANGES).map(([label, set], index) => ({
  label,
  toolkit: TOOLKITS[index % TOOLKITS.length] ?? 'gtk',
  change: { on: 'start', set } satisfies Change,
}))
