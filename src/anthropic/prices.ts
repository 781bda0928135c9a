import type { Usage } from '../core/usage.ts'
import { parseModelId } from './models.ts'

/** USD a million tokens. `cacheWrite` is for the five-minute cache. */
export type Price = { input: number; output: number; cacheWrite: number; cacheRead: number }

const createPrice = (input: number, cacheWrite: number, cacheRead: number, output: number): Price => ({
  input,
  output,
  cacheWrite,
  cacheRead,
})

const HIGHEST_CURRENT_PRICE = createPrice(10, 12.5, 1, 50)

const PRICES: [models: string[], price: Price][] = [
  [['sonnet 5.6', 'sonnet 5.5'], createPrice(2, 2.5, 0.1, 10)],
  [['sonnet 5'], createPrice(2, 2.5, 0.2, 10)],
  [['sonnet 4.6', 'sonnet 4.5', 'sonnet 4'], createPrice(3, 3.75, 0.3, 15)],
  [['opus 5.6', 'opus 5.5'], createPrice(4, 5, 0.2, 20)],
  [['opus 5', 'opus 4.8', 'opus 4.7', 'opus 4.6', 'opus 4.5'], createPrice(5, 6.25, 0.5, 25)],
  [['opus 4.1', 'opus 4'], createPrice(15, 18.75, 1.5, 75)],
  [['haiku 5.5'], createPrice(0.1, 0.125, 0.01, 0.5)],
  [['haiku 4.5'], createPrice(1, 1.25, 0.1, 5)],
  [['fable 5.2'], createPrice(8, 10, 0.2, 40)],
  [['fable 5.1'], createPrice(10, 12.5, 0.25, 50)],
  [['fable 5'], HIGHEST_CURRENT_PRICE],
]

/**
 * What one request cost, in USD. A model with no known price is priced as the most expensive current one, so that budgets still
 * stop it. An override holds for every spelling of its model's id.
 */
export function calculateCost(model: string, usage: Usage, overrides: Record<string, Price> = {}): number {
  const name = getModelName(model)
  const overrideEntries = Object.entries(overrides)
  const override =
    overrideEntries.find(([id]) => id === model) ?? overrideEntries.find(([id]) => getModelName(id) === name)
  if (override) return applyPrice(usage, override[1])
  const listPrice = PRICES.find(([models]) => models.includes(name))?.[1] ?? HIGHEST_CURRENT_PRICE
  const isLongPrompt = name === 'haiku 5.5' && usage.input + usage.cacheWrite + usage.cacheRead > 100_000
  return applyPrice(usage, listPrice) * (isLongPrompt ? 5 : 1)
}

function getModelName(model: string): string {
  const id = parseModelId(model)
  return id ? `${id.family} ${id.version}` : model
}

function applyPrice(usage: Usage, { input, output, cacheWrite, cacheRead }: Price): number {
  return (
    (usage.input * input +
      usage.output * output +
      usage.cacheWrite * cacheWrite +
      usage.cacheRead * cacheRead) /
    1e6
  )
}
