import { existsSync, mkdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { replaceFile } from '../../src/cassette/store.ts'
import type { Frame } from '../../src/core/frame.ts'
import { computeHash } from '../../src/core/hash.ts'
import { decodeFrame, toPng } from '../../src/core/image.ts'
import { openPrivateDesktop } from '../../src/executor/backends/private.ts'
import { ChangeCollector } from '../../src/review/change-collector.ts'
import { ScreenDiffer } from '../../src/review/screens/screen-differ.ts'
import { TOOLKITS, type Change, type Toolkit, type Widget } from '../corpus/invoice.ts'
import { REDESIGNS } from '../corpus/redesigns.ts'
import { computeMedian, type Bench, type Row } from '../harness/bench.ts'

type Styles = NonNullable<Change['set']>

const APP_DIRECTORY = join(import.meta.dirname, '../corpus/apps')
const CACHE_DIRECTORY = join(import.meta.dirname, '../.cache/review')
const STYLES_FILE = 'styles.json'
const SETTLE_MS = 1500
const CHANGE_TIMEOUT_MS = 20_000

/** The form after it has been filled in and saved. */
const SAVED_FORM = {
  total: { text: 'Total 108.00' },
  number: { text: 'No. 1042' },
  banner: { text: 'Saved invoice 1042', hidden: false },
  shipping: { text: 'Ships in 2 days' },
} satisfies Styles

const WRONG_VALUES: { widget: Widget; expected: string; actual: string }[] = [
  { widget: 'total', expected: '108.00', actual: '103.00' },
  { widget: 'total', expected: '108.00', actual: '108,00' },
  { widget: 'number', expected: '1042', actual: '1043' },
  { widget: 'shipping', expected: '2', actual: '9' },
]

function mergeStyles(base: Styles, overrides: Styles): Styles {
  const widgets = Object.keys({ ...base, ...overrides }) as Widget[]
  return Object.fromEntries(widgets.map((widget) => [widget, { ...base[widget], ...overrides[widget] }]))
}

const getCachePath = (toolkit: Toolkit, styles: Styles) =>
  join(CACHE_DIRECTORY, `${toolkit}-${computeHash(JSON.stringify(styles))}.png`)

const loadFrame = (toolkit: Toolkit, styles: Styles) =>
  decodeFrame(readFileSync(getCachePath(toolkit, styles)))

/** Stores a frame for each of `states` that is not cached yet, with one launch of the form. */
async function captureStates(toolkit: Toolkit, states: Styles[]): Promise<void> {
  const missingStates = states.filter((styles) => !existsSync(getCachePath(toolkit, styles)))
  if (missingStates.length === 0) return
  mkdirSync(CACHE_DIRECTORY, { recursive: true })
  const machine = await openPrivateDesktop({
    root: APP_DIRECTORY,
    key: computeHash(toolkit),
    screen: { width: 1280, height: 800 },
    signal: AbortSignal.timeout(600_000),
  })
  async function waitUntilStable(frame: Frame): Promise<Frame> {
    const next = await machine.driver.waitForChange(frame, SETTLE_MS)
    return next === frame ? frame : waitUntilStable(next)
  }
  try {
    const stylesPath = join(machine.home, STYLES_FILE)
    replaceFile(stylesPath, '{}')
    await machine.launch('/usr/bin/python3', ['-B', join(APP_DIRECTORY, 'invoice.py'), toolkit], {
      env: { INVOICE_STYLES: `~/${STYLES_FILE}` },
      waitFor: 'Invoice',
    })
    let frame = await waitUntilStable(await machine.driver.capture())
    for (const styles of missingStates) {
      replaceFile(stylesPath, JSON.stringify(styles))
      frame = await waitUntilStable(await machine.driver.waitForChange(frame, CHANGE_TIMEOUT_MS))
      replaceFile(getCachePath(toolkit, styles), await toPng(frame))
    }
  } finally {
    await machine.close()
  }
}

/** Seeds each wrong value into each redesign. A case passes if the first entry is that value's line and nothing else. */
export async function measureReview({ select }: Bench): Promise<Row[]> {
  const allCases = REDESIGNS.flatMap(({ toolkit, label, change }) =>
    WRONG_VALUES.map(({ widget, expected, actual }) => {
      const redesign = mergeStyles(SAVED_FORM, change.set)
      const oldText = redesign[widget]!.text!
      const newText = oldText.replace(expected, actual)
      const styles = mergeStyles(redesign, { [widget]: { text: newText } })
      return { name: `${toolkit}: ${label}, ${newText}`, toolkit, oldText, newText, styles }
    }),
  )
  const cases = select(allCases, ({ name }) => name)
  for (const toolkit of TOOLKITS) {
    const states = cases.filter((item) => item.toolkit === toolkit).map(({ styles }) => styles)
    if (states.length > 0) await captureStates(toolkit, [SAVED_FORM, ...states])
  }
  let passCount = 0
  const entryCounts: number[] = []
  for (const { name, toolkit, oldText, newText, styles } of cases) {
    const [oldFrame, newFrame] = [await loadFrame(toolkit, SAVED_FORM), await loadFrame(toolkit, styles)]
    const collector = new ChangeCollector()
    const changeSet = { changes: await new ScreenDiffer().diffScreens(oldFrame, newFrame), newFrame }
    await collector.addChanges({ name, cassette: name }, changeSet)
    const { changes } = collector.listChanges()
    entryCounts.push(changes.length)
    if (changes[0]?.oldText === oldText && changes[0].newText === newText) passCount++
    else console.error(`  ${name}: ${changes.map(({ description }) => description).join('; ')}`)
  }
  return [
    {
      measure: 'Wrong values in a redesign that `review` lists first, as their own entry',
      target: '95%',
      result: `${passCount} of ${cases.length}`,
      met: passCount >= 0.95 * cases.length,
    },
    {
      measure: 'Entries for such a screen, median and maximum',
      result: `${computeMedian(entryCounts)} and ${Math.max(...entryCounts)}`,
    },
  ]
}
