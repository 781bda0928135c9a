import { cpSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { startStandIn, type Turn } from '../../src/stand-in/index.ts'
import { makeProject, REPOSITORY } from '../../test/support/project.ts'
import { getDirectorySize, computeMedian, type Bench, type Row } from '../harness/bench.ts'

const STEPS = 30
const PEERS = { nock: 'nock', polly: 'Polly.js' }

/** A user's own agent on our cassette, beside general HTTP recorders. All three match the body of each request. */
export async function measureHttpReplay({ rounds }: Pick<Bench, 'rounds'>): Promise<Row[]> {
  const turn: Turn = {
    text: 'The next letter.',
    calls: [{ action: 'type', text: 'a' }, { action: 'screenshot' }],
  }
  await using api = await startStandIn({ scripts: { '': Array.from({ length: STEPS }, () => turn) } })
  const project = makeProject({
    'http.test.js': readFileSync(join(import.meta.dirname, '../http/conversation.spec.js')),
    'invoice.py': readFileSync(join(REPOSITORY, 'examples/apps/invoice.py')),
  })
  for (const name of ['nock', '@pollyjs/core', '@pollyjs/adapter-fetch', '@pollyjs/persister-fs'])
    project.link(name)
  const run = async (flags: string[]) => {
    const { code, output } = await project.run(flags, {
      env: { ...api.env, STEPS: `${STEPS}`, ROUNDS: `${rounds}` },
    })
    if (code !== 0) throw new Error(`The conversation failed:\n${output}`)
  }
  const getCassettePath = (round: number) => project.path(`__cassettes__/http.test.js/ours-${round}`)

  await run(['--record'])
  for (let round = 1; round <= rounds; round++)
    cpSync(getCassettePath(0), getCassettePath(round), { recursive: true })
  const recordedRequestCount = api.requests.length
  await run([])
  if (api.requests.length > recordedRequestCount) throw new Error('A replay reached the stand-in.')

  // The first round loads each tool's code, and is not counted.
  const times = project
    .read('times.txt')
    .split('\n')
    .map((line) => line.split(' '))
  const getMedianMs = (tool: string) =>
    computeMedian(
      times.filter(([name, round]) => name === tool && round !== '0').map(([, , time]) => Number(time)),
    )
  const [replayMs, bytes] = [getMedianMs('ours'), getDirectorySize(getCassettePath(0))]
  return Object.entries(PEERS).flatMap(([tool, name]) => {
    const [peerMs, peerBytes] = [getMedianMs(tool), getDirectorySize(project.path(tool))]
    return [
      {
        measure: `Replay of an own agent's ${STEPS} steps, against ${name}`,
        target: '2x as fast',
        result: `${(peerMs / replayMs).toFixed(1)}x (${replayMs.toFixed(0)} ms against ${peerMs.toFixed(0)} ms)`,
        met: peerMs >= 2 * replayMs,
      },
      {
        measure: `Its cassette, against ${name}`,
        target: '50x smaller',
        result: `${(peerBytes / bytes).toFixed(0)}x (${(bytes / 1e3).toFixed(0)} kB against ${(peerBytes / 1e6).toFixed(1)} MB)`,
        met: peerBytes >= 50 * bytes,
      },
    ]
  })
}
