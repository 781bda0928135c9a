import { createRequire } from 'node:module'

/** The X keysyms that print nothing and that our own code presses. */
export const KEYSYM = {
  BackSpace: 0xff08,
  Tab: 0xff09,
  Return: 0xff0d,
  Escape: 0xff1b,
  Delete: 0xffff,
  Shift_L: 0xffe1,
  Control_L: 0xffe3,
  Alt_L: 0xffe9,
  Super_L: 0xffeb,
} as const

/** X gives every character beyond Latin-1 this keysym plus its code point. */
const UNICODE_KEYSYM_OFFSET = 0x0100_0000

/** The control characters that can be typed, with the keysym of the key that each stands for. */
export const CONTROL_KEYSYMS = new Map<string, number>([
  ['\b', KEYSYM.BackSpace],
  ['\t', KEYSYM.Tab],
  ['\n', KEYSYM.Return],
  ['\r', KEYSYM.Return],
  ['\u001B', KEYSYM.Escape],
  ['\u007F', KEYSYM.Delete],
])

/** The keysym that types one character. A newline, a tab and their like give the key that they stand for. */
export function toKeysym(character: string): number {
  const codePoint = character.codePointAt(0) ?? 0
  return (
    CONTROL_KEYSYMS.get(character) ??
    (codePoint >= 0x20 && codePoint <= 0xff ? codePoint : UNICODE_KEYSYM_OFFSET + codePoint)
  )
}

/** The character of a keysym that `toKeysym` made, unless it is a key such as Return. */
export function toCharacter(keysym: number): string | undefined {
  if (keysym <= 0xff) return String.fromCodePoint(keysym)
  return keysym >= UNICODE_KEYSYM_OFFSET && keysym <= UNICODE_KEYSYM_OFFSET + 0x10_ffff
    ? String.fromCodePoint(keysym - UNICODE_KEYSYM_OFFSET)
    : undefined
}

/** Shift, Control, Meta, Alt, Super, Hyper or AltGr. The locks are ordinary keys. */
export function isModifier(keysym: number): boolean {
  return (keysym >= 0xffe1 && keysym <= 0xffe4) || (keysym >= 0xffe7 && keysym <= 0xffee) || keysym === 0xfe03
}

type Table = Record<string, { code: number; description: string | null } | number>

let keysymsByName: Map<string, number> | undefined

/** All of X's names, such as `eacute` and `KP_Enter`. The table is large, so it is read on first use. */
export function getNamedKeysyms(): Map<string, number> {
  if (keysymsByName) return keysymsByName
  const table: Table = createRequire(import.meta.url)('x11/lib/keysyms.js')
  keysymsByName = new Map()
  for (const [name, entry] of Object.entries(table)) {
    if (typeof entry === 'number' || name === 'XK_VoidSymbol') continue
    // Old keysyms of other scripts become their Unicode equivalents, so that each character has one number.
    const character =
      entry.code > 0xff && entry.code < 0xfd00 && /^\((.)\) /u.exec(entry.description ?? '')?.[1]
    keysymsByName.set(name.replace(/^XK_/, ''), character ? toKeysym(character) : entry.code)
  }
  return keysymsByName
}
