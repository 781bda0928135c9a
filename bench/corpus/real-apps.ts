import { click, doubleClick, drag, key, rightClick, scroll, createTurns, type, type Flow } from './flow.ts'

const generateLines = (count: number, line: (number: number) => string) =>
  Array.from({ length: count }, (_, index) => `${line(index + 1)}\n`).join('')

const mousepad: Flow = {
  name: 'mousepad',
  command: ['mousepad'],
  turns: createTurns(
    type('Buy milk\nCall Zoë at 9\n'),
    doubleClick(368, 205),
    type('bread'),
    click(338, 181),
    click(380, 358),
    type('list.txt'),
    click(1140, 772),
  ),
  saved: { 'list.txt': 'Buy bread\nCall Zo' },
}

const KEYPAD = ['789/', '456*', '123-', '0. +']

/** Clicks on galculator's keys. */
function createKeypadClicks(expression: string) {
  return Array.from(expression, (label) => {
    const row = KEYPAD.findIndex((labels) => labels.includes(label))
    return label === '=' ? click(770, 536) : click(508 + 65 * KEYPAD[row]!.indexOf(label), 436 + 40 * row)
  })
}

export const galculator: Flow = {
  name: 'galculator',
  command: ['galculator'],
  turns: createTurns(createKeypadClicks('12*9='), click(578, 250), click(630, 300)),
  saved: {},
}

const longSum: Flow = {
  ...galculator,
  name: 'galculator long',
  turns: createTurns(...createKeypadClicks('12.5*48+907-36/4+581*2-73.9+640/8+19*57-302+8.6*45-71=')),
}

const calc: Flow = {
  name: 'calc',
  command: ['soffice', '--calc'],
  waitFor: 'Tip of the Day',
  screen: { width: 1920, height: 1080 },
  turns: createTurns(
    click(1195, 655),
    click(1848, 187),
    type('Item\tUnits\nBolts\t9\nNuts\t12\nSum\t=SUM(B2:B3)\n'),
    drag([80, 195], [165, 195]),
    key('ctrl+b'),
    scroll('down', 5, 900, 600),
    scroll('up', 5, 900, 600),
    click(22, 35),
    click(45, 289),
    [key('ctrl+a'), type('stock.fods')],
    key('Return'),
  ),
  saved: { 'stock.fods': 'table:formula="of:=SUM([.B2:.B3])" office:value-type="float" office:value="21"' },
}

const pcmanfm: Flow = {
  name: 'pcmanfm',
  command: ['pcmanfm'],
  files: { 'draft.txt': 'A draft\n', 'Public/old.txt': 'An old letter\n' },
  // The free space, in each of the two windows.
  ignore: [
    { x: 660, y: 626, width: 286, height: 22 },
    { x: 340, y: 773, width: 286, height: 22 },
  ],
  turns: createTurns(
    drag([621, 265], [526, 265]),
    doubleClick(526, 265),
    rightClick(526, 265),
    click(595, 423),
    [key('ctrl+a'), type('final.txt')],
    click(826, 471),
    key('ctrl+n'),
  ),
  saved: { 'Public/final.txt': 'A draft' },
}

const mtpaint: Flow = {
  name: 'mtpaint',
  command: ['mtpaint'],
  waitFor: 'Settings',
  turns: createTurns(
    drag([140, 10], [900, 60]),
    click(18, 101),
    drag([150, 160], [400, 300]),
    click(40, 240),
    drag([400, 160], [150, 300]),
    click(20, 37),
    click(60, 135),
    type('cross.png'),
    key('Return'),
  ),
  saved: { 'cross.png': 'PNG' },
}

const featherpad: Flow = {
  name: 'featherpad',
  command: ['featherpad', 'poem.txt'],
  files: { 'poem.txt': generateLines(80, (number) => `Line ${number} of the poem`) },
  turns: createTurns(
    scroll('down', 10, 640, 400),
    doubleClick(310, 400),
    type('Verse'),
    drag([296, 300], [420, 330]),
    click(347, 169),
    click(410, 401),
    key('ctrl+s'),
    click(400, 169),
    click(445, 193),
  ),
  saved: { 'poem.txt': 'LINE 34 OF THE POEM' },
}

/** Flows on Debian's own apps, unchanged. */
export const REAL_APPS = [mousepad, galculator, longSum, calc, pcmanfm, mtpaint, featherpad]
