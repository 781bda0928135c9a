import type { Rect } from './geometry.ts'
import { compilePattern } from './text-pattern.ts'
import type { TextPattern } from './timeline.ts'

/** A rectangle that is not compared, or text that may vary while it matches a RegExp. */
export type IgnoreTarget = Rect | { text: RegExp }

/** Permits text that matches `oldPattern` in the recorded frame to be replaced by text that matches `newPattern`. */
export interface TextRule {
  oldPattern: RegExp
  newPattern: RegExp
  /** If set, the rule applies only to recorded lines that overlap it. */
  area?: Rect
}

export const createPatternRule = (pattern: RegExp): TextRule => ({ oldPattern: pattern, newPattern: pattern })

export function createStoredRule(pattern: TextPattern): TextRule {
  return { ...createPatternRule(compilePattern(pattern)), area: pattern.area }
}

/** The rule for a placeholder whose value has changed. A value matches only as a whole word or number. */
export function createValueRule(oldValue: string, newValue: string): TextRule {
  const [oldPattern, newPattern] = [oldValue, newValue].map((value) => {
    const literal = RegExp.escape(value.trim().replaceAll(/\s+/g, ' '))
    return new RegExp(String.raw`(?<![\p{L}\p{N}]|\d[.,:])${literal}(?![\p{L}\p{N}]|[.,:]\d)`, 'u')
  })
  return { oldPattern: oldPattern!, newPattern: newPattern! }
}
