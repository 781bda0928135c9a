import { CuaError } from '../core/errors.ts'
import type { Frame } from '../core/frame.ts'
import { overlaps } from '../core/geometry.ts'
import type { ReferenceFrame } from '../core/reference-frame.ts'
import { redact } from '../core/secret.ts'
import { createValueRule, type TextRule } from '../core/text-rule.ts'
import { quoteText } from '../core/text.ts'
import type { Expectation } from '../vision/compare.ts'
import { findText, readText } from '../vision/ocr/index.ts'
import { readChangedLines } from '../vision/text/diff-text.ts'

/** A shorter value, or a number, often equals unrelated text. */
const DISTINCTIVE_VALUE = /^(?=.*\p{L}).{3}/u

interface PlaceholderValue {
  name: string
  recordedValue: string
  currentValue: string
  /** The last matched screen before the value was typed. */
  frameBeforeTyping?: Frame
  isTyped?: boolean
}

/** The recorded and the current values of the plain placeholders in the runs that a replay has opened. */
export class PlaceholderValues {
  readonly #values: PlaceholderValue[] = []
  /** Those of the last run. */
  #runValues: PlaceholderValue[] = []

  /** The current value of each placeholder that has had another value than the recorded one. */
  get changed(): Map<string, string> {
    const changedValues = this.#values.filter(
      ({ recordedValue, currentValue }) => recordedValue !== currentValue,
    )
    return new Map(changedValues.map(({ name, currentValue }) => [name, currentValue]))
  }

  addRun(recorded: Record<string, string> = {}, current: Record<string, string> = {}): void {
    this.#runValues = Object.entries(current).map(([name, currentValue]) => ({
      name,
      currentValue,
      recordedValue: recorded[name] ?? '',
    }))
    this.#values.push(...this.#runValues)
  }

  /** Returns the rules under which each value that `reference` shows may be replaced by the current one. */
  createRules(reference: Pick<ReferenceFrame, 'values'>): TextRule[] {
    return this.#values.flatMap(({ name, recordedValue, currentValue }) =>
      [...new Set([recordedValue, reference.values?.[name] ?? recordedValue])]
        .filter((oldValue) => oldValue !== currentValue && oldValue.trim() && currentValue.trim())
        .map((oldValue) => createValueRule(oldValue, currentValue)),
    )
  }

  /**
   * Throws if the app has drawn a recorded value in reaction to the current one. Such a screen equals the recording,
   * so no comparison finds it. `frame` has matched `reference`, and `previousFrame` the reference before it.
   */
  async assertNoRecordedValue(
    frame: Frame,
    previousFrame: Frame | undefined,
    reference: ReferenceFrame,
    { masks, languages }: Expectation,
  ): Promise<void> {
    for (const value of this.#runValues) {
      const { name, recordedValue, currentValue, frameBeforeTyping } = value
      value.isTyped ||= reference.fields?.some((field) => field.name === name)
      if (!value.isTyped) value.frameBeforeTyping = frame
      if (!value.isTyped || !previousFrame || !frameBeforeTyping || !DISTINCTIVE_VALUE.test(recordedValue))
        continue
      const { oldPattern, newPattern } = createValueRule(recordedValue, currentValue)
      if (this.#values.some((other) => other.currentValue.includes(recordedValue))) continue
      const { newLines } = await readChangedLines(previousFrame, frame, { masks, languages })
      const match = findText(newLines, oldPattern).find(
        ({ rect }) => !masks.some((mask) => overlaps(mask, rect)),
      )
      // The recorded value is unrelated content if the current one appeared too, or if it was there before the typing.
      const hasCurrentValue = findText(newLines, newPattern).some(
        ({ rect }) => !masks.some((mask) => overlaps(mask, rect)),
      )
      if (!match || hasCurrentValue) continue
      if (findText((await readText(frameBeforeTyping, { languages })).lines, oldPattern).length > 0) continue
      throw new CuaError(
        redact(
          `The app shows ${quoteText(recordedValue)} at (${match.rect.x}, ${match.rect.y}), the recorded value of {{${name}}}, although this run typed ${quoteText(currentValue)}.\n` +
            `If that text does not come from {{${name}}}, record the test with a value that the app does not show by itself.`,
        ),
      )
    }
  }
}
