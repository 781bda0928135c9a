import type { CloseUp, DistinctChange } from '../core/distinct-change.ts'
import type { Frame } from '../core/frame.ts'
import { getBounds, getIntersection, getUnion, growRect, isSameSize, type Rect } from '../core/geometry.ts'
import { computeHash } from '../core/hash.ts'
import { toWebp } from '../core/image.ts'
import { RANK, type Change } from './change.ts'

/** The context around a change in its close-up, in pixels. */
const CLOSE_UP_MARGIN = { x: 200, y: 60 }

export interface AffectedTest {
  name: string
  cassette: string
}

/** The changes of one screen or, without frames, of one cassette's entries. */
export interface ChangeSet {
  changes: Change[]
  oldFrame?: Frame
  newFrame?: Frame
}

export interface ChangeList {
  /** The most suspect first. */
  changes: DistinctChange[]
  /** The WebP images of the close-ups by name, in Base64. */
  images: Record<string, string>
}

interface Group {
  change: Change
  testNames: Map<string, string>
  screenCount: number
  closeUp?: CloseUp
}

/**
 * Orders changes of equal rank. A wrong number usually shows on more screens than the sums that it affects. Otherwise
 * the rarer change is first, because a redesign shows on more screens than a bug.
 */
function getTieBreaker({ change, screenCount }: Group): number {
  return change.rank >= RANK.number ? -screenCount : screenCount
}

/** Groups equal changes across screens and tests. It keeps no frames, so its memory depends only on the result. */
export class ChangeCollector {
  readonly #groups = new Map<string, Group>()
  readonly #images: Record<string, string> = {}
  readonly #includesCloseUps: boolean

  constructor({ includesCloseUps = false } = {}) {
    this.#includesCloseUps = includesCloseUps
  }

  async addChanges(test: AffectedTest, { changes, oldFrame, newFrame }: ChangeSet): Promise<void> {
    for (const change of new Map(changes.map((item) => [item.id, item])).values()) {
      const group = this.#groups.getOrInsertComputed(change.id, () => ({
        change,
        testNames: new Map(),
        screenCount: 0,
      }))
      if (change.rank > group.change.rank) group.change = change
      group.testNames.set(test.cassette, test.name)
      if (!newFrame) continue
      group.screenCount++
      if (this.#includesCloseUps)
        group.closeUp ??= await this.#createCloseUp(change.areas, oldFrame, newFrame)
    }
  }

  listChanges(): ChangeList {
    const changes = [...this.#groups.values()]
      .sort(
        (a, b) =>
          b.change.rank - a.change.rank ||
          getTieBreaker(a) - getTieBreaker(b) ||
          a.change.id.localeCompare(b.change.id),
      )
      .map(({ change: { id, kind, description, oldText, newText }, testNames, screenCount, closeUp }) => {
        const [tests, cassettes] = [[...testNames.values()], [...testNames.keys()]]
        return { id, kind, description, oldText, newText, tests, cassettes, screenCount, closeUp }
      })
    return { changes, images: this.#images }
  }

  async #createCloseUp(areas: Rect[], oldFrame: Frame | undefined, newFrame: Frame): Promise<CloseUp> {
    const screen = getBounds(newFrame)
    const { x, width, ...rows } = growRect(
      areas.length > 0 ? areas.reduce(getUnion) : screen,
      CLOSE_UP_MARGIN.y,
    )
    const extraWidth = CLOSE_UP_MARGIN.x - CLOSE_UP_MARGIN.y
    const crop =
      getIntersection({ ...rows, x: x - extraWidth, width: width + 2 * extraWidth }, screen) ?? screen
    return {
      oldImage:
        oldFrame && (await this.#storeImage(oldFrame, isSameSize(oldFrame, screen) ? crop : undefined)),
      newImage: await this.#storeImage(newFrame, crop),
      width: crop.width,
      height: crop.height,
      areas: areas.map((area) => ({ ...area, x: area.x - crop.x, y: area.y - crop.y })),
    }
  }

  async #storeImage(frame: Frame, crop: Rect | undefined): Promise<string> {
    const image = await toWebp(frame, crop)
    const name = computeHash(image)
    this.#images[name] = image.toString('base64')
    return name
  }
}
