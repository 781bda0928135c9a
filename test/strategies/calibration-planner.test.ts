import { describe, expect, test } from 'vitest'
import { Planner, type PlannerOptions } from '../../src/strategies/calibration/planner.ts'
import { getTrialClock } from '../../src/strategies/calibration/trial-clock.ts'
import type { Mismatch, Trial, TrialResult } from '../../src/strategies/calibration/trial.ts'

type SimulatedApp = (trial: Trial, trialIndex: number) => Partial<TrialResult> | false

const ALTERNATIVE = { index: 5, patch: { x: 0, y: 0, width: 1, height: 1, image: '0123456789abcdef' } }

/** Calibrates a cassette of ten inputs against `app`, which returns false for a trial without a difference. */
function calibrate(app: SimulatedApp, options: Partial<PlannerOptions> = {}) {
  const recordedPauses = new Map(Array.from({ length: 10 }, (_, index) => [index, 3000]))
  const planner = new Planner({ recordedPauses, canSetClock: true, isThorough: false, ...options })
  const plan = planner.createPlan()
  const trials: Trial[] = []
  let result: TrialResult | undefined
  let next = plan.next()
  for (; !next.done; next = plan.next(result)) {
    result = { alternatives: [], hasNewPatterns: false, showsDate: false, ...app(next.value, trials.length) }
    trials.push(next.value)
  }
  const delays = Object.fromEntries(planner.delays)
  return { passed: next.value, planner, delays, trials, lastResult: result! }
}

const failAt = (index: number, cause: Mismatch['cause'] = 'screen') => ({ mismatch: { index, cause } })
const isTooEarly = ({ delays }: Trial, index: number, neededMs: number) => (delays.get(index) ?? 0) < neededMs

/** Shows `ALTERNATIVE` in place of the recorded frame. */
function showAlternative({ alternatives, collectsAlternatives }: Trial) {
  return (
    alternatives.length === 0 && { ...failAt(5), alternatives: collectsAlternatives ? [ALTERNATIVE] : [] }
  )
}

test('an app without differences needs one replay, which runs on another date and stores nothing', () => {
  const { passed, planner, delays, trials } = calibrate(() => false)
  expect([passed, planner.clock, delays]).toEqual([true, 'unchanged', {}])
  expect(trials.map(({ clock }) => clock)).toEqual(['other-date'])
})

test('a thorough calibration runs three replays, one of them under load', () => {
  const { trials } = calibrate(() => false, { isThorough: true })
  expect(trials.map(({ isUnderLoad }) => isUnderLoad)).toEqual([false, true, false])
})

describe('delays', () => {
  test.for([
    { needed: { 4: 300 }, expected: { 4: 800 } },
    { needed: { 4: 1000 }, expected: { 4: 2000 } },
    { needed: { 4: 2500 }, expected: { 4: 3700 } },
    { needed: { 4: 3500 }, expected: { 4: 4700 } },
    { needed: { 1: 300 }, expected: { 1: 800 } },
    { needed: { 0: 300, 3: 300 }, expected: { 0: 800, 3: 800 } },
  ])('an app that needs $needed gets $expected', ({ needed, expected }) => {
    const { passed, delays, planner } = calibrate(
      (trial) =>
        Object.entries(needed).some(([index, ms]) => isTooEarly(trial, Number(index), ms)) && failAt(5),
    )
    expect([passed, delays, planner.clock]).toEqual([true, expected, 'unchanged'])
  })

  test('independent races each get their own delay', () => {
    const { delays } = calibrate(
      (trial) =>
        (isTooEarly(trial, 2, 300) && failAt(3)) || (isTooEarly(trial, 9, 300) && failAt(10, 'error')),
    )
    expect(delays).toEqual({ 2: 800, 9: 800 })
  })

  test('a race that passes once by chance during the search still gets its delay', () => {
    const { passed, delays } = calibrate(
      (trial, index) => index !== 2 && isTooEarly(trial, 1, 300) && failAt(5),
    )
    expect([passed, delays[1]]).toEqual([true, 3700])
  })
})

