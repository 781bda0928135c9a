import { join } from 'node:path'
import sharp from 'sharp'
import { describe, expect, test } from 'vitest'
import { createBlankFrame, fillRect, applyPatch, type Frame } from '../../src/core/frame.ts'
import { contains, type Point } from '../../src/core/geometry.ts'
import { decodeImage } from '../../src/core/image.ts'
import { isSameControl } from '../../src/vision/relocation/control.ts'
import { relocateByText } from '../../src/vision/relocation/relocate-by-text.ts'
import { relocateTarget } from '../../src/vision/relocation/relocate-target.ts'
import { REPOSITORY } from '../support/project.ts'

type Widget = [kind: 'label' | 'button' | 'field' | 'sidebar' | 'canvas', x: number, y: number, text?: string]
interface Theme {
  background: string
  foreground: string
  button: string
  field: string
  font?: string
}

const LIGHT = { background: '#f3f4f6', foreground: '#111827', button: '#bfdbfe', field: '#ffffff' }
const WARM = { background: '#fff4d6', foreground: '#7c2d12', button: '#bbf7d0', field: '#f0f9ff' }
const DARK = { background: '#1f2937', foreground: '#f9fafb', button: '#1d4ed8', field: '#030712' }
const fontfile = join(REPOSITORY, 'assets/fonts/DejaVuSans.ttf')
const parseColour = (hex: string) => Number.parseInt(hex.slice(1), 16)

const SIZES = {
  button: { width: 100, height: 30 },
  field: { width: 180, height: 30 },
  sidebar: { width: 110, height: 480 },
  canvas: { width: 160, height: 200 },
}

async function renderWidgets(widgets: Widget[], theme: Theme = LIGHT): Promise<Frame> {
  let frame = fillRect(
    createBlankFrame({ width: 640, height: 480 }),
    { x: 0, y: 0, width: 640, height: 480 },
    parseColour(theme.background),
  )
  for (const [kind, x, y, caption] of widgets) {
    const background = theme[kind === 'label' ? 'background' : kind === 'button' ? kind : 'field']
    if (kind !== 'label') frame = fillRect(frame, { x, y, ...SIZES[kind] }, parseColour(background))
    if (!caption) continue
    const text = {
      text: `<span foreground="${theme.foreground}">${caption}</span>`,
      font: theme.font ?? 'DejaVu Sans 14',
      fontfile,
      rgba: true,
    }
    const png = await sharp(await sharp({ text }).png().toBuffer())
      .flatten({ background })
      .png()
      .toBuffer()
    const pixels = await decodeImage(png)
    frame = applyPatch(frame, { ...pixels, x: x + (kind === 'label' ? 0 : 16), y: y + 9 }, pixels.data)
  }
  return frame
}

const createField = (name: string, y: number, value?: string): Widget[] => [
  ['label', 20, y, name],
  ['field', 120, y, value],
]
const createStackedField = (name: string, y: number): Widget[] => [
  ['label', 120, y - 26, name],
  ['field', 120, y],
]
const createButton = (name: string, x: number, y = 300): Widget[] => [['button', x, y, name]]
const createRows = (...names: string[]) =>
  names.flatMap((name, index): Widget[] => [
    ['label', 20, 40 + 40 * index, name],
    ['label', 200, 40 + 40 * index, 'Active'],
    ['button', 300, 40 + 40 * index, 'Edit'],
  ])
const createCards = (...names: string[]) =>
  names.flatMap((name, index): Widget[] => [
    ['label', 20 + 200 * index, 40, name],
    ['button', 20 + 200 * index, 160, 'Buy'],
  ])
const translateWidgets = (widgets: Widget[], dx: number, dy: number) =>
  widgets.map(([kind, x, y, text]): Widget => [kind, x + dx, y + dy, text])

const FORM = [
  ...createField('Name', 40),
  ...createField('City', 90),
  ...createButton('Save', 20),
  ...createButton('Delete', 140),
]
const FIELDS = FORM.slice(0, 4)
const UNLABELLED_FIELDS: Widget[] = [
  ['field', 300, 200],
  ['field', 300, 240],
]

