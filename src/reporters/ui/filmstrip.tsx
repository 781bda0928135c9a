import { useLayoutEffect, useRef } from 'preact/hooks'
import { formatDuration } from './model/format.ts'
import { isPartlyCompared, getItemLabel, type TimelineItem } from './model/timeline-items.ts'
import { getNamedImage } from './model/screen-image.ts'
import { Thumbnail } from './screen/thumbnail.tsx'

interface Props {
  label: string
  /** Whether `label` is visible, and not only an accessible name. */
  showsLabel: boolean
  items: TimelineItem[]
  current: TimelineItem | undefined
  /** The name of the thumbnail image for the stop point. */
  actual?: string
  onSelect: (index: number) => void
}

const BADGE_TONES: Record<string, string> = { changed: 'info', added: 'info', live: 'info', dropped: 'warn' }

export function StatusBadge({ status }: Pick<TimelineItem, 'status'>) {
  return status ? <span class={`badge ${BADGE_TONES[status] ?? 'danger'}`}>{status}</span> : null
}

export function Filmstrip({ label, showsLabel, items, current, actual, onSelect }: Props) {
  const listRef = useRef<HTMLOListElement>(null)
  const tabStop = items.find((item) => item === current) ?? items[0]

  useLayoutEffect(() => {
    const list = listRef.current!
    const button = list.querySelector<HTMLElement>('[aria-current=true]')
    if (!button) return
    if (list.contains(document.activeElement)) button.focus({ preventScroll: true })
    const left = button.offsetLeft - list.scrollLeft
    if (left < 0 || left + button.offsetWidth > list.clientWidth)
      list.scrollLeft = button.offsetLeft - (list.clientWidth - button.offsetWidth) / 2
  }, [current?.index, items.length])

  return (
    <div class="strip">
      {showsLabel && (
        <span class="muted" aria-hidden="true">
          {label}
        </span>
      )}
      <ol ref={listRef} aria-label={label}>
        {items.map((item) => {
          const { index, step, before, isStopPoint, status, isUnreached, durationMs } = item
          const screenImage = isStopPoint && actual ? getNamedImage(actual) : before?.screenImage
          const time = isUnreached
            ? 'not reached'
            : step && !isStopPoint && formatDuration(durationMs ?? step.duration)
          return (
            <li key={index}>
              <button
                class={isUnreached ? 'unreached' : status}
                title={getItemLabel(item)}
                aria-current={item === current}
                tabIndex={item === tabStop ? 0 : -1}
                onClick={() => onSelect(index)}
              >
                {screenImage ? (
                  <Thumbnail screenImage={screenImage} call={step?.call} />
                ) : (
                  <span class="thumbnail">{step?.call?.tool}</span>
                )}
                <span class="step-title">
                  {step?.step !== undefined && <b>{step.step}</b>} {item.title}
                </span>
                <span class="badges">
                  <StatusBadge status={status} />
                  {isPartlyCompared(item) && (
                    <span class="badge warn">{before?.skipped ? 'not compared' : 'partly compared'}</span>
                  )}
                </span>
                {time && <span class="time">{time}</span>}
              </button>
            </li>
          )
        })}
      </ol>
    </div>
  )
}
