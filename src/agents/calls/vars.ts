import { CuaError } from '../../core/errors.ts'
import { revealSecret, Secret } from '../../core/secret.ts'
import type { RunOptions } from '../../session/options.ts'
import type { TextSegment } from '../../executor/live-desktop.ts'

const PLACEHOLDER = /\{\{\s*([\p{L}\p{N}_.-]+)\s*\}\}/gu

/** `usage` names the parameter that received the secret, for the error message. */
export function getSecretValue(secret: Secret, usage: string): string {
  const value = revealSecret(secret)
  if (typeof value === 'string' && value !== '') return value
  throw new CuaError(
    `The secret for ${usage} is ${value === '' ? 'empty' : 'not set'}. Set the variable that it is read from, for replay too.`,
  )
}

/** The values of one run's placeholders. */
export class Vars {
  /** `kinds` and `plain` contain no secret values, so they may be sent to Claude and stored. */
  readonly kinds: Record<string, 'plain' | 'secret'> = {}
  readonly plain: Record<string, string> = {}
  readonly #values = new Map<string, string>()

  constructor(task: string, vars: RunOptions['vars']) {
    for (const [name, value] of Object.entries(vars ?? {})) {
      if (`{{${name}}}`.replace(PLACEHOLDER, '') !== '')
        throw new CuaError(`"${name}" can't name a placeholder. Use letters, digits, _, - and dots.`)
      if (value instanceof Secret) this.#values.set(name, getSecretValue(value, `{{${name}}}`))
      else if (typeof value === 'string' || typeof value === 'number')
        this.#values.set(name, (this.plain[name] = String(value)))
      else
        throw new CuaError(
          `The value for {{${name}}} is ${String(value)}. Give a string, a number or a secret().`,
        )
      this.kinds[name] = value instanceof Secret ? 'secret' : 'plain'
    }
    const unknownPlaceholder =
      vars && [...task.matchAll(PLACEHOLDER)].find(([, name]) => !this.#values.has(name!))
    if (unknownPlaceholder)
      throw new CuaError(`The task has ${unknownPlaceholder[0]}, and vars has no value for it. Add one.`)
  }

  /**
   * Substitutes the values into `text`. Each secret is a separate segment; a plain value is one only if
   * `splitsPlainValues` is set.
   */
  toSegments(text: string, splitsPlainValues: boolean): TextSegment[] {
    const segments: TextSegment[] = []
    const appendSegment = (segment: TextSegment) => {
      const last = segments.at(-1)
      if (last && !last.placeholder && !segment.placeholder) last.text += segment.text
      else if (segment.text !== '') segments.push(segment)
    }
    let offset = 0
    for (const { 0: match, 1: name = '', index } of text.matchAll(PLACEHOLDER)) {
      const value = this.#values.get(name)
      if (value === undefined) continue
      const secret = this.kinds[name] === 'secret'
      appendSegment({ text: text.slice(offset, index) })
      appendSegment({ text: value, placeholder: secret || splitsPlainValues ? { name, secret } : undefined })
      offset = index + match.length
    }
    appendSegment({ text: text.slice(offset) })
    return segments
  }

  /** Substitutes plain values only. Secret placeholders stay in the text. */
  fill(text: string): string {
    return text.replaceAll(PLACEHOLDER, (match, name: string) =>
      Object.hasOwn(this.plain, name) ? this.plain[name]! : match,
    )
  }

  /** Whether `actual` equals `recorded` once `recordedValues` are replaced with the current values. */
  isEqualAfterSubstitution(
    recorded: string,
    actual: string,
    recordedValues: Record<string, string>,
  ): boolean {
    const changedValues = Object.entries(this.plain).filter(
      ([name, value]) => recordedValues[name] && recordedValues[name] !== value,
    )
    let [recordedIndex, actualIndex] = [0, 0]
    while (recordedIndex < recorded.length || actualIndex < actual.length) {
      const substitution = changedValues.find(
        ([name, value]) =>
          recorded.startsWith(recordedValues[name]!, recordedIndex) && actual.startsWith(value, actualIndex),
      )
      if (!substitution && recorded[recordedIndex] !== actual[actualIndex]) return false
      recordedIndex += substitution ? recordedValues[substitution[0]]!.length : 1
      actualIndex += substitution ? substitution[1].length : 1
    }
    return true
  }
}
