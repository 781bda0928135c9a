import { useEffect } from 'preact/hooks'
import type { DistinctChange } from '../../core/distinct-change.ts'
import { formatCount } from '../../core/text.ts'
import { ChangeCard } from './change-card.tsx'
import { updateRoute, useRoute } from './route.ts'
import { useShortcuts } from './shortcuts.ts'
import { CopyableCode } from './widgets.tsx'

type Decision = 'kept' | 'rejected'

/** The page of `review --open`. It is a static file, so it builds the command that applies the decisions. */
export function ReviewApp({ changes, command }: { changes: DistinctChange[]; command: string }) {
  const route = useRoute()
  const currentIndex = Math.max(
    0,
    changes.findIndex(({ id }) => id === route.change),
  )
  const listIds = (decision: Decision) => {
    const ids = new Set(route[decision]?.split('.'))
    return changes.map(({ id }) => id).filter((id) => ids.has(id))
  }
  const decisions = { kept: listIds('kept'), rejected: listIds('rejected') }
  const selectChange = (index: number): void => changes[index] && updateRoute({ change: changes[index].id })
  function decide(index: number, decision: Decision): void {
    const { id } = changes[index]!
    const formatIds = (list: Decision) =>
      [...decisions[list].filter((other) => other !== id), ...(list === decision ? [id] : [])].join('.')
    updateRoute({
      kept: formatIds('kept'),
      rejected: formatIds('rejected'),
      change: changes[index + 1]?.id ?? id,
    })
  }
  useShortcuts({
    j: () => selectChange(currentIndex + 1),
    k: () => selectChange(currentIndex - 1),
    a: () => decide(currentIndex, 'kept'),
    r: () => decide(currentIndex, 'rejected'),
  })
  useEffect(() => void (document.title = 'vitest-cua review'), [])

  return (
    <>
      <header class="summary">
        <h1>vitest-cua review</h1>
        <span role="status">
          {formatCount(changes.length, 'distinct change')}: {decisions.kept.length} kept,{' '}
          {decisions.rejected.length} rejected
        </span>
        <span class="muted">
          <kbd>j</kbd> next · <kbd>k</kbd> previous · <kbd>a</kbd> keep · <kbd>r</kbd> reject
        </span>
        {decisions.rejected.length > 0 && (
          <p class="reject-command">
            To apply the rejections, run{' '}
            <CopyableCode text={[command, ...decisions.rejected].join(' --reject ')} />
          </p>
        )}
      </header>
      <main class="review" tabIndex={-1}>
        <ol class="changes">
          {changes.map((change, index) => (
            <ChangeCard key={change.id} change={change} isCurrent={index === currentIndex}>
              <span class="button-group">
                <button
                  aria-pressed={decisions.kept.includes(change.id)}
                  onClick={() => decide(index, 'kept')}
                >
                  Keep
                </button>
                <button
                  class="reject"
                  aria-pressed={decisions.rejected.includes(change.id)}
                  onClick={() => decide(index, 'rejected')}
                >
                  Reject
                </button>
              </span>
            </ChangeCard>
          ))}
        </ol>
      </main>
    </>
  )
}
