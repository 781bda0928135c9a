import { isModifier } from './keysyms.ts'

const REPEAT_DELAY_MS = 500
const REPEAT_INTERVAL_MS = 40
/** Scroll Lock, Num Lock, Caps Lock and Shift Lock. */
const LOCK_KEYSYMS = new Set([0xff14, 0xff7f, 0xffe5, 0xffe6])

/** The times at which a key that is held for `durationMs` repeats, in ms after its press. */
export function listRepeatTimes(keysym: number, durationMs: number): number[] {
  if (isModifier(keysym) || LOCK_KEYSYMS.has(keysym)) return []
  const repeatCount = Math.max(0, Math.ceil((Math.round(durationMs) - REPEAT_DELAY_MS) / REPEAT_INTERVAL_MS))
  return Array.from({ length: repeatCount }, (_, index) => REPEAT_DELAY_MS + index * REPEAT_INTERVAL_MS)
}
