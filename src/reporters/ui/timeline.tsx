import type { ComponentChildren } from 'preact'
import { useLayoutEffect, useMemo, useState } from 'preact/hooks'
import { formatCount } from '../../core/text.ts'
import type { ReportTest } from '../report-data.ts'
import { Filmstrip } from './filmstrip.tsx'
import { useShortcuts } from './shortcuts.ts'
import { ALL_STEPS, formatFilterLabel, getStepFilters, NOT_COMPARED } from './model/step-filters.ts'
import { getInitialIndex, type TimelineItem } from './model/timeline-items.ts'
import { updateRoute } from './route.ts'
import { Icon } from './widgets.tsx'

const PLAYBACK_MS = 600

interface Props {
  test: ReportTest
  items: TimelineItem[]
  current: TimelineItem
  /** The name of the step filter. */
  filter: string | undefined
  /** The filmstrip of the old recording, if there is one. */
  children: ComponentChildren
}

export function Timeline({ test, items, current, filter = ALL_STEPS, children }: Props) {
  const filters = useMemo(() => getStepFilters(items), [items])
  const [isPlaying, setIsPlaying] = useState(false)
  const activeFilter = filters.get(filter)?.includes(current) ? filter : ALL_STEPS
  const visibleItems = filters.get(activeFilter)!
  const previous = visibleItems.findLast(({ index }) => index < current.index)
  const next = visibleItems.find(({ index }) => index > current.index)
  const maskedItems = filters.get(NOT_COMPARED) ?? []
  const initialItem = items[getInitialIndex(items)]
  const setStep = (step: number | undefined): void => updateRoute({ test: test.id, step })
  const selectItem = (item: TimelineItem | undefined): void => {
    setIsPlaying(false)
    if (item) setStep(item.index)
  }
  const selectInitialItem = (): void => {
    setIsPlaying(false)
    setStep(undefined)
  }
  const togglePlayback = (): void => {
    if (!isPlaying && !next) setStep(visibleItems[0]?.index)
    setIsPlaying(!isPlaying)
  }
  const applyFilter = (name: string): void => {
    const matchingItems = filters.get(name)!
    selectItem(matchingItems.includes(current) ? current : matchingItems[0])
    updateRoute({ filter: name === ALL_STEPS ? undefined : name })
  }

  // A filter is removed once it is empty or excludes `current`.
  useLayoutEffect(() => {
    if (activeFilter !== filter) updateRoute({ filter: undefined })
  }, [activeFilter, filter])

  // `useEffect` cleans up only after the next paint, and a timer that fired before it would undo the user's navigation.
  useLayoutEffect(() => {
    if (!isPlaying) return undefined
    const timer = setTimeout(() => (next ? setStep(next.index) : setIsPlaying(false)), PLAYBACK_MS)
    return () => clearTimeout(timer)
  }, [isPlaying, next?.index])

  useShortcuts({
    ArrowLeft: () => selectItem(previous),
    ArrowRight: () => selectItem(next),
    Home: () => selectItem(visibleItems[0]),
    End: () => selectItem(visibleItems.at(-1)),
    ' ': togglePlayback,
    f: selectInitialItem,
  })

  return (
    <section class="card timeline" aria-label="Timeline">
      <div class="toolbar">
        <div class="button-group">
          <button disabled={!previous} onClick={() => selectItem(previous)}>
            <Icon name="previous" label="Previous step" />
          </button>
          <button onClick={togglePlayback}>
            <Icon name={isPlaying ? 'pause' : 'play'} label={isPlaying ? 'Pause' : 'Play'} />
          </button>
          <button disabled={!next} onClick={() => selectItem(next)}>
            <Icon name="next" label="Next step" />
          </button>
        </div>
        <select
          aria-label="Filter steps"
          value={activeFilter}
          onChange={(event) => applyFilter(event.currentTarget.value)}
        >
          {Array.from(filters, ([name, matchingItems]) => (
            <option key={name} value={name}>
              {formatFilterLabel(name, matchingItems)}
            </option>
          ))}
        </select>
        {initialItem?.isStopPoint && initialItem !== current && (
          <button onClick={selectInitialItem}>
            {initialItem.status === 'live' ? 'Follow the run' : 'Back to the failure'}
          </button>
        )}
        {maskedItems.length > 0 && (
          <button class="badge warn end" onClick={() => applyFilter(NOT_COMPARED)}>
            {formatCount(maskedItems.length, 'screen')} not compared in full
          </button>
        )}
      </div>
      {children}
      <Filmstrip
        label={children ? 'New recording' : 'Steps'}
        showsLabel={Boolean(children)}
        items={visibleItems}
        current={current}
        actual={test.trace?.actual}
        onSelect={(index) => selectItem(items[index])}
      />
    </section>
  )
}
