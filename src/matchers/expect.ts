import { expect } from 'vitest'
import { toHavePerformed, type StepPattern } from './to-have-performed.ts'
import { toHaveText, type ToHaveTextOptions } from './to-have-text.ts'
import { toMatchScreen } from './to-match-screen.ts'

declare module 'vitest' {
  interface Matchers {
    /** Waits for the desktop's screen to be the one that was recorded here, and to stay so for `hold`. */
    toMatchScreen(name?: string): Promise<void>
    /** Waits until the desktop's live screen shows the text. A string matches whole words and numbers. */
    toHaveText(text: string | RegExp, options?: ToHaveTextOptions): Promise<void>
    /** Whether a run has a step with these fields, such as `{ action: 'type', text: '9' }`. */
    toHavePerformed(step: StepPattern): void
  }
}

export function registerMatchers(): void {
  expect.extend({ toMatchScreen, toHaveText, toHavePerformed })
}
