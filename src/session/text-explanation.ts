import { waitOrTimeout } from '../core/deadline.ts'
import type { ScreenDivergence } from '../core/divergence.ts'
import type { Frame } from '../core/frame.ts'
import { overlaps } from '../core/geometry.ts'
import { LIMITS } from '../core/limits.ts'
import { getExcludedAreas, type Expectation } from '../vision/compare.ts'
import { diffText, suggestPatterns, toTextChange, type LineChange } from '../vision/text/index.ts'
import { isErrorText } from '../vision/text/message-wording.ts'

const READ_TIMEOUT_MS = 20_000
const MAX_PATTERN_COUNT = 4

export type TextExplanation = Pick<
  ScreenDivergence,
  'textChanges' | 'laterTextChanges' | 'patterns' | 'ignorable'
>

/** The frames of a divergence, with all secrets masked. `laterFrame` is the last frame, if `actual` is an earlier one. */
export interface DivergenceFrames {
  actual: Frame
  laterFrame?: Frame
  expected: Expectation
}

/**
 * Reads what changed, and derives the suggestions for `desktop.ignore`. If the reader fails or times out, it resolves
 * to undefined, so that the divergence is still reported.
 */
export function explainInText(
  divergence: ScreenDivergence,
  frames: DivergenceFrames,
  isVerifying: boolean,
): Promise<TextExplanation | undefined> {
  const explanation = buildExplanation(divergence, frames, isVerifying).catch(() => undefined)
  return waitOrTimeout('the changed text to be read', READ_TIMEOUT_MS, explanation)
}

async function buildExplanation(
  { kind, ignorable, unexpectedMessage }: ScreenDivergence,
  { actual, laterFrame, expected }: DivergenceFrames,
  isVerifying: boolean,
): Promise<TextExplanation> {
  const options = { masks: getExcludedAreas(actual, expected), languages: expected.languages }
  const { changes } = await diffText(expected.frame, actual, options)
  const laterChanges = laterFrame && (await diffText(actual, laterFrame, options)).changes
  const patternsByChange = new Map(
    changes
      .filter((change) => change.kind === 'changed')
      .map((change) => [change, suggestPatterns(change.oldText!, change.newText!).map(String)]),
  )
  // Other changed text is probably the fault. It is known to vary only if it differs between two runs of one build.
  const isKnownToVary = isVerifying || kind === 'never-settled'
  const unmaskableRects = changes
    .filter((change) => patternsByChange.get(change)?.length || !isKnownToVary)
    .flatMap(({ oldRect, newRect }) => [oldRect ?? [], newRect ?? []].flat())
  return {
    textChanges: sortByRelevance(changes),
    laterTextChanges: laterChanges && sortByRelevance(laterChanges),
    patterns: [...new Set([...patternsByChange.values()].flat())].slice(0, MAX_PATTERN_COUNT),
    ignorable: unexpectedMessage
      ? []
      : ignorable.filter((area) => !unmaskableRects.some((rect) => overlaps(rect, area))),
  }
}

const KIND_ORDER: LineChange['kind'][] = ['changed', 'added', 'removed', 'restyled', 'moved']

/** Messages list only the first changes, so a new error message comes first. */
function sortByRelevance(changes: readonly LineChange[]) {
  const getRank = ({ kind, oldText, newText = '' }: LineChange) =>
    newText !== oldText && isErrorText(newText) ? -1 : KIND_ORDER.indexOf(kind)
  return changes
    .toSorted((a, b) => getRank(a) - getRank(b))
    .slice(0, LIMITS.areas)
    .map(toTextChange)
}
