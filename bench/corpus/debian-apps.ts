import { click, createTurns, key, scroll, type, type Flow } from './flow.ts'
import { REAL_APPS } from './real-apps.ts'

/** A flow on an app from Debian, with default settings and no ignored area. */
export interface DebianApp {
  toolkit: string
  flow: Flow
  /** The fields of `flow` that a seeded regression replaces. Replay must fail with them. */
  regression: Partial<Flow>
}

type FlowDefinition = Omit<Flow, 'saved'> & Partial<Flow>

/** Defines an app whose regression replaces `original` with `changed` in its fixture files and its arguments. */
function defineApp(
  toolkit: string,
  definition: FlowDefinition,
  [original, changed]: [string, string],
): DebianApp {
  const flow = { saved: {}, ...definition }
  const applyChange = (text: string) => text.replace(original, changed)
  const [program, ...args] = flow.command
  const files = Object.entries(flow.files ?? {}).map(([name, text]) => [name, applyChange(text)])
  return {
    toolkit,
    flow,
    regression: { command: [program, ...args.map(applyChange)], files: Object.fromEntries(files) },
  }
}

/** Reuses a flow of `REAL_APPS` without its ignored areas. Its regression adds `files` to the home directory. */
function reuseFlow(toolkit: string, name: string, files: Record<string, string>): DebianApp {
  const flow = { ...REAL_APPS.find((candidate) => candidate.name === name)!, ignore: [] }
  return { toolkit, flow, regression: { files: { ...flow.files, ...files } } }
}

const ORDER_PAGE = `<!doctype html><title>Order</title>
<form onsubmit="total.value = 'Total: ' + units.value * 19.5; return false">
<input id="units" style="position: fixed; inset: 0; width: 100%; height: 80%; box-sizing: border-box">
<output id="total" style="position: fixed; bottom: 20px"></output></form>`

function defineBrowser(toolkit: string, program: string): DebianApp {
  const flow: FlowDefinition = {
    name: program,
    command: [program, 'file:///home/user/order.html'],
    waitFor: 'Order',
    network: false,
    files: { 'order.html': ORDER_PAGE },
    turns: createTurns(click(500, 400), type('5\n'), [key('ctrl+a'), type('12\n')]),
  }
  return defineApp(toolkit, flow, ['19.5', '19.6'])
}

const TRANSLATIONS = `<?xml version="1.0" encoding="utf-8"?>
<TS version="2.1" language="de" sourcelanguage="en"><context><name>Cart</name>
<message><source>Pay 5 euros</source><translation type="unfinished"></translation></message>
<message><source>Cancel</source><translation type="unfinished"></translation></message>
</context></TS>`

const CHESS_GAME = `[Event "Club"]\n[White "Ada"]\n[Black "Bob"]\n[Result "*"]\n\n1. e4 e5 2. Nf3 Nc6 *\n`

