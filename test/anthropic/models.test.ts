import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { NO_USAGE } from '../../src/core/usage.ts'
import {
  DEFAULT_MODEL,
  getToolVersion,
  getMaxImageCount,
  getScreenshotSize,
} from '../../src/anthropic/models.ts'
import { calculateCost } from '../../src/anthropic/prices.ts'

test.for([
  [DEFAULT_MODEL, 'computer_toolset_20260801', 600],
  ['claude-opus-4-8', 'computer_toolset_20260801', 600],
  ['claude-fable-5', 'computer_toolset_20260801', 600],
  ['claude-opus-5@20260701', 'computer_toolset_20260801', 600],
  ['claude-ballad-12', 'computer_toolset_20260801', 600],
  ['my-deployment', 'computer_toolset_20260801', 600],
  ['global.anthropic.claude-sonnet-5-5', 'computer_20251124', 600],
  ['claude-opus-4-7', 'computer_20251124', 600],
  ['claude-sonnet-4-6', 'computer_20251124', 600],
  ['claude-opus-4-5-20251101', 'computer_20251124', 100],
  ['claude-sonnet-4-5@20250929', 'computer_20250124', 100],
  ['us.anthropic.claude-haiku-4-5-20251001-v1:0', 'computer_20250124', 100],
  ['claude-opus-4-20250514', 'computer_20250124', 100],
  ['claude-3-7-sonnet-latest', 'computer_20250124', 100],
  ['anthropic.claude-3-5-sonnet-20241022-v2:0', 'computer_20241022', 100],
])('%s uses %s and accepts %i images', ([model, dialect, images]) => {
  expect([getToolVersion(model), getMaxImageCount(model)]).toEqual([dialect, images])
})

test.for([
  [DEFAULT_MODEL, [1280, 800], [1280, 800]],
  [DEFAULT_MODEL, [1920, 1080], [1920, 1080]],
  [DEFAULT_MODEL, [3840, 2160], [2000, 1125]],
  ['claude-haiku-4-5', [1920, 1080], [1456, 819]],
])('getScreenshotSize for %s scales %j to %j', ([model, [width, height], view]) => {
  expect(Object.values(getScreenshotSize(model, { width, height }))).toEqual(view)
})

test('a screenshot is never upscaled, keeps its aspect ratio and fits the limits of a long run', async () => {
  const side = fc.integer({ min: 1, max: 8192 })
  const models = fc.constantFrom([DEFAULT_MODEL, 2000, 4784], ['claude-sonnet-4-6', 1568, 1568])
  await fc.assert(
    fc.property(models, side, side, ([model, maxSide, maxTokenCount], width, height) => {
      const view = getScreenshotSize(model, { width, height })
      expect(view.width).toBeLessThanOrEqual(Math.min(width, maxSide))
      expect(view.height).toBeLessThanOrEqual(Math.min(height, maxSide))
      expect(Math.ceil(view.width / 28) * Math.ceil(view.height / 28)).toBeLessThanOrEqual(maxTokenCount)
      expect(Math.abs(view.width * height - view.height * width)).toBeLessThanOrEqual(Math.max(width, height))
    }),
    { seed: 5 },
  )
})

const usage = { input: 1000, output: 100, cacheWrite: 2000, cacheRead: 10_000 }

test('calculateCost prices each kind of token, under any spelling of the model', () => {
  expect(calculateCost(DEFAULT_MODEL, usage)).toBeCloseTo(0.002 + 0.001 + 0.005 + 0.001, 10)
  expect(calculateCost('eu.anthropic.claude-haiku-4-5-20251001-v1:0', usage)).toBeCloseTo(0.005, 10)
})

test.for([
  ['claude-opus-4-1-20250805', 90],
  ['claude-opus-4-20250514', 90],
  ['claude-sonnet-4-5', 18],
  ['claude-sonnet-4-20250514', 18],
])('%s costs $%d for a million input and a million output tokens', ([model, cost]) => {
  expect(calculateCost(model, { ...NO_USAGE, input: 1e6, output: 1e6 })).toBe(cost)
})

test('Haiku 5.5 costs five times as much past 100,000 prompt tokens', () => {
  expect(calculateCost('claude-haiku-5-5', { ...NO_USAGE, input: 100_000 })).toBeCloseTo(0.01, 10)
  expect(calculateCost('claude-haiku-5-5', { ...NO_USAGE, input: 100_000, cacheRead: 1000 })).toBeCloseTo(
    0.05005,
    10,
  )
})

test.for(['claude-sonnet-9', 'my-deployment', 'constructor'])(
  'the unknown model %s gets the highest price',
  (model) => {
    expect(calculateCost(model, usage)).toBeCloseTo(0.01 + 0.005 + 0.025 + 0.01, 10)
  },
)

test('a price override takes precedence, also for a dated id of its model', () => {
  const priceOverrides = { 'claude-haiku-4-5': { input: 1000, output: 0, cacheWrite: 0, cacheRead: 0 } }
  expect(calculateCost('claude-haiku-4-5-20251001', usage, priceOverrides)).toBe(1)
  expect(calculateCost(DEFAULT_MODEL, usage, priceOverrides)).toBe(calculateCost(DEFAULT_MODEL, usage))
})
