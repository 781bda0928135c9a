import type { EntryOf } from '../../cassette/schema.ts'
import { applyPatch, createBlankFrame, cropFrame, type Frame } from '../../core/frame.ts'
import { getBounds } from '../../core/geometry.ts'
import { parseRegion } from '../../session/region.ts'

/** Returns the part of `frame` that the question `run` is about: its `region`, or else all of it. */
export function cropToQuestionRegion(frame: Frame, run: EntryOf<'run'>): Frame {
  const region = parseRegion(`agent.${run.kind}`, run.prompt.region, frame)
  return region ? applyPatch(createBlankFrame(region), getBounds(region), cropFrame(frame, region)) : frame
}