describe('the clock', () => {
  test('is pinned, and confirmed by a replay, if a date follows it', () => {
    const { planner, trials } = calibrate(() => ({ showsDate: true }))
    expect([planner.clock, trials.map(({ clock }) => clock)]).toEqual(['pinned', ['other-date', 'pinned']])
  })

  test('is pinned if a screen differs only on another date', () => {
    const { passed, planner, delays } = calibrate(({ clock }) => clock === 'other-date' && failAt(5))
    expect([passed, planner.clock, delays]).toEqual([true, 'pinned', {}])
  })

  test('stays real for an app that does not start under libfaketime', () => {
    const { passed, planner, trials } = calibrate(({ clock }) => clock !== 'unchanged' && failAt(0, 'fatal'))
    expect([passed, planner.clock, planner.hasClockConflict, trials.length]).toEqual([
      true,
      'unchanged',
      true,
      2,
    ])
  })

  test('stays real if another date causes an error', () => {
    const { passed, planner } = calibrate(({ clock }) => clock === 'other-date' && failAt(5, 'error'))
    expect([passed, planner.clock, planner.hasClockConflict]).toEqual([true, 'unchanged', true])
  })

  test.for(['2031-05-07T00:00:00Z', '2031-05-07T23:10:00Z', '2031-05-07T23:59:59Z'])(
    'stays on the date of a recording at %s, with 30 minutes to spare',
    (timestamp) => {
      for (const kind of ['pinned', 'other-time'] as const)
        expect(getTrialClock(kind, Date.parse(timestamp))?.now).toMatch(/^2031-05-07T(?!23:(3[1-9]|[45]))/)
    },
  )
})

describe('an alternative', () => {
  test('is stored, without delays, if both appearances occur at any pace', () => {
    const { passed, planner, delays } = calibrate((trial, index) => index % 3 === 0 && showAlternative(trial))
    expect([passed, planner.alternatives, delays]).toEqual([true, [ALTERNATIVE], {}])
  })

  test('is not stored if a delay prevents it', () => {
    const { planner, delays } = calibrate((trial) => isTooEarly(trial, 4, 300) && showAlternative(trial))
    expect([planner.alternatives, delays]).toEqual([[], { 4: 800 }])
  })

  test('fails the calibration if no replay shows the recorded appearance', () => {
    expect(calibrate(showAlternative).passed).toBe(false)
  })
})

test('a crash on the real clock fails the calibration without another replay', () => {
  const { passed, trials } = calibrate(() => failAt(5, 'fatal'), { canSetClock: false })
  expect([passed, trials.length]).toEqual([false, 1])
})

test('for random results, the plan ends, and its outcome equals the result of the last trial', () => {
  let seed = 1
  const getRandom = () => (seed = (seed * 48_271) % 2_147_483_647) / 2_147_483_647
  for (let round = 0; round < 2000; round++) {
    const failureRate = getRandom()
    const { passed, lastResult, trials } = calibrate(({ collectsAlternatives }) => {
      if (getRandom() > failureRate)
        return { hasNewPatterns: getRandom() < 0.3, showsDate: getRandom() < 0.3 }
      const cause = (['screen', 'screen', 'error', 'fatal'] as const)[Math.floor(getRandom() * 4)]
      const hasAlternative = cause === 'screen' && collectsAlternatives && getRandom() < 0.5
      return {
        ...failAt(Math.floor(getRandom() * 11), cause),
        alternatives: hasAlternative ? [ALTERNATIVE] : [],
      }
    })
    const hasTestFailed = lastResult.mismatch !== undefined && lastResult.alternatives.length === 0
    expect(passed, `round ${round}`).toBe(!hasTestFailed)
    expect(trials.length).toBeLessThan(90)
  }
})
