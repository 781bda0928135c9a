import { toRect } from '../../../core/geometry.ts'
import { getAutomaticMasks } from '../../../core/mask-list.ts'
import type { Mask } from '../../../core/mask.ts'
import type { StoredFrame } from '../../../core/timeline.ts'
import type { Trace } from '../../../core/trace.ts'

/** An area that need not equal the recorded pixels. */
export interface MaskedArea extends Mask {
  reason: string
  /** A placeholder's field is compared `sometimes`, and an area that blinks is compared with `both` of its variants. */
  compared: 'never' | 'sometimes' | 'both'
}

export const SKIP_DESCRIPTIONS = {
  passing: 'Not compared: Claude only waited or looked again',
  superseded: 'Not compared: the next frame shows this state once it had settled',
}

export function getMaskedAreas(
  frame: StoredFrame | undefined,
  ignored: Trace['ignored'],
  index: number,
): MaskedArea[] {
  if (!frame) return []
  return [
    ...ignored
      .filter(({ from, to }) => from <= index && index < to)
      .map(({ rect }): MaskedArea => ({ ...rect, reason: 'left out by desktop.ignore', compared: 'never' })),
    ...getAutomaticMasks(frame).map(({ reason, isConditional, ...mask }): MaskedArea => ({
      ...mask,
      reason,
      compared: isConditional ? 'sometimes' : 'never',
    })),
    ...(frame.alternates ?? []).map((patch): MaskedArea => ({
      ...toRect(patch),
      reason: 'blinks, so either look passes',
      compared: 'both',
    })),
  ]
}
