import type { Frame } from '../../core/frame.ts'
import { getRight, isSameRect, overlaps } from '../../core/geometry.ts'
import type { TextRule } from '../../core/text-rule.ts'
import { areFramesEqual } from '../compare.ts'
import { sliceLine, type TextLine } from '../ocr/index.ts'
import { isSameTextRow } from './pair-lines.ts'
import { hasSameGlyphSizes, hasSameStyle } from './text-style.ts'
import { areTokensEquivalent, tokenizeText, type Token } from './tokenize.ts'

/** The error of an edge that is measured from glyph bounds, as a share of the line's height, for side bearings. */
const EDGE_ERROR_RATIO = 0.3

/** Two lines whose difference a rule permits, or a line that such a neighbour has shifted. */
export interface EquivalentLines {
  oldLine: TextLine
  newLine: TextLine
  /** The horizontal displacement of each edge, in pixels. */
  leftShift: number
  rightShift: number
}

/** A frame and the lines near its differing pixels. */
export interface FrameLines {
  frame: Frame
  lines: readonly TextLine[]
}

export const getEdgeError = ({ rect }: TextLine): number =>
  Math.max(2, Math.ceil(EDGE_ERROR_RATIO * rect.height))

/** Pairs the lines that differ only as `rules` permit, and the lines on their rows that shifted with them. */
export function findEquivalentLines(
  oldText: FrameLines,
  newText: FrameLines,
  rules: readonly TextRule[],
): EquivalentLines[] {
  const candidates = oldText.lines.flatMap((oldLine) =>
    newText.lines
      .filter(({ rect }) => isSameTextRow(oldLine.rect, rect))
      .map((newLine) => ({
        oldLine,
        newLine,
        leftShift: newLine.rect.x - oldLine.rect.x,
        rightShift: getRight(newLine.rect) - getRight(oldLine.rect),
      })),
  )
  const accepted: EquivalentLines[] = []
  const isUnpaired = ({ oldLine, newLine }: EquivalentLines) =>
    !accepted.some((pair) => pair.oldLine === oldLine || pair.newLine === newLine)
  const pending = new Set(candidates)
  // An accepted pair can make the position of its neighbour acceptable, so this runs to a fixed point.
  for (let acceptedCount = -1; acceptedCount < accepted.length;) {
    acceptedCount = accepted.length
    for (const pair of pending) {
      if (!isUnpaired(pair) || !hasPermittedPosition(pair, accepted)) continue
      pending.delete(pair)
      if (hasPermittedContent(pair, oldText.frame, newText.frame, rules)) accepted.push(pair)
    }
  }
  return accepted
}

/** A changed line keeps its left edge, its right edge or its centre. Any line may shift with a neighbour's edge. */
function hasPermittedPosition(pair: EquivalentLines, accepted: readonly EquivalentLines[]): boolean {
  const { oldLine, newLine, leftShift, rightShift } = pair
  const isNearZero = (shift: number) => Math.abs(shift) <= getEdgeError(oldLine)
  if (oldLine.text !== newLine.text && [leftShift, rightShift, (leftShift + rightShift) / 2].some(isNearZero))
    return true
  return accepted.some(
    (neighbour) =>
      isSameTextRow(neighbour.oldLine.rect, oldLine.rect) &&
      (neighbour.oldLine.rect.x < oldLine.rect.x
        ? isNearZero(leftShift - neighbour.rightShift)
        : isNearZero(rightShift - neighbour.leftShift)) &&
      (oldLine.text !== newLine.text || leftShift !== 0 || rightShift !== 0 || hasShifted(neighbour)),
  )
}

const hasShifted = ({ leftShift, rightShift }: EquivalentLines) => leftShift !== 0 || rightShift !== 0

function hasPermittedContent(
  { oldLine, newLine }: EquivalentLines,
  oldFrame: Frame,
  newFrame: Frame,
  rules: readonly TextRule[],
): boolean {
  function areTokensEqualInStyle(oldToken: Token, newToken: Token): boolean {
    const oldSpan = sliceLine(oldLine, oldToken.start, oldToken.end)
    const newSpan = sliceLine(newLine, newToken.start, newToken.end)
    if (!oldSpan || !newSpan) return oldSpan === newSpan
    if (isSameRect(oldSpan.rect, newSpan.rect) && areFramesEqual(oldFrame, newFrame, [], oldSpan.rect))
      return true
    return (
      oldSpan.isConfirmed &&
      newSpan.isConfirmed &&
      hasSameStyle({ frame: oldFrame, span: oldSpan }, { frame: newFrame, span: newSpan })
    )
  }
  // One rule's match can hide another's in only one of the lines, so each rule is also tried alone.
  const lineRules = rules.filter(({ area }) => !area || overlaps(area, oldLine.rect))
  const ruleSets = oldLine.text === newLine.text ? [[]] : [lineRules, ...lineRules.map((rule) => [rule])]
  return (
    hasSameGlyphSizes(oldLine, newLine) &&
    ruleSets.some((ruleSet: readonly TextRule[]) => {
      const oldTokens = tokenizeText(
        oldLine.text,
        ruleSet.map(({ oldPattern }) => oldPattern),
      )
      const newTokens = tokenizeText(
        newLine.text,
        ruleSet.map(({ newPattern }) => newPattern),
      )
      return (
        areTokensEquivalent(oldTokens, newTokens) &&
        oldTokens.every((token, index) => areTokensEqualInStyle(token, newTokens[index]!))
      )
    })
  )
}
