import type { MatcherState } from 'vitest'

type ScreenChecker = (name: string | undefined, isSoft: boolean) => Promise<unknown>

const checks = new WeakMap<object, ScreenChecker>()

/** Registers the function that compares the screen of `desktop` with its cassette. */
export function registerScreenCheck(desktop: object, check: ScreenChecker): void {
  checks.set(desktop, check)
}

/** A mismatch throws instead of returning `pass: false`: a divergence fails the test even if it is caught. */
export async function toMatchScreen(this: MatcherState, received: object, name?: string) {
  const check = checks.get(received)
  if (!check)
    throw new TypeError('toMatchScreen takes the desktop fixture: await expect(desktop).toMatchScreen().')
  if (this.isNot)
    throw new TypeError('toMatchScreen has no .not: a cassette holds only what the screen should be.')
  if (name !== undefined && typeof name !== 'string')
    throw new TypeError(`toMatchScreen: name must be a string, and got ${typeof name}.`)
  await check(name, this.soft === true)
  return { pass: true, message: () => '' }
}
