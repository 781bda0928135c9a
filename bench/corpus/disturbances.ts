import type { Case, Flow } from './flow.ts'
import { CLICKED_WIDGETS, type Change } from './invoice.ts'

/** Returns a random integer from `min` to `max`, inclusive. */
type RandomInteger = (min: number, max: number) => number

type Disturbance = (randomInteger: RandomInteger) => Pick<Case, 'env' | 'wrapperCommand'>

/** Disturbances that apply to every app. */
const COMMON_DISTURBANCES: Record<string, Disturbance> = {
  unchanged: () => ({}),
  'another day': (randomInteger) => ({
    wrapperCommand: ['faketime', '-m', '--exclude-monotonic', '-f', `+${randomInteger(1, 400)}d`],
    // Otherwise Chromium's timed waits return immediately, and file timestamps shift with the fake date.
    env: { FAKETIME_FORCE_MONOTONIC_FIX: '0', NO_FAKE_STAT: '1' },
  }),
}

export const DISTURBANCES = {
  ...COMMON_DISTURBANCES,
  lag: (randomInteger) => {
    const delays = [0, 1].map(() => [randomInteger(1, CLICKED_WIDGETS.length), randomInteger(0, 3000)])
    return { env: { INVOICE_LAG: JSON.stringify(Object.fromEntries(delays)) } }
  },
  'slow start': (randomInteger) => ({ env: { INVOICE_BLANK_MS: String(randomInteger(500, 3000)) } }),
} satisfies Record<string, Disturbance>

/** Harmless changes of text, for the `ids` scene: an id of 1 to 9 digits, and a loading state of up to 3 s. */
export function createTextVariation(randomInteger: RandomInteger): Record<string, string> {
  const loading: Change = {
    on: 'calculated',
    duration: randomInteger(500, 3000),
    set: { toast: { hidden: false, text: 'Loading prices' } },
  }
  return {
    INVOICE_ID: String(randomInteger(1, 10 ** randomInteger(1, 9) - 1)),
    INVOICE_CHANGE: JSON.stringify(loading),
  }
}

/** Returns the flow's disturbance number `index`. The duration of spinners and progress bars is always randomized. */
export function createDisturbedCase(flow: Flow, index: number, randomInteger: RandomInteger): Case {
  const choices = Object.entries<Disturbance>(flow.env?.INVOICE_FEATURE ? DISTURBANCES : COMMON_DISTURBANCES)
  const [label, disturb] = choices[index % choices.length]!
  const { env, wrapperCommand } = disturb(randomInteger)
  const textEnv = flow.textPatterns && createTextVariation(randomInteger)
  return {
    flow,
    label,
    wrapperCommand,
    env: { ...env, ...textEnv, INVOICE_BUSY_MS: String(randomInteger(100, 3500)) },
  }
}
