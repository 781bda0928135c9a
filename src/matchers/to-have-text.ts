import type { MatcherState } from 'vitest'
import type { Rect } from '../core/geometry.ts'
import { TextMatchError } from '../session/failure.ts'

export interface ToHaveTextOptions {
  /** Searches only the words whose center is in this rectangle. */
  region?: Rect
  /** Milliseconds to wait for the text. Default: `matchTimeout`. */
  timeout?: number
}

type TextCheck = (text: unknown, options: ToHaveTextOptions | undefined, isPresent: boolean) => Promise<void>

const textChecks = new WeakMap<object, TextCheck>()

/** Registers the function that waits until a desktop shows a text, or does not. */
export function registerTextCheck(desktop: object, check: TextCheck): void {
  textChecks.set(desktop, check)
}

export async function toHaveText(
  this: MatcherState,
  received: object,
  text: unknown,
  options?: ToHaveTextOptions,
) {
  const check = textChecks.get(received)
  if (!check)
    throw new TypeError("toHaveText takes the desktop fixture: await expect(desktop).toHaveText('Saved').")
  const isPresent = !this.isNot
  try {
    await check(text, options, isPresent)
    return { pass: isPresent, message: () => '' }
  } catch (error) {
    if (error instanceof TextMatchError) return { pass: !isPresent, message: () => error.message }
    throw error
  }
}
