import { cpSync, readdirSync, watch } from 'node:fs'
import * as fc from 'fast-check'
import { readCassette } from '../../src/cassette/cassette.ts'
import { startStandIn } from '../../src/stand-in/index.ts'
import { INTERRUPTIONS, interruptRecording } from '../../test/support/interrupt.ts'
import { clickField, NOTE_CASSETTE } from '../../test/support/pad.ts'
import { SCREENSHOT } from '../../test/support/stand-in-scripts.ts'
import { copyFixtureProject, type Project, type Running } from '../../test/support/project.ts'
import type { Bench, Row } from '../harness/bench.ts'

const FAULT_COUNT = 100
const CONCURRENCY = 3
const MAX_EXIT_DELAY_MS = 10_000

interface Fault {
  interruption: (typeof INTERRUPTIONS)[number]
  /** The position, from 0 to 1, within the run or within the promotion's file changes. */
  fraction: number
  promoting: boolean
}

/** Only the main process promotes, so worker kills and test timeouts do not apply to promotion. */
async function planFaults(seed: number): Promise<Fault[]> {
  const fractions = await fc.sample(fc.noBias(fc.integer({ min: 1, max: 999 })), {
    seed,
    numRuns: FAULT_COUNT,
  })
  return fractions.map((fraction, index) => {
    const promoting = index % 5 < 2
    const interruptions = promoting
      ? (['SIGKILL of Vitest', 'Ctrl-C', 'SIGKILL of Vitest'] as const)
      : INTERRUPTIONS
    return {
      interruption: interruptions[index % interruptions.length]!,
      fraction: fraction / 1000,
      promoting,
    }
  })
}

const getFaultName = ({ interruption, promoting }: Fault) =>
  `${interruption} while ${promoting ? 'promoting' : 'recording'}`

/** A promotion is over in milliseconds, so Vitest is frozen at one of its changes until the interruption is delivered. */
function createFileChangeTrigger(directory: string, change: number) {
  return ({ child, finished }: Running) =>
    new Promise<void>((resolve) => {
      let changeCount = 0
      const watcher = watch(directory, () => {
        if (++changeCount !== change) return
        child.kill('SIGSTOP')
        setImmediate(() => child.kill('SIGCONT'))
        resolve()
      })
      void finished.finally(() => watcher.close())
    })
}

/** Each text produces different images, so a mixture of two recordings cannot replay. */
const startTypingStandIn = (text: string) =>
  startStandIn({ scripts: { '': [[clickField, { action: 'type', text }, SCREENSHOT], 'It is typed.'] } })

export async function measureFaults({ seed, select }: Pick<Bench, 'seed' | 'select'>): Promise<Row[]> {
  await using before = await startTypingStandIn('old')
  await using api = await startTypingStandIn('new')
  const first = copyFixtureProject('faults')
  const start = performance.now()
  const recorded = await first.run(['--record'], { env: before.env })
  if (recorded.code !== 0) throw new Error(`The first recording failed:\n${recorded.output}`)
  const length = performance.now() - start

  async function injectFault({ interruption, fraction, promoting }: Fault, durationMs = length) {
    const project = copyFixtureProject('faults')
    cpSync(first.path(NOTE_CASSETTE), project.path(NOTE_CASSETTE), { recursive: true })
    // Two files are written, each in four changes, and then the old image goes.
    const trigger = promoting
      ? createFileChangeTrigger(project.path(NOTE_CASSETTE), Math.ceil(fraction * 6))
      : fraction * durationMs
    const result = await interruptRecording(project, api.env, interruption, trigger)
    // Retry if the interruption missed the recording: it came after the run, or before Vitest had started the
    // worker.
    if (!promoting && (result.code === 0 || result.output.includes('during starting state')))
      return injectFault({ interruption, fraction: (fraction + 0.37) % 1, promoting }, durationMs * 0.9)
    const replay = await project.run()
    const problems = [
      ...result.leaks.map((leak) => `left behind: ${leak}`),
      ...(result.wasRunning || interruption === 'a test timeout'
        ? []
        : ['the run ended before the interruption']),
      ...(result.exitDelayMs > MAX_EXIT_DELAY_MS ? [`went on for ${result.exitDelayMs.toFixed(0)} ms`] : []),
      ...(replay.code === 0 ? [] : [`the replay failed:\n${replay.output}`]),
    ]
    if (problems.length > 0)
      console.error(`  ${interruption} at ${fraction}: ${problems.join('\n')}\n${result.output}`)
    return {
      passed: problems.length === 0,
      exitDelayMs: result.exitDelayMs,
      ...(replay.code === 0 && readCassetteState(project)),
    }
  }

  const queue = select(await planFaults(seed), getFaultName).values()
  const outcomes: ({ name: string } & Awaited<ReturnType<typeof injectFault>>)[] = []
  const operation = async () => {
    for (const next of queue) outcomes.push({ name: getFaultName(next), ...(await injectFault(next)) })
  }
  await Promise.all(Array.from({ length: CONCURRENCY }, operation))

  const groups = [...Map.groupBy(outcomes, ({ name }) => name)].toSorted(([a], [b]) => a.localeCompare(b))
  return groups.map(([measure, groupOutcomes]) => {
    const countOutcomes = (key: 'passed' | 'isReplaced' | 'isPartial') =>
      groupOutcomes.filter((outcome) => outcome[key]).length
    const slowest = Math.max(...groupOutcomes.map(({ exitDelayMs }) => exitDelayMs)) / 1000
    return {
      measure,
      target: 'ends in 10 s, leaves nothing, replays',
      result: `${countOutcomes('passed')} of ${groupOutcomes.length}; ${countOutcomes('isReplaced')} new, ${countOutcomes('isPartial')} midway; ended within ${slowest.toFixed(1)} s`,
      met: countOutcomes('passed') === groupOutcomes.length,
    }
  })
}

/** Reports which cassette is installed, and whether its directory still contains files of the other. */
function readCassetteState(project: Project) {
  const cassette = readCassette(project.path(NOTE_CASSETTE))
  return {
    isReplaced: cassette.timeline().some(({ call }) => call?.input.text === 'new'),
    isPartial: readdirSync(cassette.folder).length > cassette.imageNames().length + 1,
  }
}
