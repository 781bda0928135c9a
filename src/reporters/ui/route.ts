import { useLayoutEffect, useState } from 'preact/hooks'

/** The page state that the URL fragment stores, so that links, reloads and Back restore it. */
export interface Route {
  test?: string
  /** The index in the timeline of `test`. */
  step?: number
  /** The name of the step filter of `test`. */
  filter?: string
  /** The tag and the search query that filter the test list. */
  tag?: string
  search?: string
  /** On the review page: the id of the current change, and the decided ids joined by dots. */
  change?: string
  kept?: string
  rejected?: string
}

function readRoute(): Route {
  const {
    test,
    step = '',
    filter,
    tag,
    search,
    change,
    kept,
    rejected,
  } = Object.fromEntries(new URLSearchParams(location.hash.slice(1)))
  return {
    test,
    step: /^\d+$/.test(step) ? Number(step) : undefined,
    filter,
    tag,
    search,
    change,
    kept,
    rejected,
  }
}

/** The fragment of the current route with `changes` applied. */
function formatRoute(changes: Route): string {
  const fields = Object.entries({ ...readRoute(), ...changes })
    .filter(([, value]) => value !== undefined && value !== '')
    .map(([name, value]) => [name, String(value)])
  return `#${new URLSearchParams(fields)}`
}

/** The link to `step` of `test`. It keeps the test list's filters, and drops the step filter. */
export function getRouteHash(test: string, step?: number): string {
  return formatRoute({ test, step, filter: undefined })
}

/** The link to the run's distinct changes. */
export function getChangesHash(): string {
  return formatRoute({ test: undefined, step: undefined, filter: undefined })
}

/** Adds a history entry, as a click on the test's link does. */
export function openTest(test: string): void {
  history.pushState(null, '', getRouteHash(test))
  dispatchEvent(new Event('popstate'))
}

/** Replaces the current history entry, so that Back returns to the previous test and not to the previous step. */
export function updateRoute(changes: Route): void {
  history.replaceState(null, '', formatRoute(changes))
  dispatchEvent(new Event('popstate'))
}

/** Subscribes to `popstate`, which fires synchronously on a link click. A key event can precede `hashchange`. */
export function useRoute(): Route {
  const [route, setRoute] = useState(readRoute)
  useLayoutEffect(() => {
    const listener = (): void => setRoute(readRoute())
    addEventListener('popstate', listener)
    // The effects of child components run first, and may have updated the route.
    listener()
    return () => removeEventListener('popstate', listener)
  }, [])
  return route
}
