import { getBlocks, startStandIn, type MessagesRequest } from '../../src/stand-in/index.ts'
import { createChangedCase } from '../corpus/changes.ts'
import { createTurns } from '../corpus/flow.ts'
import { CLICKED_WIDGETS, createInvoiceActions } from '../corpus/invoice.ts'
import { REDESIGNS } from '../corpus/redesigns.ts'
import type { Bench, Row } from '../harness/bench.ts'
import type { Result } from '../harness/run.ts'

const selectRedesigns = ({ select }: Bench) =>
  select(REDESIGNS, ({ toolkit, label }) => `${toolkit} plain: ${label}`)

/** Counts the clicks that, according to the app's log, missed the expected widget. */
export function countWrongClicks({ log }: Result): number {
  const clicks = log.filter((line) => line.startsWith('click'))
  return clicks.filter((line, index) => line !== `click\t${CLICKED_WIDGETS[index % CLICKED_WIDGETS.length]}`)
    .length
}

/** The results whose test passed, and whose new cassette then replays against the changed app. */
async function filterRepaired(results: Result[], { recordings, reportFailure }: Bench): Promise<Result[]> {
  for (const result of results) if (!result.passed) reportFailure(result, 'not repaired')
  const replays = await recordings.replayUpdated(results.filter(({ passed }) => passed))
  for (const replay of replays) if (!replay.passed) reportFailure(replay, 'the new cassette does not replay')
  return results.filter(({ label }) => replays.some((replay) => replay.label === label && replay.passed))
}

export async function measureAccept(bench: Bench): Promise<Row[]> {
  const cases = selectRedesigns(bench).map(({ toolkit, label, change }) =>
    createChangedCase(toolkit, label, change),
  )
  const results = await bench.recordings.replay(cases, { flags: ['--accept'] })
  const repaired = await filterRepaired(results, bench)
  for (const result of results) if (countWrongClicks(result) > 0) bench.reportFailure(result, 'wrong click')
  const wrongClickCount = results.reduce((sum, result) => sum + countWrongClicks(result), 0)
  return [
    {
      measure: 'Changes of look or layout that `--accept` mends with no model',
      target: '90%',
      result: `${repaired.length} of ${results.length}`,
      met: repaired.length >= 0.9 * results.length,
    },
    {
      measure: 'Wrong clicks in doing so',
      target: '0',
      result: String(wrongClickCount),
      met: wrongClickCount === 0,
    },
  ]
}

/** The inputs that a conversation's first message lists as done. */
function countCompletedInputs({ messages }: MessagesRequest): number {
  const text = getBlocks(messages[0]?.content ?? '').map((block) => block.text ?? '')
  return text.join('\n').match(/left_click at|type "|key "/g)?.length ?? 0
}

export async function measureHeal(bench: Bench): Promise<Row[]> {
  const runs = await Promise.all(
    selectRedesigns(bench).map(async ({ toolkit, label, change }) => {
      const turns = createTurns(...createInvoiceActions(change))
      const api = await startStandIn({
        scripts: (request, turn) => turns[countCompletedInputs(request) + turn],
      })
      return { ...createChangedCase(toolkit, label, change), api }
    }),
  )
  const cases = runs.map(({ flow, label, env, api }) => ({ flow, label, env, api: api.env }))
  const repaired = await filterRepaired(await bench.recordings.replay(cases, { flags: ['--heal'] }), bench)
  await Promise.all(runs.map(({ api }) => api.close()))
  const formatRequestCounts = (group: typeof runs) => {
    const sum = (count: (run: (typeof runs)[number]) => number) =>
      group.reduce((total, run) => total + count(run), 0)
    return `${sum(({ api }) => api.requests.length)} against ${sum(({ flow }) => bench.recordings.countRequests(flow))}`
  }
  return [
    { measure: 'The same changes that `--heal` mends', result: `${repaired.length} of ${runs.length}` },
    { measure: "Its requests against fresh recordings'", result: formatRequestCounts(runs) },
    {
      measure: 'The same for the changes that show only after the last action',
      result: formatRequestCounts(runs.filter(({ label }) => label.includes('banner'))),
    },
  ]
}
