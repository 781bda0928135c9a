import { expect, test } from 'vitest'
import { findSecretText } from '../../src/vision/masks/find-secret-text.ts'
import { UNREADABLE_CHARACTER } from '../../src/vision/ocr/index.ts'
import { createLine, createWord } from '../../src/vision/ocr/spans.ts'
import { matchText } from '../../src/vision/text/match-text.ts'
import { findPossibleMatches } from '../../src/vision/text/possible-matches.ts'
import { selectMatch } from '../../src/vision/text/select-match.ts'

/** Builds a line of 8 px characters. A word that starts with `~` is unconfirmed. */
function buildLine(text: string, x = 0, y = 0) {
  const words = text.split(' ').map((word, wordIndex) => {
    const isConfirmed = !word.startsWith('~')
    x += wordIndex > 0 ? 8 : 0
    return createWord(
      Array.from(word.replace('~', ''), (character, index) => {
        const rect = { x: (x += 8) - 8, y, width: 8, height: index % 2 ? 9 : 12 }
        return { text: character, rect, confidence: 1, isConfirmed }
      }),
    )
  })
  return createLine(words)
}

const buildScreen = (lines, unreadable = []) => ({ lines, unreadable, graphics: [] })
const findConfirmed = (screen, pattern) => matchText(screen, pattern).filter(({ isConfirmed }) => isConfirmed)

test.for([
  ['Total: 97.5', 'Total: 97.50'],
  ['8.00', '108.00'],
  ['8.00', 'Balance -8.00'],
  ['$8.00', 'Balance -$8.00'],
  ['008.00', '1,008.00'],
  ['97', '97.50'],
  ['50', '97.50'],
  ['5', 'Rate .5'],
  ['10:42', '10:42:07'],
  ['ORD-48', 'ORD-4821'],
  ['Save', 'Saved'],
  ['saved', 'Saved'],
  ['You can', "You can't"],
  ['97.5', '~97.5'],
  ['a.c', 'abc'],
  ['+', '+/-'],
])('%j does not match the line %j', ([pattern, text]) => {
  expect(findConfirmed(buildScreen([buildLine(text)]), pattern)).toEqual([])
})

test.for([
  ['Total:  97.50', 'Total: 97.50 EUR'],
  ['97.50', 'It costs $97.50.'],
  ['4821', 'ORD-4821'],
  ['-8.00', 'Balance -8.00'],
  ['Saved', '~Icon Saved!'],
  ['保存', '文件保存成功'],
  [/\d+\.5/, 'Total: 97.50'],
] as const)('%s matches the line %j', ([pattern, text]) => {
  expect(findConfirmed(buildScreen([buildLine(text)]), pattern)).toHaveLength(1)
})

test('text matches across a row and a wrapped paragraph, but not across distant lines', () => {
  const match = (x: number, y: number) =>
    findConfirmed(buildScreen([buildLine('Total:'), buildLine('97.50', x, y)]), 'Total: 97.50').length
  expect([match(100, 0), match(0, 16), match(400, 0), match(0, 80)]).toEqual([1, 1, 0, 0])
})

test('a match that touches an unreadable mark is not confirmed', () => {
  const screen = buildScreen([buildLine('97.5')], [{ x: 33, y: 0, width: 8, height: 12 }])
  expect(findConfirmed(screen, '97.5')).toEqual([])
})

test.for([
  ['Sync failed', 'Sync ~fai1ed', 1],
  ['Error', `Err ~${UNREADABLE_CHARACTER}`, 1],
  ['Error', '~Settings', 0],
  ['8.00', '108.00 ~xyz', 0],
  [/fail/, 'Sync ~done', 1],
] as const)('the absence of %s from %j has %i doubtful areas', ([pattern, text, count]) => {
  expect(findPossibleMatches(buildScreen([buildLine(text)]), pattern)).toHaveLength(count)
})

test('an unreadable area may hold a text only if it is wide enough', () => {
  const count = (width: number) =>
    findPossibleMatches(buildScreen([], [{ x: 0, y: 0, width, height: 12 }]), 'Service unavailable').length
  expect([count(20), count(130)]).toEqual([0, 1])
})

test('a locator prefers a whole line, and counts an unconfirmed match as a second one', async () => {
  const select = (texts: string[]) =>
    selectMatch({ pattern: 'Save' }, async () =>
      buildScreen(texts.map((text, row) => buildLine(text, 0, 50 * row))),
    )
  expect(await select(['Save as', 'Save'])).toMatchObject({ rect: { y: 50 } })
  expect(await select(['Save', '~Save'])).toMatchObject({ reason: 'ambiguous' })
  expect(await select(['~Save'])).toMatchObject({ reason: 'unconfirmed' })
})

test.for([
  ['walrus7Tango', ['Hi, walrus7Tango!'], [['Hi,', '!']]],
  ['walrus7Tango', ['Hi ~WA1RUS?TANG0 there'], [['Hi', 'there']]],
  ['walrus7Tango', ['Key walr… ok'], [['Key', '…ok']]],
  [
    'walrus7Tango',
    ['Key walrus', '7Tango ok'],
    [
      ['Key', ''],
      ['', 'ok'],
    ],
  ],
  ['dummy-0123456789-abcdef', ['3456789-abc'], [['', '']]],
  ['dummy-password', ['Password'], []],
  ['42', ['Room 42', '1420'], [['Room', '']]],
] as const)('the secret %j is found in %j', ([value, texts, contexts]) => {
  const lines = texts.map((text, row) => buildLine(text, 0, 16 * row))
  expect(findSecretText(lines, [value]).map(({ line }) => [line.before, line.after])).toEqual(contexts)
})
