import { statSync } from 'node:fs'
import { join } from 'node:path'
import { startStandIn } from '../../src/stand-in/index.ts'
import type { Case } from '../corpus/flow.ts'
import { createInvoiceFlow } from '../corpus/invoice.ts'
import { COUNTER } from '../corpus/pages.ts'
import { getDirectorySize, computeMedian, type Bench, type Row } from '../harness/bench.ts'

const FORM = createInvoiceFlow('tk')

const BASELINES = [
  { label: 'xdotool', name: 'xdotool and scrot, with no sleep and no check', times: 5 },
  { label: 'sdk', name: 'an SDK loop with an HTTP cassette and 0.5 s sleeps', times: 15 },
  { label: 'playwright', name: "Playwright's screenshot rule, re-created", times: 2 },
]

export async function measureSpeed({ recordings, rounds, reportFailure }: Bench): Promise<Row[]> {
  await using api = await startStandIn({ scripts: { '': FORM.turns } })
  const createRound = (): Case[] => [
    { flow: FORM, label: 'replay' },
    ...BASELINES.map(({ label }) => ({ flow: FORM, label, api: api.env })),
    { flow: { ...FORM, saved: {} }, label: 'start' },
    { flow: COUNTER, label: 'pace' },
    { flow: { ...COUNTER, name: 'counter armed', enablesAllFeatures: true }, label: 'pace, armed' },
  ]
  const isReplay = ({ label }: Case) => label === 'replay' || label.startsWith('pace')
  const cases = Array.from({ length: rounds + 1 }, createRound).flat()
  const results = await recordings.replay(cases, {
    workers: 1,
    spec: (run) => (isReplay(run) ? 'spec.ts' : 'baselines.ts'),
    recorded: isReplay,
  })
  for (const result of results) if (!result.passed) reportFailure(result, 'failed, and so was not timed')

  // In the first round, the baselines make their own recordings.
  const getTimedResults = (expectedLabel: string) =>
    results.slice(createRound().length).filter(({ label, passed }) => label === expectedLabel && passed)
  const getMedianMs = (label: string) =>
    computeMedian(getTimedResults(label).map(({ measures }) => measures.runMs ?? NaN))
  const replayMs = getMedianMs('replay')
  // The first interval includes the app's start-up.
  const getStepMs = (label: string) =>
    computeMedian(
      getTimedResults(label).flatMap(({ log }) =>
        log.slice(1).map((intervalUs) => Number(intervalUs) / 1000),
      ),
    )
  const step = getStepMs('pace')
  const overheadMs = computeMedian(
    getTimedResults('replay').map(({ duration, measures }) => duration - (measures.runMs ?? NaN)),
  )
  const fixedCostMs = overheadMs - getMedianMs('start')
  const size = getDirectorySize(recordings.findCassettes(FORM) ?? '')
  const httpBytes = statSync(join(results[0]?.root ?? '', 'http.json')).size

  return [
    {
      measure: 'Our own time a step',
      target: '2 ms or less',
      result: `${step.toFixed(2)} ms`,
      met: step <= 2,
    },
    {
      measure: 'The same with bash, the editor, a secret and an approver turned on',
      result: `${getStepMs('pace, armed').toFixed(2)} ms`,
    },
    { measure: '`agent.run` of 11 actions on a Tk form, hold included', result: `${replayMs.toFixed(0)} ms` },
    ...BASELINES.map(({ label, name, times }) => ({
      measure: `The same against ${name}`,
      target: `${times}x as fast`,
      result: `${(getMedianMs(label) / replayMs).toFixed(1)}x (${getMedianMs(label).toFixed(0)} ms)`,
      met: getMedianMs(label) / replayMs >= times,
    })),
    {
      measure: "Fixed cost of a test, the app's start aside",
      target: '150 ms or less',
      result: `${fixedCostMs.toFixed(0)} ms (and ${getMedianMs('start').toFixed(0)} ms for the app)`,
      met: fixedCostMs <= 150,
    },
    {
      measure: 'Cassette size against that HTTP cassette',
      target: '50x smaller',
      result: `${(httpBytes / size).toFixed(0)}x (${(size / 1e3).toFixed(0)} kB against ${(httpBytes / 1e3).toFixed(0)} kB)`,
      met: httpBytes / size >= 50,
    },
  ]
}
