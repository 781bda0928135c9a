import { getTargets, type Call } from '../../core/call.ts'
import type { Frame } from '../../core/frame.ts'
import { getBounds, getIntersection, getUnion, growRect, type Rect } from '../../core/geometry.ts'
import { createStoredRule } from '../../core/text-rule.ts'
import { areFramesEqual, extendExpectation, findDifference, getExcludedAreas } from '../../vision/compare.ts'
import type { Expectation } from '../../vision/compare.ts'
import {
  diffText,
  maskVariableText,
  matchesWithVariableText,
  type LineChange,
} from '../../vision/text/index.ts'
import { isErrorText } from '../../vision/text/message-wording.ts'
import { findVolatileValues, type VolatilityContext } from '../../vision/text/volatile-values.ts'
import { GLYPH_MARGIN } from '../../vision/text/diff-text.ts'
import { sliceLine } from '../../vision/ocr/index.ts'
import type { LearnedValue } from './trial.ts'

/** The pixels around an input's target that an alternative must leave unchanged. */
const TARGET_MARGIN = 8
/** What apps show when another machine's clock disagrees with theirs. */
const CLOCK_ERROR = /certificate|expired|ERR_|clock is/i

/** A live frame that does not match, with the lines of text that differ. */
export interface ScreenMismatch {
  actual: Frame
  expected: Expectation
  changes: LineChange[]
}

export type VolatilePattern = Required<Pick<LearnedValue, 'kind' | 'rect' | 'pattern'>>

export async function readMismatch(actual: Frame, expected: Expectation): Promise<ScreenMismatch> {
  const masks = getExcludedAreas(actual, await maskVariableText(actual, expected))
  const { changes } = await diffText(expected.frame, actual, { masks, languages: expected.languages })
  return { actual, expected, changes }
}

/** Returns the patterns with which the frame matches, or an empty list if volatile values do not explain all of it. */
export async function findVolatilePatterns(
  { actual, expected, changes }: ScreenMismatch,
  context: VolatilityContext,
): Promise<VolatilePattern[]> {
  const patterns = changes.flatMap(({ oldLine, newLine }) => {
    if (!oldLine || !newLine) return []
    const values = findVolatileValues(oldLine.text, newLine.text, context) ?? []
    return values.map(({ kind, source, start, end }) => {
      const { rect } = sliceLine(oldLine, start, end) ?? oldLine
      return {
        kind,
        rect: getIntersection(growRect(rect, GLYPH_MARGIN), getBounds(actual))!,
        pattern: { source, area: oldLine.rect },
      }
    })
  })
  const textRules = patterns.map(({ pattern }) => createStoredRule(pattern))
  const isExplained =
    patterns.length > 0 && (await matchesWithVariableText(actual, extendExpectation(expected, { textRules })))
  return isExplained ? patterns : []
}

export function showsNewError({ changes }: ScreenMismatch): boolean {
  const isError = (text = '') => isErrorText(text) || CLOCK_ERROR.test(text)
  return changes.some(({ oldText, newText }) => isError(newText) && !isError(oldText))
}

/**
 * Returns the bounds of the difference if the live frame could be a second valid appearance: it has the same text, has
 * not just kept a part of `previousFrame`, and has the recorded pixels where `nextCall` points.
 */
export function findAlternativeArea(
  { actual, expected, changes }: ScreenMismatch,
  previousFrame: Frame | undefined,
  nextCall: Call | undefined,
): Rect | undefined {
  const { areas } = findDifference(actual, expected)
  const masks = getExcludedAreas(actual, expected)
  const hasSameText = changes.every(({ kind }) => kind === 'moved' || kind === 'restyled')
  const isStuck = previousFrame && areas.some((area) => areFramesEqual(actual, previousFrame, masks, area))
  const hasSameTargets = (nextCall ? getTargets(nextCall) : []).every((point) => {
    const target = getIntersection(
      growRect({ ...point, width: 1, height: 1 }, TARGET_MARGIN),
      getBounds(actual),
    )
    return !target || areFramesEqual(actual, expected.frame, masks, target)
  })
  return areas.length > 0 && hasSameText && !isStuck && hasSameTargets ? areas.reduce(getUnion) : undefined
}
