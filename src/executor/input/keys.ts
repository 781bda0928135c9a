import { ToolError } from '../../core/errors.ts'
import { quoteText } from '../../core/text.ts'
import { toCharacter, isModifier, KEYSYM, toKeysym, getNamedKeysyms } from './keysyms.ts'

/** The usual keys, each with its spellings in normalized form. Other names are looked up in X's own table. */
const SPELLINGS: [keysym: number, names: string][] = [
  [KEYSYM.Shift_L, 'shift shiftleft leftshift'],
  [KEYSYM.Control_L, 'ctrl control ctl controlleft leftctrl'],
  [KEYSYM.Alt_L, 'alt option opt altleft leftalt'],
  [KEYSYM.Super_L, 'super cmd command meta win windows'],
  [0xfe03, 'altgr'],
  [KEYSYM.Return, 'return enter'],
  [KEYSYM.Tab, 'tab'],
  [KEYSYM.Escape, 'escape esc'],
  [KEYSYM.BackSpace, 'backspace'],
  [KEYSYM.Delete, 'delete del'],
  [0x20, 'space spacebar'],
  [0x2d, 'minus dash'],
  [0x2e, 'period dot'],
  [0x3d, 'equal equals'],
  [0x60, 'grave backtick backquote'],
  [0xff50, 'home'],
  [0xff51, 'left arrowleft leftarrow'],
  [0xff52, 'up arrowup uparrow'],
  [0xff53, 'right arrowright rightarrow'],
  [0xff54, 'down arrowdown downarrow'],
  [0xff55, 'pageup pgup'],
  [0xff56, 'pagedown pgdn pgdown'],
  [0xff57, 'end'],
  [0xff61, 'print printscreen prtsc'],
  [0xff63, 'insert ins'],
  [0xff67, 'menu contextmenu'],
  [0x1008_ff11, 'xf86audiolowervolume volumedown'],
  [0x1008_ff12, 'xf86audiomute volumemute'],
  [0x1008_ff13, 'xf86audioraisevolume volumeup'],
  [0x1008_ff14, 'xf86audioplay'],
  [0x1008_ff26, 'xf86back'],
  [0x1008_ff27, 'xf86forward'],
]

const COMMON_KEYSYMS = new Map(
  SPELLINGS.flatMap(([keysym, names]) => names.split(' ').map((name) => [name, keysym])),
)

/**
 * Reads keys such as `Return`, `ctrl+shift+T` or `ctrl+a Delete`.
 * Returns the chords, each as X keysyms in the order in which they are pressed.
 */
export function parseKeys(text: string): number[][] {
  if (isOneCharacter(text)) return [[resolveKeysym(text)]]
  // `ctrl + s` is one chord, while `1 + 2` is three.
  const joined = text.replaceAll(
    /(?<![^\s+])(ctrl|control|shift|alt|super|cmd|meta|win) +\+ +(?=\S)/gi,
    '$1+',
  )
  return joined.split(/\s+/).filter(Boolean).map(parseChord)
}

function parseChord(chord: string): number[] {
  // A plus where a name is due is the key itself, as in `ctrl++`.
  if (!/^(?:\+|[^+]+)(?:\+(?:\+|[^+]+))*$/.test(chord))
    throw new ToolError(`${quoteText(chord)} lacks a key beside a "+". Write the plus key as in "ctrl+plus".`)
  const keysyms = Array.from(chord.matchAll(/(\+|[^+]+)\+?/g), (match) => resolveKeysym(match[1]!))
  // People write ctrl+S for the S key, and name shift when they mean it.
  return [...new Set(keysyms.some(isModifier) ? keysyms.map(toLowerCaseKeysym) : keysyms)]
}

function resolveKeysym(name: string): number {
  const composed = isOneCharacter(name) ? name : name.normalize()
  if (isOneCharacter(composed)) return toKeysym(composed)
  const keysym =
    COMMON_KEYSYMS.get(normalizeName(name)) ?? getNamedKeysyms().get(name) ?? findByNormalizedName(name)
  if (keysym !== undefined) return keysym
  throw new ToolError(
    `There is no key named ${quoteText(name)}, so nothing was pressed. Use one character or a name such as ` +
      'Return, Tab, Escape, BackSpace, Delete, Up, Page_Down or F5, and join modifiers with "+", as in ' +
      '"ctrl+shift+t". To enter text, use the type action.',
  )
}

/** Where X has a name in two cases, as with `Eacute` and `eacute`, the small letter comes last. */
function findByNormalizedName(name: string): number | undefined {
  const normalized = normalizeName(name)
  return [...getNamedKeysyms()].findLast(([known]) => normalizeName(known) === normalized)?.[1]
}

function toLowerCaseKeysym(keysym: number): number {
  const lower = toCharacter(keysym)?.toLowerCase()
  return lower && isOneCharacter(lower) ? toKeysym(lower) : keysym
}

function normalizeName(name: string): string {
  return name.toLowerCase().replaceAll(/(?<=\w\w)[_-](?=\w)/g, '')
}

function isOneCharacter(text: string): boolean {
  return /^.$/su.test(text)
}