const createSidebar = (...items: string[]): Widget[] => [
  ['sidebar', 0, 0],
  ...items.map((item, index): Widget => ['label', 10, 40 + 40 * index, item]),
]
const SEARCH_BAR: Widget[] = [
  ['field', 150, 80],
  ['button', 350, 80, 'Find'],
]
const createBoard = (firstTitle: string, secondTitle: string, status: string): Widget[] => [
  ['label', 200, 100, firstTitle],
  ['canvas', 200, 130],
  ['label', 400, 100, secondTitle],
  ['canvas', 400, 130],
  ['label', 420, 350, status],
]

type Case = [
  name: string,
  before: Widget[],
  after: Widget[],
  from: [number, number],
  to: [number, number] | undefined,
  theme?: Theme,
]

const CASES: Case[] = [
  ['something changed far away', FORM, [...FORM, ['label', 400, 400, 'News']], [200, 55], [200, 55]],
  ['other colours, a field', FORM, FORM, [200, 105], [200, 105], WARM],
  ['a dark theme, a button', FORM, FORM, [70, 315], [70, 315], DARK],
  ['everything moved', FORM, translateWidgets(FORM, 83, 41), [200, 105], [283, 146], WARM],
  ['a moved button', FORM, [...FIELDS, ...createButton('Save', 400, 380)], [70, 315], [450, 395]],
  [
    'swapped buttons',
    FORM,
    [...FIELDS, ...createButton('Delete', 20), ...createButton('Save', 140)],
    [70, 315],
    [190, 315],
  ],
  [
    'swapped blank fields',
    FORM,
    [...createField('City', 40), ...createField('Name', 90)],
    [200, 55],
    [200, 105],
  ],
  [
    'swapped fields, labelled above',
    [...createStackedField('Name', 60), ...createStackedField('City', 130)],
    [...createStackedField('City', 60), ...createStackedField('Name', 130)],
    [200, 75],
    [200, 145],
  ],
  [
    'rows in another order',
    createRows('Ada', 'Grace', 'Edsger'),
    createRows('Grace', 'Edsger', 'Ada'),
    [350, 55],
    [350, 135],
  ],
  [
    'cards in another order',
    createCards('Basic', 'Gold'),
    createCards('Gold', 'Basic'),
    [70, 175],
    [270, 175],
  ],
  [
    'a blank area that moved with its neighbours',
    [...FIELDS, ...UNLABELLED_FIELDS],
    translateWidgets([...FIELDS, ...UNLABELLED_FIELDS], 30, 30),
    [350, 215],
    [380, 245],
  ],
  [
    'a blank field beside a sidebar that gained an item',
    [...createSidebar('Home', 'Board'), ...SEARCH_BAR],
    [...createSidebar('Home', 'People', 'Board'), ...SEARCH_BAR, ['field', 150, 120]],
    [200, 95],
    [200, 95],
  ],
  [
    'a button beside a sidebar that gained an item',
    [...createSidebar('Home', 'Board'), ...createButton('Find', 150, 80)],
    [...createSidebar('Home', 'People', 'Board'), ...createButton('Find', 150, 80)],
    [200, 95],
    [200, 95],
  ],
  [
    'a button in a dialog, beside a changed text behind it',
    [['label', 20, 200, 'Sum: 429'], ['canvas', 200, 130], ...createButton('Create', 230, 200)],
    [['label', 20, 200, 'Sum: 432'], ['canvas', 200, 130], ...createButton('Create', 230, 200)],
    [280, 215],
    [280, 215],
  ],
  [
    'a drop area above a reworded status',
    createBoard('Open', 'Done', 'Ready'),
    createBoard('Open', 'Done', 'Waiting'),
    [480, 300],
    [480, 300],
  ],
  [
    'a drop area whose heading was swapped',
    createBoard('Open', 'Done', 'Ready'),
    createBoard('Done', 'Open', 'Ready'),
    [480, 300],
    undefined,
  ],
  [
    'a drop area whose heading was reworded',
    createBoard('Open', 'Done', 'Ready'),
    createBoard('Open', 'Trash', 'Ready'),
    [480, 300],
    undefined,
  ],
  ['a removed button', FORM, [...FIELDS, ...createButton('Delete', 20)], [70, 315], undefined],
  [
    'a button twice',
    FORM,
    [...FIELDS, ...createButton('Save', 260), ...createButton('Save', 400)],
    [70, 315],
    undefined,
  ],
  ['a longer label', FORM, [...FIELDS, ...createButton('Save as', 20)], [70, 315], undefined],
  [
    'a label with no field',
    FORM,
    [['label', 20, 40, 'Name'], ...createField('City', 90)],
    [200, 55],
    undefined,
  ],
  [
    'a button in place of a field',
    FORM,
    [['label', 20, 40, 'Name'], ...createButton('Clear', 120, 40)],
    [200, 55],
    undefined,
  ],
  [
    'a removed row',
    createRows('Ada', 'Grace', 'Edsger'),
    createRows('Grace', 'Edsger'),
    [350, 55],
    undefined,
  ],
  [
    'a single row with another label',
    [...createField('Ada', 40, 'Edit')],
    [...createField('Grace', 40, 'Edit')],
    [200, 55],
    undefined,
  ],
  [
    'swapped values',
    [...createField('From', 40, 'Oslo'), ...createField('Until', 90, 'Rome')],
    [...createField('From', 40, 'Rome'), ...createField('Until', 90, 'Oslo')],
    [200, 55],
    undefined,
  ],
  [
    'indistinguishable buttons',
    [...createButton('Go', 20), ...createButton('Go', 140)],
    [...createButton('Go', 60), ...createButton('Go', 180)],
    [70, 315],
    undefined,
  ],
]