export const DEBIAN_APPS: DebianApp[] = [
  defineApp(
    'GTK 2',
    {
      name: 'gimp',
      command: ['gimp', 'swatch.pgm'],
      waitFor: 'swatch',
      files: { 'swatch.pgm': `P2 64 64 255\n${'40 '.repeat(64 * 64)}` },
      turns: createTurns(key('ctrl+a'), key('ctrl+period'), key('ctrl+z')),
    },
    ['40 40', '40 90'],
  ),
  reuseFlow('GTK 2', 'pcmanfm', { 'Public/extra.txt': 'An extra letter\n' }),
  reuseFlow('GTK 3', 'mtpaint', { 'extra.png': '' }),
  reuseFlow('GTK 3', 'mousepad', { 'extra.txt': '' }),
  reuseFlow('GTK 3', 'galculator', { '.config/galculator/galculator.conf': '[general]\nmode=1\n' }),
  reuseFlow('GTK 3', 'calc', { 'extra.ods': '' }),
  defineApp(
    'GTK 3',
    {
      name: 'gnumeric',
      command: ['gnumeric', 'stock.csv'],
      waitFor: 'stock',
      files: { 'stock.csv': 'Item,Units\nBolts,9\nNuts,12\n' },
      turns: createTurns(key('Down Down Down'), type('Sum\t=SUM(B2:B3)\n'), key('alt+e'), key('Escape')),
    },
    ['12', '13'],
  ),
  defineApp(
    'GTK 3',
    {
      name: 'meld',
      command: ['meld', 'old.txt', 'new.txt'],
      waitFor: 'old.txt',
      files: { 'old.txt': 'Bolts 9\nNuts 12\nPins 4\n', 'new.txt': 'Bolts 9\nNuts 15\nPins 4\n' },
      turns: createTurns(key('alt+Down'), key('alt+Right'), type('Checked: ')),
    },
    ['15', '16'],
  ),
  defineApp(
    'GTK 3',
    {
      name: 'gucharmap',
      command: ['gucharmap', '--font', 'DejaVu Sans 20'],
      turns: createTurns(click(700, 400), scroll('down', 3, 700, 400), key('Return')),
    },
    ['Sans 20', 'Serif 20'],
  ),
  defineApp(
    'GTK 4',
    {
      name: 'gnome-chess',
      command: ['/usr/games/gnome-chess', 'game.pgn'],
      files: { 'game.pgn': CHESS_GAME },
      turns: createTurns(click(354, 646), click(847, 152)),
    },
    ['Nc6', 'Nf6'],
  ),
  defineApp(
    'GTK 4',
    {
      name: 'gtk4-demo',
      command: ['gtk4-demo', '--run=password_entry'],
      turns: createTurns(type('secret\t'), type('secret'), key('shift+F10')),
    },
    ['password_entry', 'entry_undo'],
  ),
  reuseFlow('Qt 5', 'featherpad', { 'poem.txt': 'Another poem\n' }),
  defineApp(
    'Qt 5',
    {
      name: 'speedcrunch',
      command: ['speedcrunch'],
      files: {
        '.config/SpeedCrunch/SpeedCrunch.ini':
          '[General]\nConfigVersion=1200\n[SpeedCrunch]\nFormat\\Precision=4\n',
      },
      turns: createTurns(type('22/7\n'), type('ans*2\n'), key('alt+e')),
    },
    ['Precision=4', 'Precision=3'],
  ),
  defineApp(
    'Qt 6',
    {
      name: 'linguist',
      command: ['/usr/lib/qt6/bin/linguist', 'cart.ts'],
      waitFor: 'cart',
      files: { 'cart.ts': TRANSLATIONS },
      turns: createTurns(key('ctrl+j'), type('5 Euro zahlen'), key('ctrl+Return'), key('ctrl+s')),
      saved: { 'cart.ts': '5 Euro zahlen' },
    },
    ['Pay 5', 'Pay 6'],
  ),
  defineApp(
    'Tk',
    {
      name: 'tkcon',
      command: ['tkcon'],
      files: { 'prices.tcl': 'set price 19.5\n' },
      turns: createTurns(type('source prices.tcl\n'), type('expr {$price * 5}\n')),
    },
    ['19.5', '19.6'],
  ),
  defineApp(
    'Tk',
    {
      name: 'idle',
      command: ['/usr/bin/idle', 'total.py'],
      files: { 'total.py': 'print(19.5 * 5)\n' },
      turns: createTurns(type('# Total\n'), key('ctrl+s'), key('alt+o')),
      saved: { 'total.py': '# Total' },
    },
    ['19.5', '19.6'],
  ),
  defineApp(
    'Swing',
    {
      name: 'jedit',
      command: ['jedit', '-nosplash', 'notes.txt'],
      waitFor: 'notes.txt',
      network: false,
      files: { 'notes.txt': 'Bolts 9\nNuts 12\n' },
      turns: createTurns(type('Stock\n'), key('ctrl+s')),
    },
    ['12', '13'],
  ),
  defineBrowser('WebKitGTK', 'surf'),
  defineBrowser('Chromium', 'chromium'),
  defineBrowser('Firefox', 'firefox-esr'),
]
