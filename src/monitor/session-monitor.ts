import { describeCall, type Call } from '../core/call.ts'
import { CuaError } from '../core/errors.ts'
import { quoteText, quoteShellArg } from '../core/text.ts'
import { writeStderr } from '../session/output.ts'
import type { SessionMonitor } from '../session/host.ts'
import type { Session } from '../session/session.ts'
import { promptUser } from './ask.ts'
import { openChannel } from './channel.ts'
import { startLiveFeed, type FeedSession } from './feed.ts'
import { readSwitches } from './switches.ts'
import { hasVnc, startVnc } from './vnc.ts'

type PauseSession = Pick<Session, 'desktop' | 'identity' | 'signal'>

/** Implements `--live`, `--vnc` and `--pause-at` for one attempt. */
export function createSessionMonitor(session: FeedSession & PauseSession): SessionMonitor {
  const { live, vnc, pauseAt } = readSwitches()
  const socket = live ? openChannel() : undefined
  const closers = socket ? [startLiveFeed(session, socket)] : []
  let hasPaused = false

  return {
    async opened(machine) {
      if (!vnc) return
      if (machine.info.kind !== 'private')
        return session.logger.printNotice('--vnc shows only private desktops')
      if (!hasVnc())
        throw new CuaError('--vnc needs x11vnc. On Debian or Ubuntu, run: sudo apt-get install x11vnc')
      const server = await startVnc(machine, 'view only')
      closers.push(server.close)
      session.logger.printNotice(server.address)
    },
    async beforeStep(step, call) {
      if (step !== pauseAt || hasPaused) return
      hasPaused = true
      await pauseBeforeStep(session, step, call)
    },
    async close() {
      if (pauseAt && !hasPaused)
        writeStderr(
          `vitest-cua: ${quoteText(session.identity.name, 200)} did not reach step ${pauseAt}, so it was not paused.`,
        )
      await Promise.all(closers.map((close) => close()))
    },
  }
}

/** Keeps the desktop open until the user resumes the test. */
async function pauseBeforeStep(
  { desktop, identity, signal }: PauseSession,
  step: number,
  call: Call,
): Promise<void> {
  const screen = desktop && (await desktop.maskDrawnSecrets(await desktop.waitForStableScreen()))
  const machine = desktop?.machine.info.kind === 'private' ? desktop.machine : undefined
  const server = machine && hasVnc() ? await startVnc(machine, 'with input') : undefined
  const variables = ['DISPLAY', 'XAUTHORITY'].map(
    (name) => `${name}=${quoteShellArg(machine?.env[name] ?? '')}`,
  )
  const connectionHints = [
    `Viewer: ${server?.address ?? 'install x11vnc to get one'}`,
    `X tools: ${variables.join(' ')}`,
  ]
  const title = `Paused before step ${step}: ${describeCall(call)}`
  try {
    await promptUser('pause', {
      test: identity.name,
      title,
      reason: machine ? connectionHints.join('\n') : '',
      call,
      screen,
      signal,
    })
  } finally {
    await server?.close()
  }
  signal.throwIfAborted()
}
