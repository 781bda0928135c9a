import { findChanges } from '../../core/changes.ts'
import { Deadline } from '../../core/deadline.ts'
import type { Screen } from '../../core/driver.ts'
import { growRect, overlaps, getUnion, type Rect } from '../../core/geometry.ts'
import { waitUntilStable } from '../../core/stability.ts'
import { now } from '../../core/time.ts'
import { CARET_WIDTH, TEXT_GAP } from './typed-area.ts'

/** Exceeds the input lag of a working app. The wait is bounded because a password prompt may echo nothing. */
const ECHO_TIMEOUT_MS = 5000
/** For dependent updates elsewhere on the screen, such as a preview of the text. */
const SCREEN_STABILITY = { stableMs: 150, timeoutMs: 2000 }
/** The minimum changed width per character in pixels, capped at the width of a small field. */
const MIN_ECHO_WIDTH = { character: 3, field: 48 }

const isAdjacent = (area: Rect, rect: Rect): boolean => overlaps(growRect(area, TEXT_GAP), rect)

/**
 * Types `text`, and returns whether it appeared. A single change may be a clock or a status line, so `text` is typed
 * in two halves. Its area must change after each half, by at least `MIN_ECHO_WIDTH`, and then become stable.
 */
export async function typeUntilShown(
  screen: Screen,
  text: string,
  type: (part: string) => Promise<void>,
): Promise<boolean> {
  const characters = text.match(/\r\n|./gsu) ?? []
  const halves = [characters.splice(0, (characters.length + 1) >> 1), characters]
  let candidates: Rect[] | undefined
  const start = now()
  for (const half of halves.filter(({ length }) => length > 0)) {
    const previousCandidates = candidates
    const minWidth = Math.max(
      CARET_WIDTH + 1,
      Math.min(half.length * MIN_ECHO_WIDTH.character, MIN_ECHO_WIDTH.field),
    )
    const isCandidate = (rect: Rect) =>
      rect.width >= minWidth && (previousCandidates?.some((area) => isAdjacent(area, rect)) ?? true)
    const before = await screen.capture()
    await type(half.join(''))
    if (previousCandidates?.length === 0) break
    candidates = []
    using deadline = new Deadline('typed text to appear', ECHO_TIMEOUT_MS)
    for (let frame = before; candidates.length === 0 && !deadline.expired;) {
      frame = await screen.waitForChange(frame, deadline.remainingMs)
      candidates = findChanges(before, frame, TEXT_GAP).areas.filter(isCandidate)
    }
  }
  if (!candidates?.length) return false
  // An area that changed twice spontaneously in the elapsed time would change again within twice that time.
  const stableMs = Math.min(Math.max(SCREEN_STABILITY.stableMs, 2 * (now() - start)), ECHO_TIMEOUT_MS / 2)
  const [isStable] = await Promise.all([
    waitForStableArea(screen, candidates, stableMs),
    waitUntilStable(screen, SCREEN_STABILITY),
  ])
  return isStable
}

/** Whether any of `candidates` is unchanged for `stableMs`, ignoring a caret, within `ECHO_TIMEOUT_MS`. */
async function waitForStableArea(screen: Screen, candidates: Rect[], stableMs: number): Promise<boolean> {
  using deadline = new Deadline('typed text to become stable', ECHO_TIMEOUT_MS)
  let frame = await screen.capture()
  let watched = candidates.map((area) => ({ area: area, since: frame, stableAt: now() + stableMs }))
  for (;;) {
    const earliestStableAt = Math.min(...watched.map(({ stableAt }) => stableAt))
    if (now() >= earliestStableAt) return true
    if (deadline.expired) return false
    frame = await screen.waitForChange(frame, Math.min(earliestStableAt - now(), deadline.remainingMs))
    watched = watched.map((entry) => {
      const { areas } = findChanges(entry.since, frame, TEXT_GAP)
      const change = areas.find((rect) => rect.width > CARET_WIDTH && isAdjacent(entry.area, rect))
      // The area grows with its changes. Otherwise a progress bar would advance beyond it and appear stable.
      return change ? { area: getUnion(entry.area, change), since: frame, stableAt: now() + stableMs } : entry
    })
  }
}