describe('relocateTarget', () => {
  test.for(CASES)('%s', async ([, before, after, [x, y], to, theme]) => {
    const found = relocateTarget({ x, y }, await renderWidgets(before), await renderWidgets(after, theme))
    if (!to) return expect(found).toBeUndefined()
    expect(found && Math.hypot(found.x - to[0], found.y - to[1])).toBeLessThan(2)
  })

  test('never matches a label to one that differs in one character', async () => {
    const labels = Array.from({ length: 10 }, (_, digit) => `No 1${digit}4`).concat(
      'Bend',
      'Band',
      'Bond',
      'Send',
    )
    const screens = await Promise.all(labels.map((label) => renderWidgets(createButton(label, 20))))
    const falseMatches = screens.flatMap((frame, a) =>
      screens.flatMap((other, b) =>
        a !== b && relocateTarget({ x: 70, y: 315 }, frame, other) ? [`${labels[a]}, ${labels[b]}`] : [],
      ),
    )
    expect(falseMatches).toEqual([])
  })
})

describe('relocateByText', () => {
  const RESTYLED_CASES = CASES.filter(([name]) => !/blank (area|field beside)|drop area|cards/.test(name))

  test.for(RESTYLED_CASES)(
    '%s, in a larger font',
    { timeout: 60_000 },
    async ([, before, after, [x, y], to, theme = LIGHT]) => {
      const live = await renderWidgets(after, { ...theme, font: 'DejaVu Sans 17' })
      const found = await relocateByText({ x, y }, await renderWidgets(before), live)
      if (!to) return expect(found).toBeUndefined()
      const findWidgetAt = (point: Point) =>
        after.find(
          ([kind, left, top]) =>
            (kind === 'button' || kind === 'field') && contains({ x: left, y: top, ...SIZES[kind] }, point),
        )
      expect(found && findWidgetAt(found)).toBe(findWidgetAt({ x: to[0], y: to[1] }))
    },
  )
})

test.for([
  ['two ends of a button', [24, 304], [115, 326], true],
  ['two ends of a field', [125, 45], [295, 65], true],
  ['neighbouring buttons', [118, 315], [142, 315], false],
  ['a button and the gap beside it', [118, 315], [122, 315], false],
  ['two blank fields', [200, 55], [200, 105], false],
  ['two labels', [30, 55], [30, 105], false],
] as const)('isSameControl classifies %s', async ([, a, b, expected]) => {
  expect(isSameControl(await renderWidgets(FORM), { x: a[0], y: a[1] }, { x: b[0], y: b[1] })).toBe(expected)
})
