import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { readFileSync, rmSync, writeFileSync } from 'node:fs'
import type { Socket } from 'node:net'
import { join } from 'node:path'
import { stripVTControlCharacters } from 'node:util'
import { TurnBroker } from '../../agents/external/turn-broker.ts'
import { waitOrTimeout } from '../../core/deadline.ts'
import { JsonSocket } from '../../core/json-socket.ts'
import { listenPrivately } from '../../core/private-server.ts'
import { STEP_SOCKET_VARIABLE, STEP_SOURCE_VARIABLE, type Turn } from '../../core/step-source.ts'
import { getDrivePaths } from './paths.ts'
import type {
  DriveRequest,
  DriveResponse,
  DriveState,
  FinishedState,
  PendingState,
  SupervisorConfig,
} from './protocol.ts'

const MAX_OUTPUT_LINE_COUNT = 60
const EXIT_TIMEOUT_MS = 5000

type Client = JsonSocket<DriveRequest, DriveResponse>

/** Runs Vitest for `vitest-cua drive`, and relays between its tests and short-lived clients. */
export class Supervisor {
  readonly #config: SupervisorConfig
  readonly #paths: ReturnType<typeof getDrivePaths>
  readonly #broker = new TurnBroker(() => this.#publishTurn())
  /** The clients that await the next state. */
  readonly #clients = new Set<Client>()
  /** Resolves to the reason to stop before Vitest exits. */
  readonly #stopRequest = Promise.withResolvers<string>()
  readonly #pendingStates = new WeakMap<Turn, PendingState>()
  #isStopping = false
  #screenshotCount = 0
  #idleTimer: NodeJS.Timeout | undefined

  constructor(config: SupervisorConfig) {
    this.#config = config
    this.#paths = getDrivePaths(config.directory)
  }

  async run(onListening: () => void): Promise<void> {
    const testServer = await listenPrivately(this.#broker.acceptConnection)
    const clientServer = await listenPrivately((socket) => void this.#serveClient(socket))
    writeFileSync(this.#paths.address, clientServer.path, { flag: 'wx' })
    for (const signal of ['SIGTERM', 'SIGINT', 'SIGHUP'])
      process.on(signal, () => this.#stopRequest.resolve(`The run was stopped by ${signal}.`))
    this.#resetIdleTimer()
    onListening()

    const state = await this.#runVitest(testServer.path)
    // The project may have been deleted during the run.
    await Promise.try(() => writeFileSync(this.#paths.result, JSON.stringify(state))).catch(() => {})
    rmSync(this.#paths.address, { force: true })
    clientServer.close()
    await waitOrTimeout('the clients to read the result', EXIT_TIMEOUT_MS, this.#respond(state))
  }

  async #runVitest(socketPath: string): Promise<FinishedState> {
    const { log } = this.#paths
    const vitest = spawn(process.execPath, [join(import.meta.dirname, '../main.js'), ...this.#config.args], {
      detached: true,
      stdio: ['ignore', 'inherit', 'inherit'],
      env: {
        ...process.env,
        NO_COLOR: '1',
        [STEP_SOURCE_VARIABLE]: 'external',
        [STEP_SOCKET_VARIABLE]: socketPath,
      },
    })
    const exited = once(vitest, 'exit').then(() => undefined)
    const stopReason = await Promise.race([exited, this.#stopRequest.promise])
    this.#isStopping = true
    if (stopReason === undefined)
      return { status: vitest.exitCode === 0 ? 'passed' : 'failed', output: readOutputTail(log), log }
    for (const signal of ['SIGTERM', 'SIGKILL'] as const) {
      await Promise.try(() => process.kill(-vitest.pid!, signal)).catch(() => vitest.kill(signal))
      await waitOrTimeout(`Vitest to exit after ${signal}`, EXIT_TIMEOUT_MS, exited)
    }
    return { status: 'stopped', output: `${stopReason} Unfinished tests keep their stored cassettes.`, log }
  }

  async #serveClient(socket: Socket): Promise<void> {
    const client: Client = new JsonSocket(socket)
    const request = await client.readMessage()
    if (!request) return
    this.#resetIdleTimer()
    if (request.type === 'stop') this.#stopRequest.resolve('The run was stopped.')
    else if (request.type !== 'status') {
      // A command for a screen that its sender has not seen must not be performed.
      if (this.#broker.pendingTurn && !this.#isStopping) this.#broker.sendCommand(request)
      else {
        client.writeMessage({ status: 'busy' })
        return client.close()
      }
    }
    this.#clients.add(client)
    if (request.type === 'status') this.#publishTurn()
  }

  #publishTurn(): void {
    const turn = this.#broker.pendingTurn
    if (!turn || this.#isStopping) return
    this.#resetIdleTimer()
    try {
      void this.#respond(this.#pendingStates.getOrInsertComputed(turn, () => this.#saveScreenshot(turn)))
    } catch (error) {
      this.#stopRequest.resolve(`The screenshot could not be saved: ${String(error)}.`)
    }
  }

  #saveScreenshot({ image, ...fields }: Turn): PendingState {
    const screenshot = this.#paths.getScreenshotPath(++this.#screenshotCount)
    writeFileSync(screenshot, image, 'base64')
    return { status: 'pending', ...fields, screenshot }
  }

  /** Resolves once every waiting client has disconnected. */
  #respond(state: DriveState): Promise<unknown> {
    const clients = [...this.#clients]
    this.#clients.clear()
    for (const client of clients) {
      client.writeMessage(state)
      client.close()
    }
    return Promise.all(clients.map(({ closed }) => closed))
  }

  #resetIdleTimer(): void {
    const { idleTimeoutMs } = this.#config
    clearTimeout(this.#idleTimer)
    this.#idleTimer = setTimeout(() => {
      if ([...this.#clients].some(({ isClosed }) => !isClosed)) this.#resetIdleTimer()
      else this.#stopRequest.resolve(`The run was stopped after ${idleTimeoutMs / 1000} s without a command.`)
    }, idleTimeoutMs)
  }
}

function readOutputTail(log: string): string {
  const lines = stripVTControlCharacters(readFileSync(log, 'utf8'))
    .split('\n')
    .filter((line) => line.trim() !== '')
  const omittedCount = lines.length - MAX_OUTPUT_LINE_COUNT
  const notice = omittedCount > 0 ? [`(${omittedCount} earlier lines are in ${log})`] : []
  return [...notice, ...lines.slice(-MAX_OUTPUT_LINE_COUNT)].join('\n')
}
