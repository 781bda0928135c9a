import type { Vitest } from 'vitest/node'
import { isCI } from '../core/env-flags.ts'
import type { Mode } from '../core/mode.ts'
import { getStepSource } from '../core/step-source.ts'
import type { ReportTest } from '../reporters/report-data.ts'
import { writeStderr } from '../session/output.ts'
import { CHANNEL_VARIABLE } from '../monitor/channel.ts'
import type { LiveServer } from '../monitor/live-server.ts'
import { readSwitches } from '../monitor/switches.ts'
import { collectResults } from './report-tests.ts'

/** Serves the live page and the terminal prompts of a run. */
export interface RunMonitor {
  /** Awaited before any worker starts. */
  onRunStart(): Promise<void>
  onTestEnd(test: ReportTest, images: Record<string, string>): void
  /** `runErrors` belong to no test or suite. */
  onRunEnd(runErrors: string[]): void
  onSpecRemoved(): void
}

/** Saving the config restarts the same `Vitest` object, possibly with a new copy of this module. */
const RUN_MONITOR = Symbol.for('vitest-cua.runMonitor')

/** The one monitor of `vitest`. It outlives restarts, so that the live page keeps its address. */
export function getRunMonitor(vitest: Vitest & { [RUN_MONITOR]?: RunMonitor }, mode: Mode): RunMonitor {
  return (vitest[RUN_MONITOR] ??= createRunMonitor(vitest, mode))
}

function createRunMonitor(vitest: Vitest, mode: Mode): RunMonitor {
  const switches = readSwitches()
  const isInteractive = Boolean(process.stdin.isTTY) && !isCI()
  const isManual = getStepSource() === 'manual'
  let liveServer: LiveServer | undefined
  let address: string | undefined
  let serversStarted: Promise<void> | undefined
  let isRestarting = false
  let isRunning = false

  /** Called once per process, so that an open page follows every run of watch mode. */
  async function startServers(): Promise<void> {
    delete process.env[CHANNEL_VARIABLE]
    if (vitest.config.mergeReports || !(switches.live || switches.pauseAt || isInteractive)) return
    if (switches.live) liveServer = new (await import('../monitor/live-server.ts')).LiveServer(mode)
    address = await liveServer?.listen()
    const hub = new (await import('../monitor/hub.ts')).Hub(liveServer, isInteractive)
    process.env[CHANNEL_VARIABLE] = hub.path
    const closeManualRecording = isManual
      ? await (await import('./manual-recording.ts')).startManualRecording(liveServer!, address!)
      : undefined
    vitest.onServerRestart(() => void (isRestarting = true))
    vitest.onClose(async () => {
      if (isRestarting) return
      hub.close()
      closeManualRecording?.()
      await liveServer?.close()
    })
  }

  /** Vitest's state has the latest result of every spec, including those that watch mode did not run again. */
  function publishResults(runErrors: string[]): void {
    liveServer?.replaceResults(collectResults(vitest.state.getTestModules(), runErrors))
  }

  return {
    async onRunStart() {
      isRestarting = false
      isRunning = true
      await (serversStarted ??= startServers())
      liveServer?.startRun()
      if (address)
        writeStderr(`vitest-cua: ${isManual ? 'perform the tasks of' : 'watch'} this run at ${address}`)
    },
    onTestEnd: (test, images) => liveServer?.show(test, images),
    onRunEnd(runErrors) {
      isRunning = false
      publishResults(runErrors)
      liveServer?.endRun()
    },
    onSpecRemoved() {
      if (!isRunning) publishResults([])
    },
  }
}
