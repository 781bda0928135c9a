import { randomBytes, timingSafeEqual } from 'node:crypto'
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http'
import { json } from 'node:stream/consumers'
import { finished } from 'node:stream/promises'
import type { Mode } from '../core/mode.ts'
import type { ManualState } from '../core/step-source.ts'
import { renderLivePage } from '../reporters/html.ts'
import type { LiveUpdate, ReportData, UserPrompt, ReportTest } from '../reporters/report-data.ts'
import { LIVE_IMAGE_PREFIX } from './channel.ts'
import { listenOnLivePort } from './live-port.ts'

const HEADERS = {
  'cache-control': 'no-store',
  'x-content-type-options': 'nosniff',
  'x-frame-options': 'DENY',
}
/** The time allowed for clients to read their remaining events when the server closes. */
const CLOSE_TIMEOUT_MS = 1000
const MAX_REQUEST_BYTES = 2 ** 20

/** A connected page and the data already sent to it. */
interface Viewer {
  response: ServerResponse
  tests: WeakSet<ReportTest>
  images: Set<string>
  questions?: string
  manual?: ManualState
}

/** Serves the viewer on loopback. Every path starts with a random token that is printed only in the terminal. */
export class LiveServer {
  /** Set by `--manual`. Returns whether the page's request was accepted. */
  onManualRequest: ((request: unknown) => boolean) | undefined
  readonly #prefix = Buffer.from(`/${randomBytes(24).toString('base64url')}/`)
  readonly #server = createServer((request, response) => this.#handleRequest(request, response)).unref()
  readonly #viewers = new Set<Viewer>()
  readonly #tests = new Map<string, ReportTest>()
  readonly #images = new Map<string, string>()
  readonly #prompts = new Map<number, { question: UserPrompt; answer(isApproved?: boolean): void }>()
  #mode: Mode
  #promptCount = 0
  #manualState: ManualState | undefined
  #startTime = new Date()
  /** Undefined during a run. */
  #endTime: Date | undefined

  constructor(mode: Mode) {
    this.#mode = mode
  }

  /** Resolves to the page's address. */
  async listen(): Promise<string> {
    return `${await listenOnLivePort(this.#server)}${this.#prefix.toString()}`
  }

