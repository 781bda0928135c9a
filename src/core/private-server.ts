import { once } from 'node:events'
import { mkdtempDisposableSync } from 'node:fs'
import { createServer, type Socket } from 'node:net'
import { tmpdir } from 'node:os'
import { join } from 'node:path'

export interface PrivateServer {
  path: string
  /** The private directory, which may hold other files. */
  directory: string
  /** Stops listening and removes the socket. It also runs when the process exits. */
  close: () => void
}

/** Listens on a local socket in a new directory of mode 0700, which only the current user can reach. */
export async function listenPrivately(onConnection: (socket: Socket) => void): Promise<PrivateServer> {
  const directory = mkdtempDisposableSync(join(tmpdir(), 'cua-socket-'))
  const path = join(process.platform === 'win32' ? '\\\\?\\pipe' : '', directory.path, 'socket')
  const server = createServer(onConnection).unref()
  const close = () => {
    process.off('exit', close)
    server.close()
    directory.remove()
  }
  process.once('exit', close)
  await once(server.listen(path), 'listening')
  return { path, directory: directory.path, close }
}
