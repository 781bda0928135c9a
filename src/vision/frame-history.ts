import type { Frame } from '../core/frame.ts'

/** A frame that was on the screen for less time is part of a repaint or an animation. */
const MIN_DURATION_MS = 100
const MAX_FRAME_COUNT = 16

/** A frame that the screen showed for at least `durationMs`, and that was then replaced. */
export interface TransientFrame {
  frame: Frame
  durationMs: number
}

/** Adds `transient` to `history`, which keeps the `MAX_FRAME_COUNT` longest-lived frames, longest first. */
export function addTransientFrame(history: TransientFrame[], transient: TransientFrame): void {
  if (transient.durationMs < MIN_DURATION_MS) return
  history.push(transient)
  history.sort((a, b) => b.durationMs - a.durationMs).splice(MAX_FRAME_COUNT)
}
