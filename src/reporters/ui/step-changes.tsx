import { getTextChanges, type TimelineItem } from './model/timeline-items.ts'
import { TextDiff } from './text-diff.tsx'

/** The old and the new arguments and result of `item`, where they differ. */
export function StepChanges({ item }: { item: TimelineItem }) {
  return getTextChanges(item).map(({ field, oldText, newText }) => (
    <TextDiff key={field} expected={oldText} actual={newText} labels={[`Old ${field}`, `New ${field}`]} />
  ))
}
