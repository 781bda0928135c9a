import type { Cassette } from '../../cassette/cassette.ts'
import { FrameReader } from '../../cassette/frame-reader.ts'
import { isRow } from '../../cassette/timeline.ts'
import { getActionName } from '../../core/call.ts'
import { findChanges } from '../../core/changes.ts'
import { getBounds, getIntersection, isSameSize } from '../../core/geometry.ts'
import { toCanonicalJson } from '../../core/json.ts'
import type { ReferenceFrame } from '../../core/reference-frame.ts'
import { quoteText } from '../../core/text.ts'
import type { TimelineStep } from '../../core/timeline.ts'
import { MATCH_KEYS, pairSteps } from '../../reporters/step-pairing.ts'
import { areFramesEqual } from '../../vision/compare.ts'
import type { ChangeSet } from '../change-collector.ts'
import { createChange, createUncomparedChange, RANK, type Change } from '../change.ts'
import type { ScreenDiffer } from '../screens/screen-differ.ts'
import { describeActionChanges, describeDataChanges, describeStepChanges } from './entry-changes.ts'
import { describeMaskChanges, listUncomparedAreas } from './mask-changes.ts'

/** The two versions of the cassette in `directory`. At least one is defined. */
export interface CassettePair {
  directory: string
  oldCassette?: Cassette
  newCassette?: Cassette
}

export interface CassetteChangeSet extends ChangeSet {
  /** The index of `newFrame` in the new cassette. */
  frameIndex?: number
  /** The index of `oldFrame` in the old cassette. Absent if the step is new, and `oldFrame` only the nearest one. */
  oldFrameIndex?: number
}

/** A new recording has other completion ids and may click other coordinates, so steps also match by action name. */
const REVIEW_MATCH_KEYS = [
  ...MATCH_KEYS,
  ({ call, title }: TimelineStep) => (call ? getActionName(call) : title),
]

/** Yields the changes of a cassette, one screen at a time. It decodes no image if the stored frames are equal. */
export async function* diffCassettes(
  { oldCassette, newCassette }: CassettePair,
  differ: ScreenDiffer,
): AsyncGenerator<CassetteChangeSet> {
  if (!oldCassette || !newCassette) {
    yield {
      changes: [describeWholeCassette(newCassette ? 'added' : 'removed', (newCassette ?? oldCassette)!)],
    }
    return
  }
  if (toCanonicalJson(oldCassette.data) === toCanonicalJson(newCassette.data)) return
  let hasChanges = false
  for await (const changeSet of diffVersions(oldCassette, newCassette, differ)) {
    hasChanges ||= changeSet.changes.length > 0
    yield changeSet
  }
  if (!hasChanges) yield { changes: [createUncomparedChange()] }
}

function describeWholeCassette(verb: 'added' | 'removed', { data }: Cassette): Change {
  return createChange(`cassette-${verb}`, [data.test, data.recordedAt], {
    description: `the cassette of ${quoteText(data.test.join(' > '), 120)} was ${verb}`,
    rank: RANK.actions,
  })
}

async function* diffVersions(
  oldCassette: Cassette,
  newCassette: Cassette,
  differ: ScreenDiffer,
): AsyncGenerator<CassetteChangeSet> {
  yield { changes: describeDataChanges(oldCassette.data, newCassette.data) }
  const [oldSteps, newSteps] = [oldCassette.timeline(), newCassette.timeline()]
  const [oldRows, newRows] = [oldCassette.data.entries.filter(isRow), newCassette.data.entries.filter(isRow)]
  const [oldReader, newReader] = [new FrameReader(oldCassette), new FrameReader(newCassette)]
  const pairs = pairSteps(oldSteps, newSteps, REVIEW_MATCH_KEYS)
  /** Frames are stored as patches over their predecessors, so equal prefixes have equal pixels. */
  const firstDifferentIndex = newRows.findIndex(
    (row, index) =>
      pairs[index]!.matchIndex !== index ||
      toCanonicalJson(row.frame) !== toCanonicalJson(oldRows[index]?.frame),
  )
  let oldCursor = 0
  let oldFrameIndex = 0
  let addition: Change | undefined
  for (const [index, step] of newSteps.entries()) {
    const { matchIndex, baselineIndex } = pairs[index]!
    if (matchIndex === undefined && !addition) {
      const nextMatch = pairs.findIndex((pair, other) => other > index && pair.matchIndex !== undefined)
      const replacedSteps = oldSteps.slice(oldCursor, pairs[nextMatch]?.matchIndex)
      addition = describeActionChanges(
        replacedSteps,
        newSteps.slice(index, nextMatch < 0 ? undefined : nextMatch),
      )
      oldCursor += replacedSteps.length
      yield { changes: [addition] }
    } else if (matchIndex !== undefined) {
      addition = undefined
      const removedSteps = oldSteps.slice(oldCursor, matchIndex)
      if (removedSteps.length > 0) yield { changes: [describeActionChanges(removedSteps, [])] }
      yield { changes: describeStepChanges(oldSteps[matchIndex]!, step) }
      oldCursor = matchIndex + 1
    }
    if (!newRows[index]!.frame || firstDifferentIndex < 0 || index < firstDifferentIndex) continue

    const newReference = await newReader.readFrame(step.before!)
    const nearestFrameIndex = oldSteps[baselineIndex ?? Math.max(0, oldCursor - 1)]?.before
    oldFrameIndex = Math.max(oldFrameIndex, nearestFrameIndex ?? 0)
    const oldReference =
      nearestFrameIndex === undefined ? undefined : await oldReader.readFrame(oldFrameIndex)
    const isPaired = matchIndex !== undefined && oldRows[matchIndex]!.frame !== undefined
    let changes = oldReference ? await diffReferences(oldReference, newReference, differ) : []
    if (!oldReference || (addition && baselineIndex === undefined)) {
      // The screen follows an added action, so it is expected to differ. Only error-like text is listed separately.
      changes = [...(addition ? [addition] : []), ...changes.filter(({ rank }) => rank > RANK.amount)]
    }
    yield {
      changes,
      oldFrame: oldReference?.frame,
      newFrame: newReference.frame,
      frameIndex: step.before,
      oldFrameIndex: isPaired ? oldFrameIndex : undefined,
    }
  }
  if (oldCursor < oldSteps.length) yield { changes: [describeActionChanges(oldSteps.slice(oldCursor), [])] }
}

async function diffReferences(
  oldReference: ReferenceFrame,
  newReference: ReferenceFrame,
  differ: ScreenDiffer,
): Promise<Change[]> {
  const [oldFrame, newFrame] = [oldReference.frame, newReference.frame]
  if (!isSameSize(oldFrame, newFrame)) return differ.diffScreens(oldFrame, newFrame)
  if (oldReference.skipped && newReference.skipped) {
    const { areas } = findChanges(oldFrame, newFrame, Infinity)
    return areas.length > 0 ? [createUncomparedChange(areas)] : []
  }
  const masks = listUncomparedAreas(oldReference, newReference)
  const maskedAreas = masks
    .flatMap((mask) => getIntersection(mask, getBounds(newFrame)) ?? [])
    .filter((area) => !areFramesEqual(oldFrame, newFrame, [], area))
  return [
    ...(await differ.diffScreens(oldFrame, newFrame, masks)),
    ...describeMaskChanges(oldReference, newReference),
    ...(maskedAreas.length > 0 ? [createUncomparedChange(maskedAreas)] : []),
  ]
}