  startRun(): void {
    // Watch mode's later runs only replay.
    if (this.#endTime) this.#mode = 'replay'
    this.#startTime = new Date()
    this.#endTime = undefined
    this.#broadcast()
  }

  endRun(): void {
    this.#endTime = new Date()
    this.#broadcast()
  }

  /** Replaces all tests and images, which removes those of deleted and renamed tests. */
  replaceResults({ tests, images }: Pick<ReportData, 'tests' | 'images'>): void {
    this.#tests.clear()
    for (const test of tests) this.#tests.set(test.id, test)
    for (const name of this.#images.keys()) if (!Object.hasOwn(images, name)) this.#images.delete(name)
    for (const name of Object.keys(images)) this.#images.getOrInsertComputed(name, () => images[name]!)
    this.#broadcast()
  }

  show(test: ReportTest, images: Record<string, string>): void {
    // An update from a cancelled worker can arrive after the final results.
    if (this.#endTime) return
    const previousImage = this.#tests.get(test.id)?.trace?.actual
    if (previousImage?.startsWith(LIVE_IMAGE_PREFIX) && previousImage !== test.trace?.actual)
      this.#images.delete(previousImage)
    for (const [name, image] of Object.entries(images)) this.#images.set(name, image)
    this.#tests.set(test.id, test)
    this.#broadcast()
  }

  showManualState(state: ManualState): void {
    this.#manualState = state
    this.#broadcast()
  }

  ask(question: UserPrompt, signal: AbortSignal): Promise<boolean | undefined> {
    const id = ++this.#promptCount
    return new Promise((resolve) => {
      const answer = (isApproved?: boolean): void => {
        if (this.#prompts.delete(id)) this.#broadcast()
        resolve(isApproved)
      }
      signal.addEventListener('abort', () => answer())
      this.#prompts.set(id, { question, answer })
      this.#broadcast()
    })
  }

  async close(): Promise<void> {
    const signal = AbortSignal.timeout(CLOSE_TIMEOUT_MS)
    const closePromises = [...this.#viewers].map((viewer) => {
      if (viewer.response.writableNeedDrain) this.#sendUpdate(viewer)
      return finished(viewer.response.end(), { signal })
    })
    this.#viewers.clear()
    await Promise.allSettled(closePromises)
    this.#server.close().closeAllConnections()
  }

  #handleRequest(request: IncomingMessage, response: ServerResponse): void {
    const path = Buffer.from(request.url ?? '')
    const pathPrefix = path.subarray(0, this.#prefix.length)
    if (pathPrefix.length !== this.#prefix.length || !timingSafeEqual(pathPrefix, this.#prefix))
      return void response.writeHead(403, HEADERS).end('Open the whole address that the terminal shows.\n')
    const route = `${request.method} ${path.subarray(pathPrefix.length).toString()}`
    const [, id, decision] = /^POST answer\/(\d+)\/(yes|no)$/.exec(route) ?? []
    const pendingPrompt = this.#prompts.get(Number(id))
    if (route === 'GET ') {
      const page = renderLivePage({ ...this.#getRunInfo(), tests: [], images: {} })
      response.writeHead(200, { ...HEADERS, 'content-type': 'text/html; charset=utf-8' }).end(page)
    } else if (route === 'GET events') this.#addViewer(response)
    else if (route === 'POST manual')
      void this.#handleManualRequest(request).then((status) => response.writeHead(status, HEADERS).end())
    else response.writeHead(pendingPrompt ? 204 : 404, HEADERS).end()
    pendingPrompt?.answer(decision === 'yes')
  }

  /** Resolves to the HTTP status. A page of another origin cannot send input, even if it has the token. */
  async #handleManualRequest(request: IncomingMessage): Promise<number> {
    const { origin, host, 'content-length': byteCount } = request.headers
    if (origin !== `http://${host}`) return 403
    if (!(Number(byteCount) <= MAX_REQUEST_BYTES)) return 413
    return this.onManualRequest?.(await json(request).catch(() => undefined)) ? 204 : 400
  }

  #addViewer(response: ServerResponse): void {
    const viewer: Viewer = { response, tests: new WeakSet(), images: new Set() }
    this.#viewers.add(viewer)
    response.writeHead(200, { ...HEADERS, 'content-type': 'text/event-stream' })
    response.on('close', () => this.#viewers.delete(viewer))
    response.on('drain', () => this.#sendUpdate(viewer))
    this.#sendUpdate(viewer)
  }

  #getRunInfo() {
    return {
      startedAt: this.#startTime.toISOString(),
      duration: (this.#endTime?.getTime() ?? Date.now()) - this.#startTime.getTime(),
      mode: this.#mode,
    }
  }

  /** Skips clients under backpressure. They receive the accumulated changes on `drain`. */
  #broadcast(): void {
    for (const viewer of this.#viewers) if (!viewer.response.writableNeedDrain) this.#sendUpdate(viewer)
  }

  #sendUpdate(viewer: Viewer): void {
    const promptIds = [...this.#prompts.keys()].join()
    const update: LiveUpdate = {
      ...this.#getRunInfo(),
      isRunning: !this.#endTime,
      testIds: [...this.#tests.keys()],
      tests: [...this.#tests.values()].filter((test) => !viewer.tests.has(test)),
      images: Object.fromEntries([...this.#images].filter(([name]) => !viewer.images.has(name))),
      dropped: [...viewer.images].filter((name) => !this.#images.has(name)),
      manual: this.#manualState === viewer.manual ? undefined : this.#manualState,
      questions:
        promptIds === viewer.questions
          ? undefined
          : Array.from(this.#prompts, ([id, { question }]) => ({ id, ...question })),
    }
    for (const test of update.tests) viewer.tests.add(test)
    viewer.images = new Set(this.#images.keys())
    viewer.questions = promptIds
    viewer.manual = this.#manualState
    viewer.response.write(`data: ${JSON.stringify(update)}\n\n`)
  }
}
