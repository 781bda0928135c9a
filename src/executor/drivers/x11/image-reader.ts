import { isMainThread } from 'node:worker_threads'
import { PIXEL_BYTES } from '../../../core/frame.ts'
import { getArea, type Rect } from '../../../core/geometry.ts'
import type { Connection } from './connection.ts'

const Z_PIXMAP = 2
/** The server zeroes the planes outside this mask. That is the fourth byte, which apps fill as they like. */
const COLOUR_PLANES = 0xffffff

export interface Reader {
  /** The pixels of `rect`. The buffer is valid until the next read. */
  read(rect: Rect): Promise<Buffer>
  release(): void
}

/** Reads through shared memory where the server is on this machine, and through the socket otherwise. */
export function openReader(connection: Connection): Promise<Reader> {
  // The package opens the segment's descriptor with `fs` and closes it through libuv. A worker thread keeps tracking
  // that number: it warns when the number is reused, and closes it on exit, when another thread may own it.
  if (!isMainThread) return Promise.resolve(createSocketReader(connection))
  return openSharedMemoryReader(connection).catch(() => createSocketReader(connection))
}

// The package's own segments can't be freed once the server has died, so this uses its lower layer.
async function openSharedMemoryReader(connection: Connection): Promise<Reader> {
  const shm = await connection.loadExtension('shm')
  const { provider } = shm
  if (!provider) throw new Error('no shared memory')
  const segment = provider.create(getArea(connection.size) * PIXEL_BYTES)
  const release = () => provider.destroy(segment)
  const id = connection.client.AllocID()
  await connection
    .request((done) => shm.AttachFd(id, segment.fd, false, done))
    .catch((error: unknown) => {
      release()
      throw error
    })
  return {
    async read({ x, y, width, height }) {
      await connection.request((done) =>
        shm.GetImage(connection.root, x, y, width, height, COLOUR_PLANES, Z_PIXMAP, id, 0, done),
      )
      connection.assertOpen()
      provider.sync(segment, 0, width * height * PIXEL_BYTES)
      return segment.buffer
    },
    release,
  }
}

function createSocketReader(connection: Connection): Reader {
  return {
    async read({ x, y, width, height }) {
      const image = await connection.request<{ data: Buffer }>((done) =>
        connection.client.GetImage(Z_PIXMAP, connection.root, x, y, width, height, COLOUR_PLANES, done),
      )
      return image.data
    },
    release() {},
  }
}
