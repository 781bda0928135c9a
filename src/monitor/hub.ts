import { mkdtempDisposableSync, writeFileSync } from 'node:fs'
import { createServer, type Socket } from 'node:net'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import type { UserPrompt } from '../reporters/report-data.ts'
import { writeStderr } from '../session/output.ts'
import { onLine, type ChannelMessage } from './channel.ts'
import type { LiveServer } from './live-server.ts'
import { askInTerminal, formatPrompt } from './terminal.ts'

/** The main process's end of the channel. It relays workers' messages to the terminal and the live page. */
export class Hub {
  /** The directory's mode, 0700, restricts access to the socket. */
  readonly #directory = mkdtempDisposableSync(join(tmpdir(), 'cua-watch-'))
  readonly path = join(process.platform === 'win32' ? '\\\\?\\pipe' : '', this.#directory.path, 'socket')
  readonly #server = createServer((socket) => this.#handleConnection(socket)).unref()
  readonly #liveServer: LiveServer | undefined
  readonly #isInteractive: boolean
  #screenshotCount = 0

  constructor(liveServer: LiveServer | undefined, isInteractive: boolean) {
    this.#liveServer = liveServer
    this.#isInteractive = isInteractive
    this.#server.on('error', (error) =>
      writeStderr(
        `vitest-cua: cannot listen on the monitor socket, so the live page and prompts are unavailable: ${error.message}`,
      ),
    )
    this.#server.listen(this.path)
    process.once('exit', this.close)
  }

  readonly close = (): void => {
    process.off('exit', this.close)
    this.#server.close()
    this.#directory.remove()
  }

  #handleConnection(socket: Socket): void {
    const disconnectController = new AbortController()
    socket.on('close', () => disconnectController.abort())
    onLine(socket, (line) => {
      // A killed worker may leave an incomplete JSON line.
      this.#handleMessage(line, socket, disconnectController.signal).catch(() => socket.destroy())
    })
  }

  async #handleMessage(line: string, socket: Socket, signal: AbortSignal): Promise<void> {
    const message: ChannelMessage = JSON.parse(line)
    if (message.type === 'test') return this.#liveServer?.show(message.test, message.images)

    const answer = await this.#promptUser(message.question, signal)
    socket.end(answer === undefined ? '' : `${answer}\n`)
  }

  async #promptUser(prompt: UserPrompt, signal: AbortSignal): Promise<boolean | undefined> {
    const pageAnswer = this.#liveServer?.ask(prompt, signal)
    if (prompt.kind === 'pause')
      return Promise.race([askInTerminal(prompt, signal), ...(pageAnswer ? [pageAnswer] : [])])
    if (pageAnswer) {
      writeStderr(`${formatPrompt(prompt)}\n  Answer on the live page.`)
      return pageAnswer
    }
    return this.#isInteractive
      ? askInTerminal(prompt, signal, this.#saveScreenshot(prompt.screen))
      : undefined
  }

  #saveScreenshot(screen: string | undefined): string | undefined {
    if (!screen) return undefined
    const file = join(this.#directory.path, `screen-${++this.#screenshotCount}.png`)
    writeFileSync(file, screen, 'base64')
    return file
  }
}
