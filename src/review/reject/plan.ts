import type { Cassette } from '../../cassette/cassette.ts'
import { isCustomAgentCompletion } from '../../cassette/timeline.ts'
import type { ChangeKind } from '../../core/distinct-change.ts'
import { encloses, growRect, overlaps, type Rect } from '../../core/geometry.ts'
import { toCanonicalJson } from '../../core/json.ts'
import { UNREADABLE_CHARACTER } from '../../vision/ocr/index.ts'
import type { CassetteChangeSet } from '../cassettes/diff-cassettes.ts'
import { ANSWER_SUBJECT } from '../cassettes/entry-changes.ts'
import { RANK, type Change } from '../change.ts'

/** A change on another screen within this margin of a rejected area may have the same cause. */
const RELATED_MARGIN = 8
/** Rejecting one of these kinds copies the old pixels. */
const PIXEL_KINDS = new Set<ChangeKind>([
  'text-changed',
  'text-added',
  'text-removed',
  'moved',
  'restyled',
  'pixels-changed',
])
const MASK_KINDS = new Set<ChangeKind>(['mask-added', 'mask-removed', 'alternate-added'])

export const isPixelChange = ({ kind }: Change): boolean => PIXEL_KINDS.has(kind)
export const isMaskChange = ({ kind }: Change): boolean => MASK_KINDS.has(kind)

/** Screens with an equal difference share its `Change` objects. */
const removeDuplicates = (changes: Change[]) => [...new Set(changes)]

/** The changes of one cassette, without their frames. */
export type ChangeSummary = Pick<CassetteChangeSet, 'changes' | 'frameIndex' | 'oldFrameIndex'>

/** Changes that are neither rejected nor incidental. */
export function listKeptChanges(summaries: ChangeSummary[], ids: ReadonlySet<string>): Change[] {
  return summaries
    .flatMap(({ changes }) => changes)
    .filter(({ id, kind }) => !ids.has(id) && kind !== 'uncompared')
}

/**
 * Returns why the changes with `ids` cannot be separated from the cassette's other changes, or undefined if they can.
 * A separation is sound only if the result is what an app with just the other changes would show.
 */
export function findObstacle(
  summaries: ChangeSummary[],
  ids: ReadonlySet<string>,
  cassettes: [oldCassette: Cassette, newCassette: Cassette],
): string | undefined {
  const rejected = removeDuplicates(summaries.flatMap(({ changes }) => changes)).filter(({ id }) =>
    ids.has(id),
  )
  const kept = removeDuplicates(listKeptChanges(summaries, ids))
  if (
    rejected.some(
      (change) => !isPixelChange(change) && !isMaskChange(change) && change.kind !== 'result-changed',
    )
  )
    return 'the later screens depend on it'
  const [oldRequests, newRequests] = cassettes.map(({ data }) =>
    toCanonicalJson(data.entries.filter(isCustomAgentCompletion)),
  )
  if (oldRequests !== newRequests) return 'the requests of your own agent changed with it'
  if (kept.some(({ kind, rank }) => kind === 'actions-changed' && rank > RANK.position))
    return 'the steps changed too, and their screens may show it'
  if (
    summaries.some(
      ({ frameIndex, oldFrameIndex, changes }) =>
        frameIndex !== undefined && oldFrameIndex === undefined && changes.some(({ id }) => ids.has(id)),
    )
  )
    return 'it is on a screen that the old cassette lacks'
  if (rejected.some(({ kind }) => kind === 'result-changed')) {
    const [oldIds, newIds] = cassettes.map(({ data }) =>
      data.entries.map((entry) => (entry.type === 'completion' ? entry.id : entry.type)).join(),
    )
    if (oldIds !== newIds || kept.some(({ kind }) => kind === 'result-changed'))
      return "Claude's later replies depend on it"
  }
  if (
    rejected.some(({ kind }) => kind === 'moved') &&
    kept.some(({ kind, rank }) => kind === 'actions-changed' && rank === RANK.position)
  )
    return 'the pointer actions moved with it'
  if (rejected.some(isPixelChange) && kept.some(({ description }) => description.startsWith(ANSWER_SUBJECT)))
    return "Claude's answer changed with the screen"

  const related = kept.find((other) => rejected.some((change) => mayShareCause(change, other)))
  if (related) return `${related.id} is in the same area, and may have the same cause`
  return summaries.map(({ changes }) => findScreenObstacle(changes, ids)).find(Boolean)
}

/** Whether `other` may be `change` as another screen shows it: dimmed, partly covered or misread. */
function mayShareCause(change: Change, other: Change): boolean {
  if (!isPixelChange(change) || !isPixelChange(other)) return false
  const isFragment = (fragment = '', text = '') =>
    fragment.includes(UNREADABLE_CHARACTER) || text.includes(fragment)
  return (
    isFragment(other.oldText, change.oldText) &&
    isFragment(other.newText, change.newText) &&
    other.areas.every((area) => change.areas.some((rect) => encloses(growRect(rect, RELATED_MARGIN), area)))
  )
}

function findScreenObstacle(changes: Change[], ids: ReadonlySet<string>): string | undefined {
  const { rejected = [], kept = [] } = Object.groupBy(changes, ({ id }) =>
    ids.has(id) ? 'rejected' : 'kept',
  )
  if (
    rejected.some(isMaskChange) &&
    kept.some((other) => isMaskChange(other) && other.rank > RANK.incidental)
  )
    return 'another mask changed on the same screen'
  if (rejected.some((change) => change.kind === 'text-changed' && !isInPlace(change)))
    return 'its line has also moved'
  for (const change of rejected) {
    for (const other of kept.filter((item) => isPixelChange(item) || item.kind === 'mask-added')) {
      if (hasOverlap(change.areas, other.areas, 1)) return `it shares pixels with ${other.id}`
      if (
        isPixelChange(change) &&
        isPixelChange(other) &&
        (mayDisplace(change, other) || mayDisplace(other, change))
      )
        return `its position may depend on ${other.id}, or the reverse`
    }
  }
  return undefined
}

const hasOverlap = (areas: Rect[], others: Rect[], margin: number) =>
  areas.some((area) => others.some((other) => overlaps(growRect(area, margin), other)))

/** Whether each new line of a text change overlaps its old line. Its `areas` alternate between the two. */
function isInPlace({ areas }: Change): boolean {
  return areas.every((area, index) => index % 2 === 1 || overlaps(area, areas[index + 1]!))
}

/** Whether `effect` would be elsewhere without `cause`, or `cause` may have moved along with `effect`. */
function mayDisplace(cause: Change, effect: Change): boolean {
  if (cause.kind === 'text-changed' && isInPlace(cause) && cause.oldText!.length === cause.newText!.length)
    return false
  if (effect.kind === 'moved') return true
  const rows = cause.areas.map((area) => ({ ...area, x: 0, width: Infinity }))
  return cause.kind !== 'restyled' && effect.kind === 'pixels-changed' && hasOverlap(rows, effect.areas, 0)
}
