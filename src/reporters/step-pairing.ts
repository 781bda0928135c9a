import { getActionName, isPassiveAction } from '../core/call.ts'
import type { TimelineStep } from '../core/timeline.ts'

/** How a step of a new recording relates to the previous recording. Both values are indexes into the latter. */
export interface StepPair {
  /** The same step. Absent if the step was added. */
  matchIndex?: number
  /** The step whose screen this step's screen is compared with. Absent if no old screen is comparable. */
  baselineIndex?: number
}

type GetKey = (step: TimelineStep) => string

/** A replayed step keeps its completion id, even if its target moved. A re-recorded step has only its title. */
export const MATCH_KEYS: GetKey[] = [
  ({ completion, call, title }) => `${completion} ${call ? `${call.tool} ${getActionName(call)}` : title}`,
  ({ title }) => title,
]

/** Whether `step` is a tool call with side effects, unlike a screenshot, a wait or a screen check. */
export function isActionStep(step: TimelineStep | undefined): boolean {
  return step?.call !== undefined && !isPassiveAction(getActionName(step.call))
}

/**
 * Returns a pair for each of `steps`. After a divergence, screens are compared with the old step that diverged
 * until the next action, because the later old screens show the effects of actions that were not performed.
 */
export function pairSteps(
  previousSteps: TimelineStep[],
  steps: TimelineStep[],
  matchKeys = MATCH_KEYS,
): StepPair[] {
  const matches = new Map(matchSteps(previousSteps, steps, matchKeys))
  // The next old step that follows the same actions. Undefined after an added action.
  let cursor: number | undefined = 0
  return steps.map((step) => {
    const matchIndex = matches.get(step.index)
    const isAction = isActionStep(step)
    const isComparable =
      matchIndex !== undefined &&
      (isAction ||
        step.kind === 'screen' ||
        cursor === undefined ||
        !previousSteps.slice(cursor, matchIndex).some(isActionStep))
    const baselineIndex = isComparable ? matchIndex : previousSteps[cursor ?? -1]?.index
    if (matchIndex !== undefined && (isComparable || step.kind === 'end')) cursor = matchIndex + 1
    else if (isAction) cursor = undefined
    return { matchIndex, baselineIndex }
  })
}

/** Returns `[index, previousIndex]` entries. Each later key function matches within the gaps of the one before. */
function matchSteps(
  previousSteps: TimelineStep[],
  steps: TimelineStep[],
  [getKey, ...fallbacks]: GetKey[],
): [number, number][] {
  if (!getKey || previousSteps.length === 0 || steps.length === 0) return []
  const matches: [number, number][] = []
  let [previousStart, start] = [0, 0]
  const matchGap = (previousEnd?: number, end?: number) =>
    matchSteps(previousSteps.slice(previousStart, previousEnd), steps.slice(start, end), fallbacks)
  for (const [previousOffset, offset] of findCommonSubsequence(
    previousSteps.map(getKey),
    steps.map(getKey),
  )) {
    matches.push(...matchGap(previousOffset, offset), [
      steps[offset]!.index,
      previousSteps[previousOffset]!.index,
    ])
    previousStart = previousOffset + 1
    start = offset + 1
  }
  return [...matches, ...matchGap()]
}

/** The offsets in `left` and `right` of a longest common subsequence. Prefers the earliest matches. */
function findCommonSubsequence(left: string[], right: string[]): [number, number][] {
  const lengths = Array.from({ length: left.length + 1 }, () => new Uint16Array(right.length + 1))
  for (let i = left.length - 1; i >= 0; i--)
    for (let j = right.length - 1; j >= 0; j--)
      lengths[i]![j] =
        left[i] === right[j]
          ? lengths[i + 1]![j + 1]! + 1
          : Math.max(lengths[i + 1]![j]!, lengths[i]![j + 1]!)
  const offsets: [number, number][] = []
  for (let i = 0, j = 0; i < left.length && j < right.length;) {
    if (left[i] === right[j]) offsets.push([i++, j++])
    else if (lengths[i + 1]![j]! >= lengths[i]![j + 1]!) i++
    else j++
  }
  return offsets
}
