import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { ToolError } from '../../src/core/errors.ts'
import { parseKeys } from '../../src/executor/input/keys.ts'
import { toCharacter, toKeysym } from '../../src/executor/input/keysyms.ts'

const [SHIFT, CTRL, ALT, SUPER] = [0xffe1, 0xffe3, 0xffe9, 0xffeb]
const NAMES = {
  Return: 0xff0d,
  Enter: 0xff0d,
  Tab: 0xff09,
  Escape: 0xff1b,
  Esc: 0xff1b,
  Up: 0xff52,
  Down: 0xff54,
  Left: 0xff51,
  Right: 0xff53,
  ArrowRight: 0xff53,
  Home: 0xff50,
  End: 0xff57,
  Page_Up: 0xff55,
  Page_Down: 0xff56,
  PageDown: 0xff56,
  Prior: 0xff55,
  Delete: 0xffff,
  del: 0xffff,
  BackSpace: 0xff08,
  shift: SHIFT,
  ctrl: CTRL,
  control: CTRL,
  Control_L: CTRL,
  Control_R: 0xffe4,
  alt: ALT,
  super: SUPER,
  cmd: SUPER,
  meta: SUPER,
  win: SUPER,
  windows: SUPER,
  space: 0x20,
  minus: 0x2d,
  plus: 0x2b,
  KP_Enter: 0xff8d,
  KP_5: 0xffb5,
  F5: 0xffc2,
  F12: 0xffc9,
  Caps_Lock: 0xffe5,
}
const PROPERTY_OPTIONS = { seed: 5, numRuns: 300 }
const character = fc.string({ unit: 'binary', minLength: 1, maxLength: 1 })
const name = fc.tuple(fc.constantFrom(...Object.entries(NAMES)), fc.nat()).map(([[text, keysym], bits]) => ({
  text: text.replaceAll(/./g, (letter, index) =>
    (bits >> index) & 1 ? letter.toUpperCase() : letter.toLowerCase(),
  ),
  keysym,
}))

test.for([
  ['ctrl+shift+Escape', [[CTRL, SHIFT, 0xff1b]]],
  ['ctrl+S', [[CTRL, 0x73]]],
  ['ctrl+Я', [[CTRL, 0x100044f]]],
  ['S', [[0x53]]],
  ['ctrl++', [[CTRL, 0x2b]]],
  ['ctrl+-', [[CTRL, 0x2d]]],
  ['ctrl + shift + t', [[CTRL, SHIFT, 0x74]]],
  ['1 + 2', [[0x31], [0x2b], [0x32]]],
  [' cmd+a  Backspace ', [[SUPER, 0x61], [0xff08]]],
  ['ctrl+control+a', [[CTRL, 0x61]]],
  [' ', [[0x20]]],
  ['\n', [[0xff0d]]],
  ['e\u0301', [[0xe9]]],
  ['eacute Eacute EACUTE', [[0xe9], [0xc9], [0xe9]]],
  ['Cyrillic_a EuroSign', [[toKeysym('а')], [toKeysym('€')]]],
  ['', []],
])('parseKeys parses %j', ([text, chords]) => {
  expect(parseKeys(text)).toEqual(chords)
})

test.for(['Retrun', 'ctrl+', 'ctrl+nope', 'ctrl++a', 'hello world', 'constructor', '__proto__'])(
  'parseKeys rejects %j',
  (text) => {
    expect(() => parseKeys(text)).toThrow(ToolError)
  },
)

test('the error of parseKeys names the unknown key and the type action', () => {
  expect(() => parseKeys('ctrl+Retrun')).toThrow(/no key named "Retrun".*Page_Down.*type action/)
})

test('parseKeys parses any chords of known names, in any letter case', async () => {
  const chord = fc.uniqueArray(name, { minLength: 1, maxLength: 4, selector: (key) => key.keysym })
  await fc.assert(
    fc.property(fc.array(chord, { minLength: 1, maxLength: 3 }), (chords) => {
      const text = chords.map((keys) => keys.map((key) => key.text).join('+')).join(' ')
      expect(parseKeys(text)).toEqual(chords.map((keys) => keys.map((key) => key.keysym)))
    }),
    PROPERTY_OPTIONS,
  )
})

test('any printable character is its own key', async () => {
  await fc.assert(
    fc.property(
      character.filter((text) => !/\p{Cc}/u.test(text)),
      (text) => {
        expect(parseKeys(text)).toEqual([[toKeysym(text)]])
        expect(toCharacter(toKeysym(text))).toBe(text)
      },
    ),
    PROPERTY_OPTIONS,
  )
})

test('parseKeys returns keysyms or throws a ToolError for any text', async () => {
  const fragment = fc.oneof(character, fc.constantFrom('+', ' ', 'ctrl', 'a', 'İ'))
  await fc.assert(
    fc.property(fc.string({ unit: fragment }), (text) => {
      let chords
      try {
        chords = parseKeys(text)
      } catch (error) {
        return error instanceof ToolError
      }
      return chords.every((chord) => chord.length > 0 && chord.every((keysym) => keysym > 0))
    }),
    PROPERTY_OPTIONS,
  )
})
