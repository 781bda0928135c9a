import type { ScriptedCall } from '../../src/stand-in/index.ts'
import layout from './apps/layout.json' with { type: 'json' }
import { click, hover, key, createTurns, type, wait, type Flow, type Point } from './flow.ts'

export const TOOLKITS = ['gtk', 'qt', 'tk', 'chromium', 'terminal'] as const

/** The dynamic content in a recording. All except `plain` and `thinking` are features of the app. */
export const SCENES = [
  'plain',
  'caret',
  'spinner',
  'progress',
  'syncing',
  'fade',
  'tooltip',
  'toast',
  'clock',
  'ids',
  'thinking',
] as const

export type Toolkit = (typeof TOOLKITS)[number]
export type Scene = (typeof SCENES)[number]
export type Widget = keyof typeof layout

/** The widgets that the flow clicks, in order. */
export const CLICKED_WIDGETS = ['customer', 'note', 'express', 'calculate', 'code', 'save'] as const

/** Where the form's top left corner is on the screen, below the title bar. */
const ORIGIN: Point = [201, 123]

type WidgetStyle = Partial<
  Record<'x' | 'y' | 'w' | 'h' | 'size', number> & Record<'text' | 'fg' | 'bg', string> & { hidden: boolean }
>

/** How the invoice form differs from the one that was recorded. */
export interface Change {
  /** The event that triggers the change. The app logs it. */
  on: 'start' | 'calculated' | 'saved' | `pressed ${Widget}` | `typed ${string}`
  /** The delay after the event, in ms. */
  after?: number
  /** The time after which `set` is undone, in ms. */
  duration?: number
  set?: Partial<Record<Widget, WidgetStyle>>
  /** Replaces the text that one key inserts in one entry. */
  key?: { in: Widget; from: string; to: string }
  /** A button that does nothing. */
  dead?: Widget
  crash?: true
  /** The recording to replay, if not the plain one. */
  scene?: Scene
}

/** The eleven actions that fill in and save the form, with coordinates adjusted for `change`. */
export function createInvoiceActions(change?: Change) {
  const clickWidget = (name: (typeof CLICKED_WIDGETS)[number]) => click(...getWidgetCentre(name, change))
  return [
    clickWidget('customer'),
    type('Ada Lovelace'),
    key('Tab'),
    type('9'),
    clickWidget('note'),
    type('Net 30'),
    clickWidget('express'),
    clickWidget('calculate'),
    clickWidget('code'),
    type('A-17'),
    clickWidget('save'),
  ]
}

export function createInvoiceFlow(toolkit: Toolkit, scene: Scene = 'plain'): Flow {
  const actions: (ScriptedCall | ScriptedCall[])[] = createInvoiceActions()
  if (scene === 'spinner') actions.splice(8, 0, wait(2))
  if (scene === 'progress') actions.push(wait(2))
  if (scene === 'tooltip') actions.splice(10, 0, [hover(...getWidgetCentre('save')), wait(1)])
  const { x, y, w, h } = layout.clock
  return {
    name: `${toolkit} ${scene}`,
    command: ['/usr/bin/python3', '-B', 'APPS/invoice.py', toolkit],
    env: { INVOICE_FEATURE: scene },
    waitFor: 'Invoice',
    ignore: scene === 'clock' ? [{ x: ORIGIN[0] + x, y: ORIGIN[1] + y - 8, width: w, height: h + 16 }] : [],
    textPatterns:
      scene === 'ids' ? [String.raw`INV-\d+`, String.raw`\d\d [A-Z][a-z]{2} \d\d:\d\d:\d\d`] : undefined,
    turns: createTurns(...actions).map((turn) => (scene === 'thinking' ? { ...turn, thinkMs: 3000 } : turn)),
    saved: {
      'invoice.json':
        '{"customer": "Ada Lovelace", "units": "9", "note": "Net 30", "code": "A-17", "express": true, "total": 108}',
    },
  }
}

/** Every scene in every toolkit. A terminal has no tooltips. */
export const INVOICES = TOOLKITS.flatMap((toolkit) =>
  SCENES.filter((scene) => toolkit !== 'terminal' || scene !== 'tooltip').map((scene) =>
    createInvoiceFlow(toolkit, scene),
  ),
)

function getWidgetCentre(name: Widget, change?: Change): Point {
  const { x, y, w, h } = { ...layout[name], ...change?.set?.[name] }
  const window = { ...layout.window, ...change?.set?.window }
  return [
    ORIGIN[0] + window.x - layout.window.x + x + Math.round(w / 2),
    ORIGIN[1] + window.y - layout.window.y + y + Math.round(h / 2),
  ]
}
