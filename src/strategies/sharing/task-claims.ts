import type { Cassette } from '../../cassette/cassette.ts'
import { FrameReader } from '../../cassette/frame-reader.ts'
import type { SharedTask, SharedTaskStore, TaskClaim } from '../../cassette/shared-task-store.ts'
import { getStoredFrames } from '../../cassette/timeline.ts'
import { computeHash } from '../../core/hash.ts'
import { waitUntilStable } from '../../core/stability.ts'
import { inBackground, now, sleep } from '../../core/time.ts'
import type { LiveDesktop } from '../../executor/live-desktop.ts'
import { SETTLE_MS } from '../../vision/stability/activity-tracker.ts'
import { ScreenMatcher } from '../../vision/text/screen-matcher.ts'
import { waitForScreen } from '../../vision/wait.ts'
import { Checkpoint } from '../checkpoint.ts'
import type { StrategyContext } from '../strategy.ts'

const POLL_INTERVAL_MS = 50
const START_SCREEN_STABILITY = { stableMs: 400, timeoutMs: 1000 }
/** Two start screens that differ in more rows than a caret or a spinner covers are not worth waiting for. */
const MAX_DIFFERENT_ROW_COUNT = 64

interface OwnClaim {
  claimId: string
  startIndex: number
}

/** Decides whether one test reuses a task or records it, and publishes the tasks that it records. */
export class TaskClaims {
  readonly #store: SharedTaskStore
  readonly #context: StrategyContext
  readonly #reusedClaimIds = new Set<string>()
  #ownClaims: OwnClaim[] = []

  constructor(store: SharedTaskStore, context: StrategyContext) {
    this.#store = store
    this.#context = context
  }

  /**
   * Resolves to another test's recording of `taskKey` that starts on the live screen, and waits for one that is in
   * progress. Otherwise claims the task, which this test then records from its entry `startIndex`.
   */
  async findOrClaimTask(
    taskKey: string,
    startIndex: number,
    desktop: LiveDesktop,
  ): Promise<SharedTask | undefined> {
    await desktop.waitForFirstPaint()
    // The recorder needs this long before its first input, so waiting for a match costs no time.
    const matchDeadline = now() + SETTLE_MS
    const rowHashes = inBackground(hashStableScreen(desktop))
    for (let slot = 0; ; slot++) {
      const claimId = `${taskKey}-${slot}`
      if (this.#store.tryClaim(claimId)) {
        const ownClaim = { claimId, startIndex }
        this.#ownClaims.push(ownClaim)
        void inBackground(this.#publishStartScreen(ownClaim, rowHashes))
        return undefined
      }
      if (this.#reusedClaimIds.has(claimId)) continue
      const claim = await this.#waitForClaim(claimId, rowHashes)
      const task = claim && this.#store.openTask(claim)
      if (task && (await this.#showsFirstFrame(task, desktop, matchDeadline))) {
        this.#reusedClaimIds.add(claimId)
        return task
      }
    }
  }

  get hasOwnClaims(): boolean {
    return this.#ownClaims.length > 0
  }

  /** Finishes this test's claims. `cassette` ends with the completed task, and is undefined if the task failed. */
  finishClaims(cassette?: Cassette): void {
    for (const { claimId, startIndex } of this.#ownClaims.slice()) {
      if (cassette) this.#store.publishTask(claimId, { cassette, startIndex })
      else this.#store.updateClaim(claimId, { isFinished: true })
      this.#ownClaims.shift()
    }
  }

  async #publishStartScreen(ownClaim: OwnClaim, pendingHashes: Promise<string[]>): Promise<void> {
    const rowHashes = await pendingHashes
    if (this.#ownClaims.includes(ownClaim)) this.#store.updateClaim(ownClaim.claimId, { rowHashes })
  }

  /** Resolves to the finished claim, or to undefined if this test should not wait for it. */
  async #waitForClaim(claimId: string, pendingHashes: Promise<string[]>): Promise<TaskClaim | undefined> {
    for (let hasPrintedNotice = false; ; await sleep(POLL_INTERVAL_MS, this.#context.signal)) {
      const claim = this.#store.readClaim(claimId)
      if (claim?.isFinished) return claim
      // Two tests that each hold a claim could wait for each other.
      if (this.hasOwnClaims) return undefined
      const otherHashes = claim?.rowHashes
      if (!otherHashes) continue
      const differentRows = (await pendingHashes).filter((hash, y) => hash !== otherHashes[y])
      if (differentRows.length > MAX_DIFFERENT_ROW_COUNT) return undefined
      if (!hasPrintedNotice)
        this.#context.printNotice('waiting for another test that is recording the same task')
      hasPrintedNotice = true
    }
  }

  async #showsFirstFrame(
    { cassette, startIndex }: SharedTask,
    desktop: LiveDesktop,
    deadline: number,
  ): Promise<boolean> {
    const { entries } = cassette.data
    const firstIndex = getStoredFrames(entries.slice(0, startIndex)).length
    const frameIndex = getStoredFrames(entries).findIndex(
      ({ skipped }, index) => index >= firstIndex && !skipped,
    )
    if (frameIndex < 0) return false
    const reference = await new FrameReader(cassette).readFrame(frameIndex)
    const { outcome } = await waitForScreen(desktop.machine.driver, {
      expected: new Checkpoint(this.#context).buildExpectation(reference, { matchTimeout: 0, hold: 0 }),
      matcher: new ScreenMatcher(),
      timeout: Math.max(0, deadline - now()),
      hold: 0,
      signal: this.#context.signal,
    })
    return outcome === 'matched'
  }
}

async function hashStableScreen({ screen, ignored }: LiveDesktop): Promise<string[]> {
  const { rows } = await waitUntilStable(screen, { ...START_SCREEN_STABILITY, ignored })
  return rows.map((row) => computeHash(row).slice(0, 2))
}
