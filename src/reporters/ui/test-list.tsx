import { useEffect, useLayoutEffect, useRef } from 'preact/hooks'
import type { ReportTest } from '../report-data.ts'
import { useShortcuts } from './shortcuts.ts'
import { formatDuration, getErrorHeadline } from './model/format.ts'
import { getRouteHash, openTest, updateRoute, type Route } from './route.ts'
import { Icon } from './widgets.tsx'

const ALL_TESTS = 'all'

/** The filter tags of a test. The first is its state. */
export function getTestTags({ state, trace, failedAttempt }: ReportTest): string[] {
  const tags: string[] = [state]
  if (failedAttempt) tags.push('flaky')
  if (trace?.drift?.rows.some((row) => !row.agrees)) tags.push('drifted')
  if (trace?.changed && state === 'passed') tags.push('changed')
  if (trace?.desktop === 'recorded' && !trace.drift && state !== 'stored') tags.push('agent only')
  return tags
}

function matchesQuery(test: ReportTest, query: string): boolean {
  if (!query) return true
  const steps = test.trace?.recording?.steps ?? []
  const stepTexts = steps.flatMap(({ title, task, completion }) => [title, task, completion])
  const text = [test.name, test.file, test.project, ...test.errors, ...new Set(stepTexts)]
    .join('\n')
    .toLowerCase()
  return query
    .toLowerCase()
    .split(/\s+/)
    .every((word) => text.includes(word))
}

interface Props {
  tests: ReportTest[]
  current: ReportTest | undefined
  route: Route
}

export function TestList({
  tests,
  current,
  route: { tag: selectedTag = ALL_TESTS, search: query = '' },
}: Props) {
  const searchRef = useRef<HTMLInputElement>(null)
  const listRef = useRef<HTMLUListElement>(null)
  const testsByTag = new Map<string, ReportTest[]>()
  for (const test of tests)
    for (const tag of [ALL_TESTS, ...getTestTags(test)]) {
      if (!testsByTag.has(tag)) testsByTag.set(tag, [])
      testsByTag.get(tag)!.push(test)
    }
  const filterTests = (tag: string) =>
    (testsByTag.get(tag) ?? tests).filter((test) => matchesQuery(test, query))
  const visibleTests = filterTests(selectedTag)
  const selectAdjacentTest = (offset: number): void => {
    const next = visibleTests[visibleTests.findIndex((test) => test === current) + offset]
    if (next) openTest(next.id)
  }
  const selectTag = (tag: string): void => {
    const matchingTests = filterTests(tag)
    if (matchingTests[0] && !matchingTests.some((test) => test === current)) openTest(matchingTests[0].id)
    updateRoute({ tag: tag === ALL_TESTS ? undefined : tag })
  }
  const handleSearchKey = (event: KeyboardEvent): void => {
    if (event.isComposing || (event.key !== 'Enter' && event.key !== 'Escape')) return
    event.preventDefault()
    searchRef.current?.blur()
    if (event.key === 'Enter' && visibleTests[0]) openTest(visibleTests[0].id)
  }

  // A tag that no test has any more has no button to clear it. The live page starts with no tests.
  const isTagObsolete = tests.length > 0 && !testsByTag.has(selectedTag)
  useLayoutEffect(() => {
    if (isTagObsolete) updateRoute({ tag: undefined })
  }, [isTagObsolete])

  useShortcuts({
    '/': () => searchRef.current?.focus(),
    j: () => selectAdjacentTest(1),
    k: () => selectAdjacentTest(-1),
  })
  useEffect(() => {
    listRef.current?.querySelector('[aria-current=true]')?.scrollIntoView({ block: 'nearest' })
  }, [current?.id])

  return (
    <nav class="tests" aria-label="Tests">
      <input
        ref={searchRef}
        type="search"
        placeholder="Search tests, steps and errors"
        aria-label="Search tests, steps and errors"
        value={query}
        onInput={(event) => updateRoute({ search: event.currentTarget.value })}
        onKeyDown={handleSearchKey}
      />
      <div class="filters" role="group" aria-label="Filter tests">
        {Array.from(testsByTag, ([tag, { length }]) => (
          <button key={tag} data-tag={tag} aria-pressed={tag === selectedTag} onClick={() => selectTag(tag)}>
            <b>{length}</b> {tag}
          </button>
        ))}
      </div>
      <ul ref={listRef}>
        {visibleTests.map((test) => (
          <li key={test.id}>
            <a href={getRouteHash(test.id)} aria-current={test === current}>
              <Icon name={test.state} />
              <span class="name">{test.name}</span>
              <span class="duration muted">{test.duration > 0 && formatDuration(test.duration)}</span>
              <span class="subtitle muted">
                {getTestTags(test)
                  .slice(1)
                  .map((tag) => (
                    <span class={`badge ${tag === 'drifted' || tag === 'flaky' ? 'bad' : 'info'}`}>
                      {tag}
                    </span>
                  ))}
                {test.project && `[${test.project}] `}
                {test.file}
              </span>
              {test.state === 'failed' && test.errors[0] && (
                <span class="subtitle bad">{getErrorHeadline(test.errors[0])}</span>
              )}
            </a>
          </li>
        ))}
        {visibleTests.length === 0 && tests.length > 0 && <li class="empty">No test matches.</li>}
      </ul>
      <p class="shortcuts muted">
        <kbd>j</kbd> <kbd>k</kbd> test · <kbd>←</kbd> <kbd>→</kbd> step · <kbd>space</kbd> play
      </p>
    </nav>
  )
}
