import { getActionName } from '../../../core/call.ts'
import { formatCount } from '../../../core/text.ts'
import { countItems, isPartlyCompared, type TimelineItem } from './timeline-items.ts'

export const ALL_STEPS = 'All steps'
export const NOT_COMPARED = 'Not compared'
const ERROR_STATUSES = new Set<TimelineItem['status']>(['diverged', 'failed', 'drifted'])

/** In menu order. Each returns the name of the filter that includes `item`, if there is one. */
const CLASSIFIERS: ((item: TimelineItem) => string | false | undefined)[] = [
  ({ step, status }) => (step?.outcome?.error || ERROR_STATUSES.has(status)) && 'Errors',
  ({ isModified }) => isModified && 'Changed',
  (item) => isPartlyCompared(item) && NOT_COMPARED,
  ({ step }) => (step?.call ? `Tool: ${step.call.tool}` : step && 'Screen checks'),
  ({ step }) => step?.call?.tool === 'computer' && `Action: ${getActionName(step.call)}`,
]

/** The non-empty subsets of `items`, by filter name. */
export function getStepFilters(items: TimelineItem[]): Map<string, TimelineItem[]> {
  const filters = new Map([[ALL_STEPS, items]])
  for (const classify of CLASSIFIERS)
    for (const [name, group] of Map.groupBy(items, classify)) if (name) filters.set(name, group)
  return filters
}

/** Such as `All steps (10 + 2 screen checks)`. */
export function formatFilterLabel(name: string, items: TimelineItem[]): string {
  const { stepCount, checkCount } = countItems(items)
  if (stepCount === 0 && name !== ALL_STEPS) return `${name} (${items.length})`
  return `${name} (${stepCount}${checkCount > 0 ? ` + ${formatCount(checkCount, 'screen check')}` : ''})`
}
