import { Deadline } from '../core/deadline.ts'
import type { Screen } from '../core/driver.ts'
import type { Frame } from '../core/frame.ts'
import { now } from '../core/time.ts'
import { areFramesEqual, type Expectation } from './compare.ts'
import { addTransientFrame, type TransientFrame } from './frame-history.ts'
import type { ScreenMatcher } from './text/screen-matcher.ts'

/** The interval at which a wait checks `signal` and `shouldAbort`, in ms. */
const ABORT_POLL_MS = 50
/** If a match is lost during `hold`, the time allowed for matching again, unless the recording also lost it. */
const REMATCH_TIMEOUT_MS = 1000
/** A screen that changed this recently, at the end of a wait, never settled. */
const UNSTABLE_WINDOW_MS = 1000
/** The interval at which a wait checks whether the text of a frame has been read, in ms. */
const READ_POLL_MS = 15
const SLOW_NOTICE_MS = 1500

export interface ScreenWaitOptions {
  expected: Expectation
  matcher: ScreenMatcher
  /** How long the screen may take to match, in ms. */
  timeout: number
  /** How long the match must last, in ms. */
  hold: number
  /** The time before which no match counts. */
  notBefore?: number
  /** The screen before the last input. Until `until`, a frame that also matches it may predate the app's reaction. */
  stale?: { expected: Expectation; until: number }
  /** A reason to stop waiting for a screen that does not match, such as an app's exit. */
  shouldAbort?(): boolean
  /** Asked once, when a match is lost for good. If it resolves to true, the wait continues until `timeout`. */
  mayMatchAgain?(frame: Frame): Promise<boolean>
  /** Called once, when the screen has not matched for `SLOW_NOTICE_MS`. */
  onSlow?: (frame: Frame) => void
  signal: AbortSignal
}

export interface ScreenWaitResult {
  outcome: 'matched' | 'screen-changed' | 'never-settled' | 'did-not-hold' | 'app-exited'
  frame: Frame
  waited: number
  captures: number
  stillAfter: number
  /** The frames that did not match and were replaced during the wait. */
  history?: TransientFrame[]
}

/** Waits until the screen matches `expected` for `hold` ms. It wakes on each screen change. */
export async function waitForScreen(screen: Screen, options: ScreenWaitOptions): Promise<ScreenWaitResult> {
  const { expected, matcher, hold, stale, notBefore = 0 } = options
  using deadline = new Deadline('the screen to match the recorded frame', options.timeout, options.signal)
  const start = deadline.startTime
  const noise = [...expected.masks, ...expected.alternates.map(({ rect }) => rect)]
  let { onSlow } = options
  let frame = await screen.capture()
  let isMatch = matcher.matchPixels(frame, expected)
  const history: TransientFrame[] = []
  let captures = 1
  let changedAt = start
  /** The last time at which `frame` was known to be on the screen. */
  let confirmedAt = start
  /** When the present match began to count, and when the last one ended. */
  let matchedAt: number | undefined
  let matchLostAt: number | undefined
  let hasDeferredMatch = false
  let isFinal = false
  const createResult = (outcome: ScreenWaitResult['outcome']) => ({
    outcome,
    frame,
    captures,
    waited: now() - start,
    stillAfter: changedAt - start,
    history,
  })
  function replaceFrame(next: Frame): void {
    if (!areFramesEqual(next, frame, noise)) {
      if (!isMatch) addTransientFrame(history, { frame, durationMs: confirmedAt - changedAt })
      changedAt = now()
    }
    confirmedAt = now()
    frame = next
    captures++
  }

  for (;;) {
    deadline.signal?.throwIfAborted()
    isMatch ??= await matcher.matchText(frame, expected, isFinal)
    const time = now()
    let until: number
    if (isMatch) {
      const mayBeStale =
        matchedAt === undefined &&
        stale &&
        time < stale.until &&
        (await matcher.matchesStale(frame, stale.expected))
      const acceptAt = Math.max(notBefore, mayBeStale ? stale.until : 0)
      if (time >= acceptAt) matchedAt ??= time
      else hasDeferredMatch = true
      until = matchedAt === undefined ? acceptAt : matchedAt + hold
      if (time >= until) return createResult('matched')
    } else {
      // A match survives a frame that is still being read, since variable text can change faster than `hold`.
      if (matchedAt !== undefined && isMatch === false) [matchLostAt, matchedAt] = [time, undefined]
      const expiryTime = start + options.timeout
      until =
        matchLostAt === undefined || hasDeferredMatch
          ? expiryTime
          : Math.min(expiryTime, matchLostAt + REMATCH_TIMEOUT_MS)
      if (options.shouldAbort?.()) return createResult('app-exited')
      // A frame that has not been read is read before the wait fails.
      isFinal = time >= until
      if (isFinal && isMatch === undefined) continue
      if (isFinal && until < expiryTime && (await options.mayMatchAgain?.(frame))) {
        hasDeferredMatch = true
        continue
      }
      if (isFinal) {
        if (matchLostAt !== undefined) return createResult('did-not-hold')
        return createResult(
          time - changedAt < Math.min(UNSTABLE_WINDOW_MS, options.timeout / 2)
            ? 'never-settled'
            : 'screen-changed',
        )
      }
      if (time - start > SLOW_NOTICE_MS) {
        onSlow?.(frame)
        onSlow = undefined
      }
    }
    const next = await screen.waitForChange(
      frame,
      Math.min(until - time, isMatch === undefined ? READ_POLL_MS : ABORT_POLL_MS),
    )
    if (next === frame) confirmedAt = now()
    else {
      replaceFrame(next)
      isMatch = matcher.matchPixels(frame, expected)
    }
  }
}
