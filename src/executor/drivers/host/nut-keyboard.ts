import { ToolError } from '../../../core/errors.ts'
import { sleep } from '../../../core/time.ts'
import { parseKeys } from '../../input/keys.ts'
import { toCharacter, isModifier, KEYSYM } from '../../input/keysyms.ts'
import type { NutProcess } from './nut-process.ts'

const formatPairs = (names: Iterable<string | number>, pair: (name: string) => string) =>
  Array.from(names, (name) => pair(String(name))).join(' ')

/** Our name of each key, then nut-js's. Those that make nut-js exit, such as F13, or do nothing are left out. */
const KEY_NAME_PAIRS = [
  'Return:Return KP_Enter:Enter Tab:Tab Escape:Escape BackSpace:Backspace Delete:Delete Insert:Insert space:Space',
  'Home:Home End:End Page_Up:PageUp Page_Down:PageDown Up:Up Down:Down Left:Left Right:Right Menu:Menu Print:Print',
  'Shift_L:LeftShift Control_L:LeftControl Alt_L:LeftAlt Super_L:LeftSuper Caps_Lock:CapsLock Num_Lock:NumLock',
  'Shift_R:RightShift Control_R:RightControl Alt_R:RightAlt Super_R:RightSuper Meta_L:LeftSuper altgr:RightAlt',
  'KP_Add:Add KP_Subtract:Subtract KP_Multiply:Multiply KP_Divide:Divide KP_Decimal:Decimal',
  "`:Grave -:Minus =:Equal [:LeftBracket ]:RightBracket \\:Backslash ;:Semicolon ':Quote ,:Comma .:Period /:Slash",
  formatPairs('abcdefghijklmnopqrstuvwxyz', (letter) => `${letter}:${letter.toUpperCase()}`),
  formatPairs('0123456789', (digit) => `${digit}:Num${digit} KP_${digit}:NumPad${digit}`),
  formatPairs([1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12], (number) => `F${number}:F${number}`),
].flatMap((line) => line.split(' ').map((pair) => pair.split(':')))

/** nut-js names the keys of a US keyboard, where shift turns the second of these into the first. */
const [SHIFTED, UNSHIFTED] = ['~!@#$%^&*()_+{}|:"<>?', "`1234567890-=[]\\;',./"]

/** How long an app gets to read the clipboard before it is put back. */
const PASTE_MS = 300

const KEYS_ABSENT_ON_MACOS = new Set<string | undefined>(['Insert', 'Menu', 'Print', 'NumLock'])

function toUnshiftedCharacter(keysym: number): string | undefined {
  const character = toCharacter(keysym)
  return character && (UNSHIFTED[SHIFTED.indexOf(character)] ?? character.toLowerCase())
}

/** Whether `keysym` is sent as text, which unlike a US key gives the same character on any layout. */
function isTyped(keysym: number, hasModifier: boolean): boolean {
  return !hasModifier && /[^a-z\d ]/.test(toCharacter(keysym) ?? '')
}

/** The keyboard of macOS and Windows. */
export class NutKeyboard {
  readonly #nut: NutProcess
  readonly #platform: string
  readonly #names: Map<number | undefined, string>
  readonly #modifiers = new Set<number>()

  constructor(nut: NutProcess, platform: string) {
    this.#nut = nut
    this.#platform = platform
    this.#names = new Map(
      KEY_NAME_PAIRS.filter(([, nutName]) => platform !== 'darwin' || !KEYS_ABSENT_ON_MACOS.has(nutName)).map(
        ([keysymName = '', nutName = '']) => [parseKeys(keysymName)[0]?.[0], nutName],
      ),
    )
  }

  /** Throws a `ToolError` if a chord in `keys` has a key that this platform lacks. */
  assertPressable(keys: string): void {
    for (const chord of parseKeys(keys))
      for (const [index, keysym] of chord.entries())
        if (!isTyped(keysym, chord.slice(0, index).some(isModifier))) this.#getKeyName(keysym)
  }

  #getKeyName(keysym: number): string {
    const name = this.#names.get(toUnshiftedCharacter(keysym)?.codePointAt(0) ?? keysym)
    if (!name) throw new ToolError("That key can't be pressed on this desktop. Use the mouse or another key.")
    return name
  }

  async key(keysym: number, down: boolean): Promise<void> {
    const character = toCharacter(keysym)
    if (character && isTyped(keysym, this.#modifiers.size > 0)) return down ? this.type(character) : undefined
    const name = this.#getKeyName(keysym)
    const shift = toUnshiftedCharacter(keysym) !== character && !this.#modifiers.has(KEYSYM.Shift_L)
    if (shift && down) await this.#nut.call('key', 'LeftShift', true)
    await this.#nut.call('key', name, down)
    if (shift && !down) await this.#nut.call('key', 'LeftShift', false)
    if (isModifier(keysym)) this.#modifiers[down ? 'add' : 'delete'](keysym)
  }

  /** nut-js sends characters only on macOS. Elsewhere it mistypes symbols without an error, so they are pasted. */
  async type(text: string): Promise<void> {
    if (this.#platform === 'darwin' || /^[a-z\d ]*$/i.test(text)) return this.#nut.call('type', text)
    const previousText = await this.#nut.call('swapClipboard', text)
    try {
      for (const key of ['LeftControl', 'V']) await this.#nut.call('key', key, true)
      for (const key of ['V', 'LeftControl']) await this.#nut.call('key', key, false)
      await sleep(PASTE_MS)
    } finally {
      await this.#nut.call('swapClipboard', previousText)
    }
  }
}
