import type { TestContext } from 'vitest'
import { isObject } from '../core/json.ts'

const fixtureNames = new Set(['cuaSession', 'desktop', 'agent', 'cassette'])

/** Takes the first argument of `extend`: a fixture's name, or an object of fixtures. */
export function registerFixtureNames(definition: unknown): void {
  const names =
    typeof definition === 'string' ? [definition] : isObject(definition) ? Object.keys(definition) : []
  for (const name of names) fixtureNames.add(name)
}

/**
 * Vitest keeps each test's context until its file ends, and the fixture values on it reference the attempt's frames.
 * This removes them, the user's own included, since those may reference `desktop`. A retry creates them again.
 */
export function releaseFixturesAfterTest({
  task,
  onTestFinished,
  onTestFailed,
}: Pick<TestContext, 'task' | 'onTestFinished' | 'onTestFailed'>): void {
  const releaseFixtures = () => {
    for (const name of fixtureNames) Reflect.deleteProperty(task.context, name)
  }
  // Hooks run in reverse order of registration, and `onTestFailed` hooks run after all `onTestFinished` hooks.
  onTestFinished(() => {
    if (task.result?.state !== 'fail') releaseFixtures()
  })
  onTestFailed(releaseFixtures)
}
