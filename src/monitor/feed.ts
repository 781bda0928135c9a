import { once } from 'node:events'
import type { Socket } from 'node:net'
import { waitOrTimeout } from '../core/deadline.ts'
import type { Frame } from '../core/frame.ts'
import { computeHash } from '../core/hash.ts'
import { toWebp } from '../core/image.ts'
import { redact } from '../core/secret.ts'
import { now, sleep } from '../core/time.ts'
import type { Trace } from '../core/trace.ts'
import type { Session } from '../session/session.ts'
import { buildTrace, type TraceSource } from '../session/tracing.ts'
import { LIVE_IMAGE_PREFIX, sendMessage } from './channel.ts'

export type FeedSession = TraceSource &
  Pick<Session, 'captureScreen' | 'desktop' | 'host' | 'identity' | 'logger'>

const INTERVAL_MS = 200

/** Sends a test's timeline and masked screen to the live page when they change. Returns the stop function. */
export function startLiveFeed(session: FeedSession, socket: Socket): () => Promise<void> {
  const { identity, logger, host } = session
  const startTime = now()
  const stopController = new AbortController()
  const sentImageNames = new Set<string>()
  let lastUpdate:
    | { progress: string; trace: Omit<Trace, 'images'>; screen?: Frame; actual?: string }
    | undefined

  async function sendUpdate(): Promise<void> {
    const screen = await session.captureScreen()
    const progress = [
      logger.durations.length,
      logger.spent.requests,
      session.desktop?.apps.map(({ app }) => app.output.length),
    ].join()
    if (progress === lastUpdate?.progress && screen === lastUpdate.screen) return
    const { images: traceImages, ...trace } =
      progress === lastUpdate?.progress ? { ...lastUpdate.trace, images: {} } : await buildTrace(session)
    const images = Object.fromEntries(
      Object.entries(traceImages).filter(([name]) => !sentImageNames.has(name)),
    )
    for (const name of Object.keys(images)) sentImageNames.add(name)
    let actual = lastUpdate?.actual
    if (screen && screen !== lastUpdate?.screen) {
      const webp = await toWebp(screen)
      actual = LIVE_IMAGE_PREFIX + computeHash(host.testId, webp)
      images[actual] = webp.toString('base64')
    }
    lastUpdate = { progress, trace, screen, actual }
    const { file, line } = identity
    const test = {
      id: computeHash(host.testId),
      name: redact(identity.name),
      file,
      line,
      duration: now() - startTime,
      errors: [],
    }
    if (!stopController.signal.aborted)
      await sendMessage(socket, {
        type: 'test',
        test: { ...test, state: 'running', trace: { ...trace, actual } },
        images,
      })
  }

  async function pollSession(): Promise<void> {
    // Yield until the `Session` constructor has returned.
    await sleep(0)
    while (!socket.destroyed) {
      await sendUpdate().catch(() => {})
      await sleep(INTERVAL_MS, stopController.signal)
    }
  }

  pollSession().catch(() => {})
  return async () => {
    stopController.abort()
    // The main process must read the last update before the test result, or the update would overwrite the result.
    if (!socket.destroyed)
      await waitOrTimeout(
        'the live page feed to close',
        2000,
        once(socket.end().resume(), 'close').catch(() => {}),
      )
  }
}
