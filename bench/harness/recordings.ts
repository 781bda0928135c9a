import { createHash } from 'node:crypto'
import * as fs from 'node:fs'
import { join } from 'node:path'
import { readCassette } from '../../src/cassette/cassette.ts'
import { startStandIn } from '../../src/stand-in/index.ts'
import { countSteps, type Case, type Flow } from '../corpus/flow.ts'
import { runCases, type Result, type RunOptions } from './run.ts'

interface Options {
  /** Where cassettes are kept between runs. */
  directory: string
  workers: number
  /** Whether to re-record flows that are already cached. */
  fresh?: boolean
  /** Called for each flow that fails to record. */
  reportFailure: (result: Result, reason: string) => void
}

interface ReplayOptions extends Partial<RunOptions> {
  /** Whether a case needs its flow's cassette. By default, all do. */
  recorded?: (run: Case) => boolean
}

/** The corpus's cassettes. Each flow is recorded when it is first needed, and again when it changes. */
export class Recordings {
  readonly #options: Options
  readonly #attemptedFlows = new Set<string>()

  constructor(options: Options) {
    this.#options = options
  }

  /** Runs cases against their flows' cassettes. One whose flow could not be recorded fails. */
  async replay(cases: Case[], { recorded = () => true, ...options }: ReplayOptions = {}): Promise<Result[]> {
    await this.record(cases.filter(recorded).map(({ flow }) => flow))
    const cassettes = (run: Case) => (recorded(run) ? this.findCassettes(run.flow) : undefined)
    return runCases(cases, { workers: this.#options.workers, cassettes, ...options })
  }

  /** Replays the cassettes that `results` wrote, each against the app of its own run. */
  replayUpdated(results: Result[]): Promise<Result[]> {
    const directories = new Map<Case, string>(
      results.map(({ flow, label, env, directory }) => [
        { flow, label, env },
        join(directory, '__cassettes__'),
      ]),
    )
    return runCases([...directories.keys()], {
      workers: this.#options.workers,
      cassettes: (run) => directories.get(run),
    })
  }

  /** The flow's `__cassettes__` directory, or `undefined` if it has not been recorded. */
  findCassettes(flow: Flow): string | undefined {
    return fs.existsSync(this.#getCachePath(flow)) ? this.#getCachePath(flow) : undefined
  }

  /** How many requests it took to record a flow. */
  countRequests(flow: Flow): number {
    const [file = ''] = fs.globSync(join(this.#getCachePath(flow), '**/cassette.json'))
    return readCassette(file).recording().completions.length
  }

  async record(flows: Flow[]): Promise<void> {
    const { workers, fresh } = this.#options
    const missing = [...new Map(flows.map((flow) => [flow.name, flow])).values()]
      .filter((flow) => (fresh || !this.findCassettes(flow)) && !this.#attemptedFlows.has(flow.name))
      .toSorted((a, b) => countSteps(b) - countSteps(a))
    const apis = await Promise.all(missing.map(({ turns }) => startStandIn({ scripts: { '': turns } })))
    try {
      const cases = missing.map((flow, index) => ({ flow, label: 'recording', api: apis[index]?.env }))
      for (const result of await runCases(cases, { flags: ['--record'], workers }))
        this.#cacheRecording(result)
    } finally {
      await Promise.all(apis.map((api) => api.close()))
    }
  }

  #cacheRecording(result: Result): void {
    const [recorded, cachePath] = [join(result.directory, '__cassettes__'), this.#getCachePath(result.flow)]
    this.#attemptedFlows.add(result.flow.name)
    fs.rmSync(cachePath, { recursive: true, force: true })
    if (result.passed && fs.existsSync(recorded)) fs.cpSync(recorded, cachePath, { recursive: true })
    else this.#options.reportFailure(result, 'could not be recorded')
  }

  #getCachePath(flow: Flow): string {
    const digest = createHash('sha256').update(JSON.stringify(flow)).digest('hex')
    return join(this.#options.directory, `${flow.name.replaceAll(' ', '-')}-${digest.slice(0, 8)}`)
  }
}
